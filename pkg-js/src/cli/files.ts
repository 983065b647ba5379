/** The files that the user names on the command line, which may be anywhere. */
import { chmodSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { decode } from "../folder/text.ts";
import { InputError } from "../folder/tree.ts";
import { printProblem } from "./terminal.ts";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission was denied",
};

const reason = (error: unknown) => REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? (error as Error).message;

export const nameOf = (path: string): string => (path === "-" ? "standard input" : path);

/** `-` is standard input. */
export async function readBytes(path: string): Promise<Buffer> {
  try {
    if (path !== "-") return readFileSync(path);
    if (process.stdin.isTTY) printProblem("Reading standard input. End it with Ctrl+D.");
    return Buffer.concat(await process.stdin.toArray());
  } catch (error) {
    throw new InputError(`Could not read ${nameOf(path)}: ${reason(error)}.`);
  }
}

export async function readText(path: string, advice?: string): Promise<string> {
  const bytes = await readBytes(path);
  // More likely a command before the pipe that failed than a wish for no content.
  if (path === "-" && bytes.length === 0) throw new InputError("Standard input is empty.");
  return decode(bytes, nameOf(path), advice);
}

/** A reader sees the old text or the new, never a part. A link is followed, and permissions are kept. */
export function writeAtomically(path: string, text: string): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old ? realpathSync(path) : path;
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, text, { flag: "wx", mode: 0o600, flush: true });
    if (old) chmodSync(temporary, old.mode);
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw new InputError(`Could not write ${path}: ${reason(error)}.`);
  }
}
