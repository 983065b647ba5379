/** The disk as a tree of files, which cannot be read outside the allowed folders. */
import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join, normalize, relative } from "pathe";
import { childOf, type Entry, InputError, isInside, MOST_BYTES, TooLargeError, type Tree } from "../folder/tree.ts";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission was denied",
  EPERM: "permission was denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file would be too large",
};

/** Why a call to the file system failed. */
export const reasonOf = (error: unknown): string =>
  REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? (error as Error).message;

/** An absolute path with `/` and without links. */
export function realPathOf(path: string): string {
  const real = realpathSync.native(path);
  return process.platform === "win32" ? normalize(real) : real;
}

/** As `realPathOf`, for a path that need not exist. */
export function withoutLinks(path: string): string {
  let existing = path;
  while (!existsSync(existing)) existing = dirname(existing);
  return join(realPathOf(existing), relative(existing, path));
}

const statsOf = (path: string): Stats | undefined => (existsSync(path) ? statSync(path) : undefined);

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`Could not read ${path}: ${reasonOf(error)}.`);
  }
}

/** Larger files are seldom read twice, and would add up. */
const MOST_BYTES_REMEMBERED = 1 << 20;

/** What has been seen of the disk, by a command that reads the same files for many roots and writes none. */
export class DiskMemory {
  readonly realPaths = new Map<string, string | undefined>();
  readonly listings = new Map<string, Entry[]>();
  readonly contents = new Map<string, Uint8Array>();
}

export class Disk implements Tree {
  /** What was asked for, exists, and lies outside the allowed folders. */
  readonly refused = new Set<string>();
  readonly #allowed: string[] | undefined;
  readonly #memory: DiskMemory | undefined;

  /** Without `allowed`, anything may be read. */
  constructor(allowed?: string[], memory?: DiskMemory) {
    this.#allowed = allowed?.map(realPathOf);
    this.#memory = memory;
  }

  async read(path: string): Promise<Uint8Array | undefined> {
    const real = this.#permitted(path);
    const known = real && this.#memory?.contents.get(real);
    if (!real || known) return known || undefined;
    const stats = reading(path, () => statSync(real));
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) return undefined;
    if (stats.size > MOST_BYTES) throw new TooLargeError(path);
    const bytes = reading(path, () => readFileSync(real));
    if (bytes.length <= MOST_BYTES_REMEMBERED) this.#memory?.contents.set(real, bytes);
    return bytes;
  }

  async list(folder: string): Promise<Entry[]> {
    const real = this.#permitted(folder);
    if (!real) return [];
    const entries = this.#memory?.listings.get(real) ?? reading(folder, () => entriesOf(real));
    this.#memory?.listings.set(real, entries);
    return entries;
  }

  async realPath(path: string): Promise<string | undefined> {
    return this.#permitted(path);
  }

  /** Links are followed first, so that one cannot lead out. A repository's own `.git` may hold credentials. */
  #permitted(path: string): string | undefined {
    const real = this.#realPath(path);
    if (real === undefined) return undefined;
    const permits = (folder: string) => isInside(folder, real) && !/(^|\/)\.git(\/|$)/.test(real.slice(folder.length));
    if (this.#allowed?.some(permits) ?? true) return real;
    this.refused.add(real);
    return undefined;
  }

  #realPath(path: string): string | undefined {
    const known = this.#memory?.realPaths;
    if (known?.has(path)) return known.get(path);
    const real = existsSync(path) ? realPathOf(path) : undefined;
    known?.set(path, real);
    return real;
  }
}

function entriesOf(folder: string): Entry[] {
  if (!statSync(folder).isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => entryOf(folder, entry));
}

function entryOf(folder: string, entry: Dirent): Entry[] {
  const { name } = entry;
  const isLink = entry.isSymbolicLink();
  const target = isLink ? statsOf(childOf(folder, name)) : entry;
  if (!target) return [{ name, kind: "broken link", isLink }];
  return target.isFile() || target.isDirectory() ? [{ name, kind: target.isFile() ? "file" : "folder", isLink }] : [];
}
