/** Reading files, from the disk or from anything shaped like it, without leaving the allowed folders. */
import { existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

/** Something that the user can put right. Its message is all that they need to see. */
export class InputError extends Error {
  override name = "InputError";
}

/** Paths are absolute. What is absent, or may not be read, is `undefined` or empty. */
export interface Tree {
  read(path: string): Buffer | undefined;
  list(folder: string): { name: string; isFolder: boolean }[];
}

export const MOST_BYTES = 256 << 20;

export function repositoryOf(folder: string): string | undefined {
  for (let at = folder; ; at = dirname(at)) {
    if (existsSync(join(at, ".git"))) return at;
    if (at === dirname(at)) return undefined;
  }
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

export const withSlashes = (path: string): string => path.split(sep).join("/");

export class Disk implements Tree {
  /** What was asked for, exists, and lies outside the allowed folders. */
  readonly refused = new Set<string>();
  readonly #allowed: string[];

  constructor(allowed: string[]) {
    this.#allowed = allowed.map((path) => realpathSync(path));
  }

  read(path: string): Buffer | undefined {
    const stats = this.#inspect(path);
    // Reading a pipe or a device might never end.
    if (!stats?.isFile()) return undefined;
    if (stats.size > MOST_BYTES)
      throw new InputError(`${path} is larger than the ${MOST_BYTES >> 20} MB that knownafter reads.`);
    return readFileSync(path);
  }

  list(folder: string): ReturnType<Tree["list"]> {
    if (!this.#inspect(folder)?.isDirectory()) return [];
    return readdirSync(folder, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      isFolder: entry.isDirectory(),
    }));
  }

  /** Links are followed first, so that one cannot lead out. A repository's own `.git` may hold credentials. */
  #inspect(path: string): Stats | undefined {
    if (!existsSync(path)) return undefined;
    const real = realpathSync(path);
    const permits = (folder: string) => isInside(folder, real) && !relative(folder, real).split(sep).includes(".git");
    if (this.#allowed.some(permits)) return statSync(real);
    this.refused.add(real);
    return undefined;
  }
}
