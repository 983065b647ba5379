/** What a fresh checkout lacks and a pipeline would supply: build products, vendored modules and submodules. */
import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "pathe";
import { isInside } from "../folder/tree.ts";
import { withoutLinks } from "./disk.ts";
import { Git } from "./git.ts";

export class Pipeline {
  readonly #git: Git;
  readonly #answers = new Map<string, boolean>();
  #submodules: string[] | undefined;
  #index: Map<string, { isSkipped: boolean; id: string }> | undefined;

  constructor(top: string) {
    this.#git = new Git(top);
  }

  /** Of some absent paths, those that git ignores or has not checked out. A folder's path ends in `/`. */
  supplies(paths: string[]): string[] {
    const asked = new Map<string, string>();
    for (const path of paths.filter((path) => !this.#answers.has(path))) {
      const real = withoutLinks(path);
      const submodule = this.#allSubmodules().find((folder) => isInside(folder, real));
      this.#answers.set(path, submodule ? readdirSync(submodule).length === 0 : this.#isLeftOut(real));
      // git refuses to speak of a path in a submodule.
      if (!submodule && isInside(this.#git.top, real))
        asked.set(`./${relative(this.#git.top, real)}${path.endsWith("/") ? "/" : ""}`, path);
    }
    const names = [...asked.keys()].map((name) => `${name}\0`).join("");
    const ignored = names && this.#git.ask(["check-ignore", "-z", "--stdin"], names);
    for (const name of ignored?.split("\0") ?? []) this.#answers.set(asked.get(name) ?? "", true);
    return paths.filter((path) => this.#answers.get(path));
  }

  /** Whether a sparse checkout or a partial copy has left a tracked file out. */
  #isLeftOut(path: string): boolean {
    this.#index ??= new Map(
      this.#git.fields(["ls-files", "-z", "-t", "--stage"]).map((entry) => {
        const [tag, , id = ""] = entry.split(" ");
        return [join(this.#git.top, entry.slice(entry.indexOf("\t") + 1)), { isSkipped: tag === "S", id }];
      }),
    );
    const entry = this.#index.get(path);
    return entry !== undefined && (entry.isSkipped || !this.#git.has(entry.id));
  }

  #allSubmodules(): string[] {
    const { top } = this.#git;
    const listed = ["config", "--file", ".gitmodules", "-z", "--get-regexp", "^submodule\\..*\\.path$"];
    this.#submodules ??= (existsSync(join(top, ".gitmodules")) ? (this.#git.ask(listed) ?? "") : "")
      .split("\0")
      .flatMap((record) => record.split("\n")[1] ?? [])
      .map((path) => join(top, path))
      .filter((path) => isInside(top, path) && path !== top && existsSync(`${path}/`));
    return this.#submodules;
  }
}
