/** What the protocol's thread and the workers tell each other. Paths are absolute and without links. */
import type { Diagnostic, Range } from "vscode-languageserver";
import type { Environment } from "../folder/environments.ts";

export const COMMANDS = {
  roots: "knownafter.roots",
  chooseRoot: "knownafter.chooseRoot",
  showPlan: "knownafter.showPlan",
  fix: "knownafter.fix",
};

export interface Buffer {
  uri: string;
  version: number;
  text: string;
}

/** What the editor has open. Each call to a worker brings it as it is when the call starts. */
export interface EditorState {
  buffers: Map<string, Buffer>;
  /** The URI of each workspace folder. */
  folders: Map<string, string>;
  /** The ids of the deployments that open files are planned in. */
  inUse: string[];
}

/** A root in one of its environments. */
export interface Deployment {
  id: string;
  /** Such as `envs/app (prod)`. */
  label: string;
  /** The top of its repository. */
  top: string;
  folder: string;
  asModule: boolean;
  environment: Environment;
}

export interface PlacedDiagnostic extends Diagnostic {
  /** Absent if no file of the user's holds the cause. */
  uri?: string;
}

export interface Call {
  method: string;
  args: unknown[];
  editor: EditorState;
  /** What has changed on the disk since the last call. */
  changed: string[];
}

export const FIRST_LINE: Range = { start: { line: 0, character: 0 }, end: { line: 1, character: 0 } };

export const overlaps = (a: Range, b: Range): boolean => a.start.line <= b.end.line && b.start.line <= a.end.line;
