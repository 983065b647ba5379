/** What a person works on: a history of steps, each planned on the state that applying the earlier ones leaves. */
import type { Files, Input, UnitOptions } from "../../types.ts";

/** Command-line flags, which hold for one step alone. */
export type Flags = Pick<Input, "targets" | "replace" | "destroy" | "refresh">;

export interface Step {
  /** All of them: its own, laid over those of the step before. */
  files: Files;
  /** Its own files that happen to equal those of the step before. An edit to that step does not reach them. */
  restated?: string[];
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
  /** The files that `-var-file` names. Later ones win. */
  varFiles?: string[];
  workspace?: string;
  /** As `Input.asModule`. */
  asModule?: boolean;
  /** Present if the files are a Terragrunt unit. It names no folder above the repository. */
  terragrunt?: Pick<UnitOptions, "folder" | "top" | "download">;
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

/** A step that lists only its own files. */
export type OverlayStep = Omit<Step, "files" | "restated"> & { files: Overlay };

/** Gives each step all of its files. */
export function accumulate(steps: OverlayStep[]): Step[] {
  let files: Files = {};
  return steps.map((step) => {
    const restated = Object.keys(step.files).filter((path) => step.files[path] === (textOf(files, path) ?? null));
    files = layOver(files, step.files);
    return { ...step, files, ...(restated.length > 0 && { restated }) };
  });
}

/** The reverse of `accumulate`. */
export function overlaysOf(steps: Step[]): OverlayStep[] {
  return steps.map(({ files, restated = [], ...step }, index) => ({
    ...step,
    files: {
      ...Object.fromEntries(restated.map((path) => [path, textOf(files, path) ?? null])),
      ...overlayBetween(steps[index - 1]?.files ?? {}, files),
    },
  }));
}

/** Edits the files of one step. Each edit reaches the later steps, up to the first that replaces that file. */
export function withEdits(steps: Step[], index: number, edits: Overlay): Step[] {
  const files = overlayBetween(steps[index - 1]?.files ?? {}, layOver(steps[index]?.files ?? {}, edits));
  const overlays = overlaysOf(steps).map((step, at) => (at === index ? { ...step, files } : step));
  // The earlier steps stay the same objects, so that their applies are not simulated again.
  return [...steps.slice(0, index), ...accumulate(overlays).slice(index)];
}

/** Renames a file in one step, and in the later steps that replace or delete it. */
export function withRename(steps: Step[], index: number, from: string, to: string): Step[] {
  const renamed = withEdits(steps, index, { [from]: null, [to]: textOf(steps[index]?.files, from) ?? "" });
  const overlays = overlaysOf(renamed).map((step, at) => {
    if (at <= index || !Object.hasOwn(step.files, from) || Object.hasOwn(step.files, to)) return step;
    const { [from]: text = null, ...others } = step.files;
    return { ...step, files: { ...others, [to]: text } };
  });
  return accumulate(overlays);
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

export const varFileFlags = ({ varFiles = [] }: Scenario): string[] => varFiles.map((path) => `-var-file=${path}`);
