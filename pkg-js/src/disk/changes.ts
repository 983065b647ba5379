/** What differs between a git revision and the working tree, and the earlier content of those files. */
import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "pathe";
import { InputError } from "../folder/tree.ts";
import type { Checkout } from "./checkout.ts";
import { Git } from "./git.ts";

const MODES = { absent: "000000", link: "120000", submodule: "160000" };

/** What was at a path that has changed. */
export type Earlier = { kind: "absent" } | { kind: "link"; target: string } | EarlierFile;

interface EarlierFile {
  kind: "file";
  id: string;
  git: Git;
}

export class Changes {
  readonly commit: string;
  readonly earlier = new Map<string, Earlier>();
  /** For each folder, the names in it that lead to something which was there and has changed. */
  readonly earlierNames = new Map<string, Set<string>>();
  /** The submodules whose earlier commit is not at hand, with the reason. They are taken as they are now. */
  readonly lostSubmodules = new Map<string, string>();
  readonly #top: string;
  readonly #gits: Git[] = [];
  readonly #contents = new Map<string, Promise<Buffer>>();
  readonly #converted = new Map<Git, Set<string>>();

  constructor({ repository, inGit }: Checkout, name: string) {
    this.#top = repository.top;
    if (!inGit) throw new InputError(`-base needs a git repository, and ${this.#top} is not in one.`);
    const git = new Git(this.#top);
    const commit = git.commit(name);
    if (!commit) {
      // This fails with git's own reason if it refuses the whole repository, as it does one of another owner.
      git.fields(["rev-parse", "--git-dir"]);
      throw new InputError(`git knows no revision "${name}". In a shallow clone, fetch it first.`);
    }
    this.commit = commit;
    this.#compare(git, commit, basename(repository.dataFolder(this.#top)));
  }

  #compare(git: Git, commit: string, dataFolder: string): void {
    this.#gits.push(git);
    const others = ["ls-files", "-z", "--others", "--exclude-standard", "-x", ".terraform/", "-x", `${dataFolder}/`];
    for (const path of git.fields(others)) this.earlier.set(join(git.top, path.replace(/\/$/, "")), { kind: "absent" });
    const diff = ["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=none"];
    // A refresh locks the index. Without one, a file that was only touched counts as changed.
    const refresh = `diff.autoRefreshIndex=${process.env.GIT_OPTIONAL_LOCKS !== "0"}`;
    const fields = git.fields(["-c", refresh, ...diff, commit, "--"]);
    const unwritten = fields.some((field) => field.endsWith(" D")) ? git.unwritten() : undefined;
    for (let at = 0; at < fields.length; at += 2) {
      if (unwritten?.has(fields[at + 1] ?? "")) continue;
      const [mode, , id = ""] = fields[at]?.slice(1).split(" ") ?? [];
      const path = join(git.top, fields[at + 1] ?? "");
      if (mode === MODES.absent) this.earlier.set(path, { kind: "absent" });
      else if (mode === MODES.submodule) this.#compareSubmodule(path, id, dataFolder);
      else if (mode !== MODES.link) this.#remember(path, { kind: "file", id, git });
      else this.#remember(path, { kind: "link", target: git.ask(["cat-file", "blob", id]) ?? "" });
    }
  }

  #compareSubmodule(path: string, commit: string, dataFolder: string): void {
    const git = new Git(path);
    const isCheckedOut = existsSync(join(path, ".git"));
    if (isCheckedOut && git.commit(commit)) this.#compare(git, commit, dataFolder);
    else {
      const cure = isCheckedOut ? "Fetch that commit in it" : 'Check it out with "git submodule update --init"';
      const moved = `The submodule ${relative(this.#top, path)} has moved from ${commit.slice(0, 12)}`;
      this.lostSubmodules.set(path, `${moved}, which is not at hand. ${cure}.`);
    }
  }

  #remember(path: string, earlier: Earlier): void {
    this.earlier.set(path, earlier);
    for (let at = path; at !== this.#top; at = dirname(at)) {
      const names = this.earlierNames.get(dirname(at)) ?? new Set();
      this.earlierNames.set(dirname(at), names.add(basename(at)));
    }
  }

  close(): void {
    for (const git of this.#gits) git.close();
  }

  /** The earlier content of a file. `now` is its present content. */
  async read(path: string, { id, git }: EarlierFile, now: Uint8Array | undefined): Promise<Buffer> {
    const content = this.#contents.get(path) ?? git.checkedOut(id, relative(git.top, path));
    this.#contents.set(path, content);
    return this.#withLineEndsAsNow(await content, now, path, git);
  }

  /** Where git converts line ends, an editor may have saved either kind, and that is no change. */
  #withLineEndsAsNow(earlier: Buffer, now: Uint8Array | undefined, path: string, git: Git): Buffer {
    if (!now || earlier.includes(0)) return earlier;
    const wantsCrlf = Buffer.from(now).includes("\r\n");
    if (wantsCrlf === earlier.includes("\r\n") || !this.#convertedBy(git).has(path)) return earlier;
    return Buffer.from(earlier.toString("latin1").replace(/\r?\n/g, wantsCrlf ? "\r\n" : "\n"), "latin1");
  }

  /** The changed files whose line ends git converts. */
  #convertedBy(git: Git): Set<string> {
    const known = this.#converted.get(git);
    if (known) return known;
    const byDefault = /^(true|input)$/.test(git.ask(["config", "--type=bool-or-str", "core.autocrlf"]) ?? "");
    const paths = [...this.earlier].flatMap(([path, it]) => (it.kind === "file" && it.git === git ? [path] : []));
    const names = paths.map((path) => `${relative(git.top, path)}\0`).join("");
    // Each path gets its name, "text" and a value, then its name, "eol" and a value.
    const fields = git.fields(["check-attr", "-z", "--stdin", "text", "eol"], names);
    const converted = paths.filter((_, at) => {
      const [text, eol] = [fields[at * 6 + 2], fields[at * 6 + 5]];
      return text === "unspecified" ? byDefault || eol !== "unspecified" : text !== "unset";
    });
    this.#converted.set(git, new Set(converted));
    return new Set(converted);
  }
}
