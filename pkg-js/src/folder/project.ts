/** The files of one root module: its own folder at first, then whatever the engine says that it lacks. */
import { join, posix, resolve } from "node:path";
import { load } from "../library/api.ts";
import { engine } from "../library/node-engine.ts";
import type { Files, Input, Outcome } from "../types.ts";
import { decode, encodeFile } from "./text.ts";
import { InputError, MOST_BYTES, type Tree } from "./tree.ts";

export const CONFIGURATION = /^[^.].*\.(tf|tofu)(\.json)?$/;
const AUTOMATIC_VARIABLES = /(^terraform|\.auto)\.tfvars(\.json)?$/;
const WRITTEN_BY_INIT = [".terraform.lock.hcl", ".terraform/modules/modules.json"];
const NEVER_LISTED = [".git", ".terraform"];
const MOST_FILES = 100_000;

type ToText = (bytes: Buffer, name: string) => string;

export class Project {
  readonly folder: string;
  readonly files: Files = Object.create(null);
  readonly hasConfiguration: boolean;
  readonly #tree: Tree;
  readonly #asked = new Set<string>();
  #count = 0;
  #bytes = 0;

  constructor(folder: string, tree: Tree) {
    this.folder = folder;
    this.#tree = tree;
    this.#addFrom(".", CONFIGURATION);
    this.hasConfiguration = this.#count > 0;
    this.#addFrom(".", AUTOMATIC_VARIABLES);
    for (const path of WRITTEN_BY_INIT) this.#add(path, decode);
  }

  /** Reads the modules without planning. `settle` would find them too, at the price of a plan for each level. */
  async readModules({ version, variables, variableArguments }: Omit<Input, "files">): Promise<void> {
    if (!Object.values(this.files).some((text) => text.includes("module"))) return;
    const input = { version, variables, variableArguments, missingVariables: "stand-in" as const };
    await this.settle((files) => load(engine, { ...input, files }));
  }

  /** Asks again for as long as the answer names files that can be supplied. */
  async settle<Result extends Pick<Outcome, "missingFiles">>(ask: (files: Files) => Promise<Result>): Promise<Result> {
    for (;;) {
      const result = await ask(this.files);
      const before = this.#count;
      for (const request of result.missingFiles) this.#supply(request);
      if (this.#count === before) return result;
    }
  }

  #supply(request: string): void {
    if (this.#asked.has(request)) return;
    this.#asked.add(request);
    if (posix.basename(request) === "**") this.#addAllBelow(posix.dirname(request));
    else if (posix.basename(request) === "*") this.#addFrom(posix.dirname(request), /./, encodeFile);
    else if (request.endsWith("/")) this.#addFrom(request, CONFIGURATION);
    else this.#add(request, encodeFile);
  }

  #addFrom(folder: string, pattern: RegExp, toText: ToText = decode): void {
    for (const { name } of this.#tree.list(resolve(this.folder, folder))) {
      if (pattern.test(name)) this.#add(posix.join(folder, name), toText);
    }
  }

  #addAllBelow(top: string): void {
    const folders = [top];
    for (const folder of folders) {
      for (const { name, isFolder } of this.#tree.list(resolve(this.folder, folder))) {
        if (NEVER_LISTED.includes(name)) continue;
        if (isFolder) folders.push(posix.join(folder, name));
        else this.#add(posix.join(folder, name), encodeFile);
      }
    }
  }

  #add(path: string, toText: ToText): void {
    const bytes = path in this.files ? undefined : this.#tree.read(resolve(this.folder, path));
    if (!bytes) return;
    this.#count += 1;
    this.#bytes += bytes.length;
    if (this.#count > MOST_FILES || this.#bytes > MOST_BYTES) {
      const limit = `${MOST_FILES} files or ${MOST_BYTES >> 20} MB`;
      throw new InputError(
        `The configuration asks for more than ${limit}. Reading stopped at ${join(this.folder, path)}.`,
      );
    }
    this.files[path] = toText(bytes, path);
  }
}
