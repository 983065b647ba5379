/** What a person works on: a history of steps, each planned on the state that applying the earlier ones leaves. */
import type { Files, Input } from "../../types.ts";

/** Command-line flags, which hold for one step alone. */
export type Flags = Pick<Input, "targets" | "replace" | "destroy" | "refresh">;

export interface Step {
  files: Files;
  flags?: Flags;
  title?: string;
  /** What to notice here. Backticks mark code. */
  note?: string;
}

export interface Scenario {
  title?: string;
  /** As `Input.version` takes it. */
  release?: string;
  /** As `Input.dataResults`. They stand for the real world, so they hold in every step. */
  pins?: Record<string, object>;
  missingVariables?: Input["missingVariables"];
  /** Never empty. */
  steps: Step[];
  /** The index of the step on view. */
  current: number;
}

/** Files to lay over those of the step before. `null` deletes one. */
export type Overlay = Record<string, string | null>;

export function layOver(files: Files, overlay: Overlay): Files {
  return Object.fromEntries(
    Object.entries({ ...files, ...overlay }).filter((entry): entry is [string, string] => entry[1] !== null),
  );
}

/** The overlay that turns `before` into `after`. */
export function overlayBetween(before: Files, after: Files): Overlay {
  const deleted = Object.keys(before).filter((path) => !Object.hasOwn(after, path));
  const written = Object.entries(after).filter(([path, text]) => before[path] !== text);
  return Object.fromEntries([...deleted.map((path) => [path, null]), ...written]);
}

/** Gives each step all of its files, from steps that list only what they change. */
export function accumulate<T extends { files: Overlay }>(steps: T[]): (Omit<T, "files"> & { files: Files })[] {
  let files: Files = {};
  return steps.map((step) => {
    files = layOver(files, step.files);
    return { ...step, files };
  });
}

export function textOf(files: Files | undefined, path: string): string | undefined {
  return files && Object.hasOwn(files, path) ? files[path] : undefined;
}

export function currentStep(scenario: Scenario): Step {
  return scenario.steps[scenario.current] ?? { files: {} };
}

/** With its final slash, or empty in the root module. */
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

/** The root module's files first, and `main.tf` first in each folder. */
export function orderedPaths(files: Files): string[] {
  const key = (path: string) => {
    const folder = folderOf(path);
    const name = path.slice(folder.length);
    return `${folder}\0${Number(name !== "main.tf")}${Number(!name.endsWith(".tf"))}${name}`;
  };
  return Object.keys(files).sort((a, b) => (key(a) < key(b) ? -1 : 1));
}

/** The flags as they would be typed after `terraform plan`. */
export function commandLine(flags: Flags = {}): string[] {
  return [
    ...(flags.targets ?? []).map((address) => `-target=${address}`),
    ...(flags.replace ?? []).map((address) => `-replace=${address}`),
    ...(flags.destroy ? ["-destroy"] : []),
    ...(flags.refresh === false ? ["-refresh=false"] : []),
  ];
}
