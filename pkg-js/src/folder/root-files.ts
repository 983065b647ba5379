/** The files of one root module: its own folder at first, then whatever the engine says that it lacks. */
import { basename, dirname, join, resolve } from "pathe";
import type { Diagnostic, Files, Outcome } from "../types.ts";
import type { Host } from "./repository.ts";
import { encodeFile, encodeSource, isEncrypted, linkTo, STAND_IN, UNREAD } from "./text.ts";
import { childOf, InputError, MOST_BYTES, pathFrom, realPath, TooLargeError, type Tree } from "./tree.ts";

export const CONFIGURATION = /^[^.].*\.(tf|tofu)(\.json)?$/s;
export const AUTOMATIC_VARIABLES = /(^terraform|\.auto)\.tfvars(\.json)?$/;
export const LOCK_FILE = ".terraform.lock.hcl";
/** What `init` writes or downloads, in the root or in a unit's module. git ignores it, yet no pipeline builds it. */
export const MADE_BY_INIT = /(^|\/)\.terra(form|grunt-cache)/;
const NEVER_LISTED = [".git", ".terraform"];
const MOST_FILES = 100_000;

/** The files of a folder whose names match. As in Terraform, a link among them must lead to a file. */
export async function readSources(tree: Tree, folder: string, pattern: RegExp, encode = encodeSource): Promise<Files> {
  const files: Files = {};
  for (const { name, kind, isLink } of await tree.list(folder)) {
    if (!pattern.test(name)) continue;
    const path = childOf(folder, name);
    if (kind === "file") {
      const bytes = await tree.read(path);
      if (bytes) files[name] = encode(bytes, path);
    } else if (isLink && !name.startsWith("terraform.tfvars")) {
      throw new InputError(`${path} is a link that leads to no file.`);
    }
  }
  return files;
}

const sizeOf = (text: string) => (text.startsWith("\0base64:") ? (text.length * 3) / 4 : text.length);

export class RootFiles {
  readonly #folder: string;
  readonly #tree: Tree;
  readonly #suppliedByPipeline: Host["suppliedByPipeline"];
  readonly #files: Files = Object.create(null);
  /** Those of the engine's `missingFiles` that have been looked for. */
  readonly requests = new Set<string>();
  /** The files that only a pipeline could decrypt, each with its encrypted content. */
  readonly encrypted = new Map<string, string>();
  #count = 0;
  #bytes = 0;
  #changes = 0;

  constructor(folder: string, tree: Tree, suppliedByPipeline?: Host["suppliedByPipeline"]) {
    this.#suppliedByPipeline = suppliedByPipeline;
    this.#folder = folder;
    this.#tree = tree;
  }

  get all(): Readonly<Files> {
    return this.#files;
  }

  /** What has been read, without the files that were only seen in a listing. */
  get used(): Files {
    const used = Object.entries(this.#files).filter(([path, text]) => text !== UNREAD || this.requests.has(path));
    return Object.fromEntries(used);
  }

  add(files: Files): void {
    for (const [path, text] of Object.entries(files)) this.#set(path, text);
  }

  /** A variables file as a value of `Files`. `path` is absolute. One that only a pipeline could decrypt sets nothing. */
  readonly encodeVariables = (bytes: Uint8Array, path: string): string => {
    if (!this.#noteEncrypted(pathFrom(this.#folder, path), bytes)) return encodeSource(bytes, path);
    return path.endsWith(".json") ? "{}" : "";
  };

  #noteEncrypted(path: string, bytes: Uint8Array): boolean {
    if (this.#suppliedByPipeline && isEncrypted(bytes)) this.encrypted.set(path, encodeFile(bytes));
    return this.encrypted.has(path);
  }

  get warnings(): Diagnostic[] {
    return [...this.encrypted.keys()].map((path) => ({
      severity: "warning",
      summary: "Encrypted file not read",
      detail: `${path} is encrypted, so defaults and stand-ins take the place of what it holds. To use it, run "git-crypt unlock".`,
      values: [],
    }));
  }

  /** Asks again for as long as the answer names files that can be supplied. */
  async settle<Result extends Pick<Outcome, "missingFiles">>(ask: (files: Files) => Promise<Result>): Promise<Result> {
    for (;;) {
      const result = await ask(this.#files);
      if (!(await this.supply(result.missingFiles))) return result;
    }
  }

  /** Looks for what the engine lacks, and tells whether any of it was found. */
  async supply(requests: Iterable<string>): Promise<boolean> {
    const before = this.#changes;
    const fresh = [...requests].filter((request) => !this.requests.has(request));
    for (const request of fresh) {
      this.requests.add(request);
      if (/^\*\*?$/.test(basename(request))) await this.#list(dirname(request), request.endsWith("**"));
      else if (request.endsWith("/")) await this.readModule(request.slice(0, -1));
      else await this.#readFile(request);
    }
    if (this.#suppliedByPipeline) await this.#standIn(fresh, this.#suppliedByPipeline);
    return this.#changes > before;
  }

  async #standIn(requests: string[], supplied: (paths: string[]) => Promise<string[]>): Promise<void> {
    const absent = new Map<string, string>();
    // The engine asks for what `terraform init` writes just in case, and does without.
    for (const request of requests.filter((request) => !MADE_BY_INIT.test(request))) {
      const path = request.replace(/\/\*{0,2}$/, "");
      const absolute = resolve(this.#folder, path);
      const isFolder = path !== request;
      const isAbsent = isFolder
        ? (await this.#tree.list(absolute)).length === 0
        : !(await this.#tree.realPath?.(absolute));
      if (isAbsent && !(path in this.#files) && !/^\*+$/.test(path))
        absent.set(isFolder ? `${absolute}/` : absolute, path);
    }
    for (const path of absent.size > 0 ? await supplied([...absent.keys()]) : [])
      this.#set(absent.get(path) ?? path, STAND_IN);
  }

  /** Terraform takes a linked module for the folder that it leads to, in `path.module` and in the sources it calls. */
  async readModule(path: string): Promise<void> {
    const folder = resolve(this.#folder, path);
    const real = await realPath(this.#tree, folder);
    const target = real === folder ? path : pathFrom(this.#folder, real);
    if (target !== path) this.#set(path, linkTo(target));
    for (const [name, text] of Object.entries(await readSources(this.#tree, real, CONFIGURATION))) {
      if (this.#lacks(join(target, name))) this.#set(join(target, name), text);
    }
  }

  /** Gives only the names. The engine then asks for the files that it wants. */
  async #list(path: string, deep: boolean, above: string[] = []): Promise<void> {
    const folder = await realPath(this.#tree, resolve(this.#folder, path));
    if (above.includes(folder)) return;
    for (const { name, kind } of await this.#tree.list(folder)) {
      if (NEVER_LISTED.includes(name)) continue;
      const child = join(path, name);
      if (kind === "file" && !(child in this.#files)) this.#set(child, UNREAD);
      if (kind === "folder" && deep) await this.#list(child, deep, [...above, folder]);
    }
  }

  async #readFile(path: string): Promise<void> {
    if (!this.#lacks(path)) return;
    try {
      const bytes = await this.#tree.read(resolve(this.#folder, path));
      if (!bytes) return;
      if (!this.#noteEncrypted(path, bytes)) this.#set(path, encodeFile(bytes));
      else if (!AUTOMATIC_VARIABLES.test(basename(path))) this.#set(path, STAND_IN);
      else this.#set(path, this.encodeVariables(bytes, resolve(this.#folder, path)));
    } catch (error) {
      // Its name may be all that the configuration wants. If not, the engine says so.
      if (!(error instanceof TooLargeError)) throw error;
      this.#set(path, UNREAD);
    }
  }

  #lacks(path: string): boolean {
    return (this.#files[path] ?? UNREAD) === UNREAD;
  }

  #set(path: string, text: string): void {
    if (this.#files[path] === text) return;
    if (!(path in this.#files)) this.#count += 1;
    this.#changes += 1;
    this.#bytes += sizeOf(text) - sizeOf(this.#files[path] ?? "");
    if (this.#count > MOST_FILES || this.#bytes > MOST_BYTES) {
      const limit = `${MOST_FILES} files or ${MOST_BYTES >> 20} MB`;
      throw new InputError(
        `The configuration asks for more than ${limit}. Reading stopped at ${join(this.#folder, path)}.`,
      );
    }
    this.#files[path] = text;
  }
}
