/**
 * A git revision as a tree of files: the working tree, with whatever git reports as changed put back. So a clean tree
 * is the same as its commit under any filter or line-end setting, and what git ignores is taken as it is now.
 */
import { lstatSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, relative } from "pathe";
import { childOf, type Entry, isInside, type Tree } from "../folder/tree.ts";
import { Changes, type Earlier } from "./changes.ts";
import type { Checkout } from "./checkout.ts";

const MOST_LINKS = 40;

/** What is at a path in the revision, before any link is followed. */
type Item = Earlier | { kind: "folder" } | { kind: "on disk" };

export class Revision implements Tree {
  readonly #top: string;
  readonly #disk: Tree;
  readonly #changes: Changes;
  readonly #items: Map<string, Item>;
  readonly #gaps = new Set<string>();

  /** `from` is a name that git knows, or the same revision over another snapshot of the checkout. */
  constructor(checkout: Checkout, from: string | Revision) {
    this.#top = checkout.repository.top;
    this.#disk = checkout.disk;
    this.#changes = typeof from === "string" ? new Changes(checkout, from) : from.#changes;
    this.#items = typeof from === "string" ? new Map() : from.#items;
  }

  get commit(): string {
    return this.#changes.commit;
  }

  /** The files and submodules that were added, edited or deleted since. */
  get changed(): string[] {
    return [...this.#changes.earlier.keys(), ...this.#changes.lostSubmodules.keys()];
  }

  /** Why some of what was read since the last call may not be as it was in the revision. */
  takeGaps(): string[] {
    const gaps = [...this.#gaps];
    this.#gaps.clear();
    return gaps;
  }

  close(): void {
    this.#changes.close();
  }

  async read(path: string): Promise<Uint8Array | undefined> {
    const found = this.#follow(path);
    if (found?.item.kind === "on disk") return this.#disk.read(found.path);
    if (found?.item.kind !== "file") return undefined;
    const now = await this.#disk.read(found.path).catch(() => undefined);
    try {
      return await this.#changes.read(found.path, found.item, now);
    } catch (error) {
      if (found.item.git.has(found.item.id)) throw error;
      if (now) this.#gaps.add(`${relative(this.#top, found.path)} has changed, and git lacks its earlier content.`);
      return now;
    }
  }

  async list(path: string): Promise<Entry[]> {
    const folder = this.#follow(path)?.path;
    if (folder === undefined) return [];
    const now = this.#isReplaced(folder) ? [] : await this.#disk.list(folder);
    const entries = new Map(now.map((entry) => [entry.name, entry]));
    for (const name of new Set([...entries.keys(), ...(this.#changes.earlierNames.get(folder) ?? [])])) {
      const child = childOf(folder, name);
      if (!entries.get(name)?.isLink && !this.#changes.earlier.has(child) && !this.#changes.earlierNames.has(child))
        continue;
      const { kind } = this.#itemAt(child);
      if (kind === "absent") entries.delete(name);
      else entries.set(name, { name, kind: this.#kindOf(child), isLink: kind === "link" });
    }
    return [...entries.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async realPath(path: string): Promise<string | undefined> {
    const found = this.#follow(path);
    return found?.item.kind === "on disk" ? this.#disk.realPath?.(found.path) : found?.path;
  }

  #kindOf(path: string): Entry["kind"] {
    const found = this.#follow(path);
    if (!found) return "broken link";
    const isFolder = found.item.kind === "on disk" ? lstatSync(found.path).isDirectory() : found.item.kind === "folder";
    return isFolder ? "folder" : "file";
  }

  /** Follows links as they were in the revision. */
  #follow(path: string): { path: string; item: Item } | undefined {
    const parts = path.split("/");
    let found = { path: `${parts.shift()}/`, item: { kind: "on disk" } as Item };
    for (let links = 0, part = parts.shift(); part !== undefined; part = parts.shift()) {
      if (part === "" || part === ".") continue;
      const next = part === ".." ? dirname(found.path) : childOf(found.path, part);
      const gap = this.#changes.lostSubmodules.get(next);
      if (gap) this.#gaps.add(gap);
      const item = this.#itemAt(next);
      if (item.kind === "absent" || links > MOST_LINKS) return undefined;
      if (item.kind !== "link") found = { path: next, item };
      else {
        links += 1;
        parts.unshift(...item.target.split("/"));
        if (isAbsolute(item.target)) found = { path: `${parts.shift()}/`, item: { kind: "on disk" } };
      }
    }
    return found;
  }

  /** `path` has no link before its last part. */
  #itemAt(path: string): Item {
    if (this.#changes.earlierNames.has(path)) return { kind: "folder" };
    const item = this.#changes.earlier.get(path) ?? this.#items.get(path) ?? this.#itemOnDisk(path);
    this.#items.set(path, item);
    return item;
  }

  #itemOnDisk(path: string): Item {
    try {
      if (this.#isReplaced(dirname(path))) return { kind: "absent" };
      return lstatSync(path).isSymbolicLink() ? { kind: "link", target: readlinkSync(path) } : { kind: "on disk" };
    } catch {
      return { kind: "absent" };
    }
  }

  /** Whether a link or a file now stands where this folder was, or one above it. */
  #isReplaced(folder: string): boolean {
    return (
      isInside(this.#top, folder) &&
      folder !== this.#top &&
      (this.#changes.earlier.has(folder) || this.#isReplaced(dirname(folder)))
    );
  }
}
