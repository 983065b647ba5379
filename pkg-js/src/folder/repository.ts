/** A tree of files with the engine that reads it, and what is known of its folders. */
import { dirname, join, resolve } from "pathe";
import type { Api, Edits, Files, Input, LoadResult, Outline, RepositorySettings, UnitOutputsResult } from "../types.ts";
import type { ModuleStore } from "./remote-modules.ts";
import { CONFIGURATION, LOCK_FILE, readSources } from "./root-files.ts";
import { decode } from "./text.ts";
import { InputError, isInside, pathFrom, type Tree } from "./tree.ts";

export const SETTINGS_FILE = ".knownafter.hcl";

/** The engine's verbs that finding and reading roots takes. */
export interface FolderEngine extends Pick<Api, "about" | "evaluate" | "renderUnit" | "symbols"> {
  load(input: Input): Promise<LoadResult>;
  outline(files: Files): Promise<Outline>;
  settings(text: string, paths: string[]): Promise<RepositorySettings>;
  edits(before: Files, after: Files): Promise<Edits>;
  unitOutputs(input: Input, asChange: boolean): Promise<UnitOutputsResult>;
}

/** What the machine adds. A page has none of it. */
export interface Host {
  /** The environment variables. */
  variables?: Record<string, string | undefined>;
  /** Those that the user lets Terragrunt's `get_env` read. */
  readableVariables?: Record<string, string>;
  outsideGit?: boolean;
  /** Reads the version files in the folders above the repository. */
  outside?: Tree;
  /** Has the registry and git modules that Terraform has not installed. */
  modules?: ModuleStore;
  /** Of some absent paths, those that a pipeline would build or download. A folder's path ends in `/`. */
  suppliedByPipeline?(paths: string[]): Promise<string[]>;
}

/** The files directly in a folder that make up its module, and what they declare. */
export interface Module {
  files: Files;
  outline: Outline;
}

export class Repository {
  readonly tree: Tree;
  /** The top folder: of the git repository, or outside one the folder that was named. */
  readonly top: string;
  readonly engine: FolderEngine;
  readonly host: Host;
  /** An earlier revision's settings cannot be mended, so wrong ones count as none. */
  isEarlier = false;
  /** By their files' text, so that two revisions share the work for every folder that did not change. */
  #outlines = new Map<string, Outline>();
  /** Present only while no file changes. An earlier revision shares it. */
  memory: Map<string, Promise<unknown>> | undefined;

  constructor(tree: Tree, top: string, engine: FolderEngine, host: Host = {}) {
    this.tree = tree;
    this.top = top;
    this.engine = engine;
    this.host = host;
  }

  atRevision(tree: Tree): Repository {
    return Object.assign(this.withTree(tree), { isEarlier: true, memory: this.memory });
  }

  /** The same repository, for one piece of work during which no file changes. */
  remembering(): Repository {
    return this.memory
      ? this
      : Object.assign(this.withTree(this.tree), { isEarlier: this.isEarlier, memory: new Map() });
  }

  remembered<T>(what: string, work: () => Promise<T>): Promise<T> {
    const key = `${this.isEarlier} ${what}`;
    const result = (this.memory?.get(key) as Promise<T> | undefined) ?? work();
    this.memory?.set(key, result);
    return result;
  }

  /** The same folders with other contents. */
  withTree(tree: Tree): Repository {
    const other = new Repository(tree, this.top, this.engine, this.host);
    other.shareOutlines(this);
    return other;
  }

  shareOutlines(other: Repository): void {
    this.#outlines = other.#outlines;
  }

  async text(path: string): Promise<string | undefined> {
    const bytes = await this.tree.read(path);
    return bytes && decode(bytes, path);
  }

  /** Nothing, if the folder has no configuration file. */
  async module(folder: string): Promise<Module | undefined> {
    const files = await readSources(this.tree, folder, CONFIGURATION);
    if (Object.keys(files).length === 0) return undefined;
    const lock = await this.text(join(folder, LOCK_FILE));
    if (lock !== undefined) files[LOCK_FILE] = lock;
    return { files, outline: await this.outline(files) };
  }

  async outline(files: Files): Promise<Outline> {
    const key = JSON.stringify(files);
    const outline = this.#outlines.get(key) ?? (await this.engine.outline(files));
    this.#outlines.set(key, outline);
    return outline;
  }

  /** Where `terraform init` keeps what it downloads for a root. */
  dataFolder(root: string): string {
    return resolve(root, this.host.variables?.TF_DATA_DIR || ".terraform");
  }

  /** A folder and those above it, as far as the top. */
  *upwards(folder: string): Iterable<string> {
    for (let at = folder; isInside(this.top, at); at = dirname(at)) {
      yield at;
      if (at === this.top) return;
    }
  }

  /** What the nearest `.knownafter.hcl` says of a folder or a file. */
  async settingsOf(path: string): Promise<RepositorySettings | undefined> {
    for (const folder of this.upwards(path)) {
      const text = await this.text(join(folder, SETTINGS_FILE));
      if (text !== undefined) return this.readSettings(folder, text, [path]);
    }
    return undefined;
  }

  /** In the answer, the paths that patterns match are absolute, as `paths` are. */
  async readSettings(folder: string, text: string, paths: string[]): Promise<RepositorySettings> {
    const asked = paths.map((path) => pathFrom(folder, path));
    const settings = await this.engine.settings(text, asked);
    const [problem] = settings.diagnostics;
    if (problem && this.isEarlier) return { roots: [], excluded: [], ruleLevels: {}, diagnostics: [] };
    if (problem) {
      const line = problem.location ? `:${problem.location.start.line}` : "";
      throw new InputError(`${join(folder, SETTINGS_FILE)}${line}: ${problem.summary}. ${problem.detail}`);
    }
    const absolute = (paths: string[]) => paths.map((path) => resolve(folder, path));
    const roots = settings.roots.map((root) => ({ ...root, folders: absolute(root.folders) }));
    return { ...settings, roots, excluded: absolute(settings.excluded) };
  }
}
