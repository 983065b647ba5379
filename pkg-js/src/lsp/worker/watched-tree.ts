/** A tree that watches the disk for changes to what was read from it. Many editors do not, or not outside the workspace. */
import { existsSync, type FSWatcher, watch } from "node:fs";
import { dirname, join } from "pathe";
import { type Entry, type Tree, unlessRefused } from "../../folder/tree.ts";

/** Saving a file or switching a branch is many events. */
const SETTLING_MILLISECONDS = 50;

const namesOf = (entries: Entry[] = []) => JSON.stringify(entries.map(({ name }) => name).sort());

export class WatchedTree implements Tree {
  readonly #tree: Tree;
  readonly #report: (paths: string[]) => void;
  /** The files that were asked for, and for those that are absent, the absent folders above them. */
  readonly #paths = new Set<string>();
  readonly #listings = new Map<string, string>();
  readonly #watchers = new Map<string, FSWatcher | undefined>();
  readonly #events = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(tree: Tree, report: (paths: string[]) => void) {
    this.#tree = tree;
    this.#report = report;
  }

  read(path: string): Promise<Uint8Array | undefined> {
    this.watch(path);
    return this.#tree.read(path);
  }

  async list(folder: string): Promise<Entry[]> {
    this.#watchIn(folder);
    const entries = await this.#tree.list(folder);
    this.#listings.set(folder, namesOf(entries));
    return entries;
  }

  async realPath(path: string): Promise<string | undefined> {
    return this.#tree.realPath?.(path);
  }

  watch(path: string): void {
    if (this.#paths.has(path)) return;
    this.#paths.add(path);
    this.#watchIn(dirname(path));
  }

  /** Whether a change at the path may alter anything that was read. */
  async dependsOn(path: string): Promise<boolean> {
    const listing = this.#listings.get(dirname(path));
    if (this.#paths.has(path)) return true;
    return listing !== undefined && listing !== namesOf(await unlessRefused(this.#tree.list(dirname(path))));
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers.values()) watcher?.close();
  }

  /** Folders are watched and not files, since editors and git replace a file to change it. */
  #watchIn(folder: string): void {
    if (this.#watchers.has(folder)) return;
    this.#watchers.set(folder, undefined);
    try {
      const watcher = watch(folder, (_, name) => name && this.#note(join(folder, name)));
      this.#watchers.set(
        folder,
        watcher.on("error", () => this.#note(folder)),
      );
    } catch {
      // If the system has no watches left, the editor's own notices still come.
      if (!existsSync(folder)) this.watch(folder);
    }
  }

  #note(path: string): void {
    this.#events.add(path);
    this.#timer ??= setTimeout(async () => {
      const [events, changed] = [[...this.#events], [] as string[]];
      this.#events.clear();
      this.#timer = undefined;
      for (const path of events) if (await this.dependsOn(path)) changed.push(path);
      if (changed.length > 0) this.#report(changed);
    }, SETTLING_MILLISECONDS);
  }
}
