/**
 * A scenario as it is written into links and storage. What any release wrote must stay readable:
 * add optional fields freely, and give any other change a new `v` with its own reader.
 */
import { accumulate, type Flags, type Overlay, type OverlayStep, overlaysOf, type Scenario } from "./scenario.ts";

export const MOST_STEPS = 200;
const MOST_FILES = 5000;
const DEEPEST_PIN = 64;

/** Its message is fit to show as it is. */
export class FormatError extends Error {}

export const damaged = () => new FormatError("It is damaged, or was cut short.");

/** `more` is stored beside it, for the caller to read back. */
export function toStored({ steps, ...scenario }: Scenario, more: object = {}): string {
  const overlays = overlaysOf(steps).map(({ title, note, flags, files }) => ({ title, note, flags, files }));
  return JSON.stringify({ v: 1, ...scenario, steps: overlays, ...more });
}

export function fromStored(json: string): Scenario {
  const stored = object(parse(json));
  if (typeof stored.v === "number" && stored.v > 1) throw new FormatError("It was made by a newer knownafter.");
  const steps = list(stored.steps, (step) => readStep(object(step)));
  const { current } = stored;
  if (stored.v !== 1 || typeof current !== "number" || !Number.isInteger(current) || !steps[current]) throw damaged();
  const paths = new Set(steps.flatMap((step) => Object.keys(step.files)));
  if (steps.length > MOST_STEPS || paths.size > MOST_FILES)
    throw new FormatError(`It holds more than ${MOST_STEPS} steps or ${MOST_FILES} files.`);
  return {
    title: optional(stored.title, text),
    release: optional(stored.release, text),
    pins: optional(stored.pins, (pins) => record(shallow(pins), object)),
    missingVariables: stored.missingVariables === "stand-in" ? "stand-in" : undefined,
    varFiles: optional(stored.varFiles, (paths) => list(paths, text)),
    workspace: optional(stored.workspace, text),
    asModule: optional(stored.asModule, flag),
    ...(stored.terragrunt !== undefined && { terragrunt: readUnit(object(stored.terragrunt)) }),
    steps: accumulate(steps),
    current,
  };
}

function readUnit(unit: Record<string, unknown>): Scenario["terragrunt"] {
  return { folder: text(unit.folder), top: text(unit.top), download: optional(unit.download, text) };
}

function readStep(step: Record<string, unknown>): OverlayStep {
  return {
    files: readOverlay(step.files),
    flags: optional(step.flags, (flags) => readFlags(object(flags))),
    title: optional(step.title, text),
    note: optional(step.note, text),
  };
}

const readOverlay = (files: unknown): Overlay => record(files, (file) => (file === null ? null : text(file)));

export const readOverlays = (overlays: unknown): Overlay[] => list(overlays, readOverlay);

function readFlags(flags: Record<string, unknown>): Flags {
  return {
    targets: optional(flags.targets, (targets) => list(targets, text)),
    replace: optional(flags.replace, (replace) => list(replace, text)),
    destroy: optional(flags.destroy, flag),
    refresh: optional(flags.refresh, flag),
  };
}

/** A pin is any JSON, and writing it out again recurses. */
function shallow(value: unknown): unknown {
  let level = [value];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST_PIN) throw new FormatError(`It holds a pin nested more than ${DEEPEST_PIN} deep.`);
    level = level.flatMap((item) => (typeof item === "object" && item !== null ? Object.values(item) : []));
  }
  return value;
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw damaged();
  }
}

function text(value: unknown): string {
  if (typeof value !== "string") throw damaged();
  return value;
}

function flag(value: unknown): boolean {
  if (typeof value !== "boolean") throw damaged();
  return value;
}

function object(value: unknown): Record<string, unknown> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw damaged();
  return value as Record<string, unknown>;
}

function list<T>(value: unknown, item: (value: unknown) => T): T[] {
  if (!Array.isArray(value)) throw damaged();
  return value.map((entry) => item(entry));
}

function record<T>(value: unknown, item: (value: unknown) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(object(value)).map(([key, entry]) => [key, item(entry)]));
}

function optional<T>(value: unknown, read: (value: unknown) => T): T | undefined {
  return value === undefined ? undefined : read(value);
}
