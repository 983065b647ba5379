/** A git revision as a tree of files, read without touching the working tree. */
import { spawnSync } from "node:child_process";
import { join, relative, sep } from "node:path";
import { InputError, isInside, MOST_BYTES, type Tree, withSlashes } from "./tree.ts";

/** What git does not track, such as downloaded modules and ignored tfvars, is taken from the disk as it is now. */
export class Revision implements Tree {
  readonly #root: string;
  readonly #disk: Tree;
  readonly #commit: string;
  readonly #untracked: string[];

  constructor(root: string, name: string, disk: Tree) {
    this.#root = root;
    this.#disk = disk;
    if (!this.#git(["rev-parse", "--git-dir"]))
      throw new InputError(`-base needs a git repository, and ${root} is not in one.`);
    const commit = this.#git(["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]);
    if (!commit) throw new InputError(`git knows no revision "${name}". In a shallow clone, fetch it first.`);
    this.#commit = commit.toString().trim();
    const ignored = this.#records(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
    const submodules = this.#records(["ls-files", "-z", "--stage"]).filter((entry) => entry.startsWith("160000"));
    this.#untracked = [...ignored, ...submodules.map(nameIn)].map((path) => join(root, path));
  }

  read(path: string): Buffer | undefined {
    const object = this.#object(path);
    if (object?.type === "blob") return object.content;
    return this.#isUntracked(path) ? this.#disk.read(path) : undefined;
  }

  list(folder: string): ReturnType<Tree["list"]> {
    const object = this.#object(folder);
    const entries = object?.type === "tree" ? this.#records(["ls-tree", "-z", object.id]) : [];
    const committed = entries.map((entry) => ({ name: nameIn(entry), isFolder: /^(040000|160000)/.test(entry) }));
    return [...committed, ...this.#disk.list(folder).filter(({ name }) => this.#isUntracked(join(folder, name)))];
  }

  #isUntracked(path: string): boolean {
    if (!isInside(this.#root, path) || relative(this.#root, path).split(sep).includes(".terraform")) return true;
    return this.#untracked.some((each) => isInside(each, path));
  }

  #object(path: string): { id: string; type: string; content: Buffer } | undefined {
    if (!isInside(this.#root, path) || path.includes("\n")) return undefined;
    const inRevision = withSlashes(relative(this.#root, path));
    const name = inRevision ? `${this.#commit}:${inRevision}` : `${this.#commit}^{tree}`;
    const answer = this.#git(["cat-file", "--batch", "--follow-symlinks"], `${name}\n`);
    if (!answer) throw new InputError(`git could not read ${inRevision} in ${this.#commit}.`);
    const headerEnd = answer.indexOf("\n");
    const [, id, type] = answer.toString("utf8", 0, headerEnd).match(/^([0-9a-f]+) (blob|tree) \d+$/) ?? [];
    return id && type ? { id, type, content: answer.subarray(headerEnd + 1, -1) } : undefined;
  }

  #records(args: string[]): string[] {
    return this.#git(args)?.toString().split("\0").slice(0, -1) ?? [];
  }

  #git(args: string[], input = ""): Buffer | undefined {
    const { error, status, stdout } = spawnSync("git", args, { cwd: this.#root, input, maxBuffer: MOST_BYTES });
    // git may finish before it reads its input.
    if (error && status === null) throw new InputError(`-base needs git, which could not be run: ${error.message}`);
    return status === 0 ? stdout : undefined;
  }
}

const nameIn = (entry: string) => entry.slice(entry.indexOf("\t") + 1);
