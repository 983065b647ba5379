/** Whether a change can reach a root. The first test is quick and errs towards yes; the second is exact. */
import { basename, dirname, join } from "pathe";
import type { FoundRoot } from "../folder/discovery.ts";
import { AUTOMATIC_VARIABLES, CONFIGURATION } from "../folder/root-files.ts";
import { isInside, pathFrom, realPath, unlessRefused } from "../folder/tree.ts";
import { UNIT_FILE } from "../folder/unit.ts";
import { isVersionFileOf } from "../folder/versions.ts";
import { RUNS_A_PROGRAM } from "./builds.ts";
import type { Pair, Side } from "./pairs.ts";

/** Every function and type that reads a file has this in its name. */
const READS_FILES = /file|template_dir/;
/** A way out of a folder, other than a module's source. */
const CLIMBS = /^(?!\s*(#|\/\/|source\s*=\s*"[^"$]*"\s*$)).*((?<![.\w])\.\.(?![.\w])|dirname\()/m;

export class Reach {
  readonly #base: Side;
  readonly #head: Side;
  /** Also by every path that leads to them through a link. */
  readonly #changed: string[];
  /** By the folders of Terragrunt units. */
  readonly #reached = new Map<string, boolean>();
  readonly #climbs = new Map<string, boolean>();

  static async of(base: Side, head: Side, changed: string[]): Promise<Reach> {
    const paths = new Set(changed);
    for (const { repository, discovery } of [base, head]) {
      for (const link of discovery.links) {
        const target = await realPath(repository.tree, link);
        for (const path of changed) if (isInside(target, path)) paths.add(join(link, pathFrom(target, path)));
      }
    }
    return new Reach(base, head, [...paths]);
  }

  private constructor(base: Side, head: Side, changed: string[]) {
    this.#base = base;
    this.#head = head;
    this.#changed = changed;
  }

  async mayReach({ before, after }: Pair<FoundRoot>): Promise<boolean> {
    if (!before || !after || before.folder !== after.folder) return true;
    if (JSON.stringify(before.environments) !== JSON.stringify(after.environments)) return true;
    if ((before.unit || after.unit) && (await this.#reachesUnit(before, after))) return true;
    const folders = [...new Set([...before.folders, ...after.folders])];
    const varFiles = after.environments.flatMap((environment) => environment.varFiles ?? []);
    const isSource = (path: string) =>
      varFiles.includes(path) ||
      isVersionFileOf(after.folder, path) ||
      // A submodule or a link that has moved is changed as a whole.
      folders.some((folder) => isInside(path, folder)) ||
      (folders.includes(join(path, "..")) && /\.lock\.hcl$/.test(path)) ||
      (folders.includes(join(path, "..")) &&
        [CONFIGURATION, AUTOMATIC_VARIABLES].some((it) => it.test(basename(path))));
    if (this.#changed.some(isSource)) return true;

    const texts = folders.flatMap((folder) => Object.values(this.#base.discovery.modules.get(folder)?.files ?? {}));
    const others = this.#changed.filter((path) => !CONFIGURATION.test(basename(path)) && basename(path) !== UNIT_FILE);
    if (others.length === 0 || !texts.some((text) => READS_FILES.test(text) || RUNS_A_PROGRAM.test(text))) return false;
    if (others.some((path) => folders.some((folder) => isInside(folder, path)))) return true;
    for (const path of [...folders, ...varFiles]) if (await this.#mentionsWayOut(path)) return true;
    return false;
  }

  /** Through what its Terragrunt files read, or the outputs of another unit. */
  async #reachesUnit({ unit: old }: FoundRoot, { unit }: FoundRoot): Promise<boolean> {
    if (!old || !unit) return true;
    const isRead = (path: string) => (read: string) =>
      read === path || read === join(path, "../*") || (read.endsWith("/**") && isInside(dirname(read), path));
    if (this.#changed.some((path) => [...old.reads, ...unit.reads].some(isRead(path)))) return true;
    for (const folder of unit.usedDependencies) {
      if (!this.#reached.has(folder)) {
        // Units that depend on each other must not keep this going.
        this.#reached.set(folder, true);
        const [before, after] = [this.#base, this.#head].map((it) =>
          it.discovery.roots.find((root) => root.folder === folder),
        );
        this.#reached.set(folder, await this.mayReach({ before, after }));
      }
      if (this.#reached.get(folder)) return true;
    }
    return false;
  }

  /** Of a file, or of anything below a folder, since a data file may hold the path that the configuration reads. */
  async #mentionsWayOut(path: string): Promise<boolean> {
    const { tree } = this.#head.repository;
    let climbs = this.#climbs.get(path);
    if (climbs !== undefined) return climbs;
    const bytes = await unlessRefused(tree.read(path));
    climbs = !!bytes && !bytes.includes(0) && CLIMBS.test(new TextDecoder().decode(bytes));
    for (const { name, kind, isLink } of (await unlessRefused(tree.list(path))) ?? []) {
      if (/^\.(git|terraform)$|^node_modules$|\.md$/.test(name) || (isLink && kind === "folder")) continue;
      climbs ||= await this.#mentionsWayOut(join(path, name));
    }
    this.#climbs.set(path, climbs);
    return climbs;
  }
}
