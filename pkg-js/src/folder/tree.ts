/** A tree of files: the disk, a git revision, or a folder that was dropped on a page. */
import { relative, resolve } from "pathe";

/** Something that the user can put right. Its message is all that they need to see. */
export class InputError extends Error {
  override name = "InputError";
}

export class TooLargeError extends InputError {
  constructor(path: string) {
    super(`${path} is larger than the ${MOST_BYTES >> 20} MB that knownafter reads.`);
  }
}

export const MOST_BYTES = 256 << 20;

export interface Entry {
  name: string;
  /** For a link, of what it leads to. */
  kind: "file" | "folder" | "broken link";
  isLink?: boolean;
}

/** Paths are absolute and use `/`. Links are followed. What is absent, or not allowed, is `undefined` or empty. */
export interface Tree {
  read(path: string): Promise<Uint8Array | undefined>;
  list(folder: string): Promise<Entry[]>;
  /** The path without links. Only a tree that has links needs this. */
  realPath?(path: string): Promise<string | undefined>;
}

export const realPath = async (tree: Tree, path: string): Promise<string> => (await tree.realPath?.(path)) ?? path;

/** A relative path, or one with a backslash, `//`, `.` or `..`. */
const NEEDS_RESOLVING = /^(?!\/)|\\|\/\/|\/\.\.?(\/|$)/;

/** Every read asks this, and resolving is slow. */
export function isInside(folder: string, path: string): boolean {
  const withSlash = (path: string) => childOf(NEEDS_RESOLVING.test(path) ? resolve(path) : path, "");
  return withSlash(path).startsWith(withSlash(folder));
}

/** The path of a folder's entry. */
export const childOf = (folder: string, name: string): string =>
  folder.endsWith("/") ? folder + name : `${folder}/${name}`;

/** As `relative`, with `.` for the folder itself. */
export const pathFrom = (folder: string, path: string): string => relative(folder, path) || ".";

/** Nothing in place of an `InputError`, whose message `note` is given. */
export async function unlessRefused<T>(reading: Promise<T>, note?: (reason: string) => void): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    note?.(error.message);
    return undefined;
  }
}
