/** Shows a root the modules in the user's cache where `terraform get` would put them, so that `path.module` agrees. */
import { join } from "pathe";
import type { Files, RemoteSource, UninstalledModule } from "../types.ts";
import { MANIFEST, type ModuleRecord, moduleRecords } from "./data-folder.ts";
import type { FolderEngine, Repository } from "./repository.ts";
import type { RootFiles } from "./root-files.ts";
import { isInside, pathFrom, type Tree } from "./tree.ts";

const UNIT_SOURCE = ".terragrunt-cache/source";

export interface ModuleStore {
  find(request: ModuleRequest): Promise<StoredModule | undefined>;
}

export interface ModuleRequest {
  source: string;
  /** Which decides the default registry. */
  isOpenTofu: boolean;
  /** The newest of some versions that the call allows. */
  choose(versions: string[]): Promise<string | undefined>;
}

/** A repository or an archive, in `folder` of `tree`, and the module's place in it. */
export interface StoredModule {
  tree: Tree;
  folder: string;
  subfolder: string;
  version?: string;
}

export class RemoteModules {
  /** The tree to read the root from. */
  readonly tree: Tree;
  readonly #repository: Repository;
  readonly #root: string;
  readonly #isOpenTofu: boolean;
  readonly #mounts = new Map<string, StoredModule>();
  /** By their keys. */
  readonly #asked = new Map<string, UninstalledModule>();

  constructor(repository: Repository, root: string, isOpenTofu: boolean) {
    this.#repository = repository;
    this.#root = root;
    this.#isOpenTofu = isOpenTofu;
    this.tree = repository.host.modules ? withMounts(repository.tree, this.#mounts) : repository.tree;
  }

  /** Adds to the files the modules that the store has, with a manifest that lists them. Tells whether it had any. */
  async install(calls: UninstalledModule[], files: RootFiles): Promise<boolean> {
    const added = new Map<string, ModuleRecord>();
    for (const call of calls.filter((call) => !this.#asked.has(call.key) && !this.#callsItself(call))) {
      const { key, source } = call;
      this.#asked.set(key, call);
      const module = await this.#find(call);
      if (!module) continue;
      const mount = join(this.#repository.dataFolder(this.#root), "modules", key);
      const Dir = pathFrom(this.#root, join(mount, module.subfolder));
      this.#mounts.set(mount, module);
      added.set(key, { Key: key, Source: source, Version: module.version, Dir });
      await files.readModule(Dir);
    }
    if (added.size === 0) return false;
    const kept = moduleRecords(files.all).filter(({ Key }) => !added.has(Key));
    files.add(manifestOf([...kept, ...added.values()]));
    return true;
  }

  /** Shows the source of a Terragrunt unit where Terragrunt keeps its downloads, and gives the module's folder. */
  async installSource(source: RemoteSource): Promise<string | undefined> {
    const module = await this.#find(source);
    if (module) this.#mounts.set(join(this.#root, UNIT_SOURCE), module);
    return module && join(UNIT_SOURCE, module.subfolder);
  }

  async #find(call: RemoteSource): Promise<StoredModule | undefined> {
    const { host, engine } = this.#repository;
    const choose = (versions: string[]) => newestAllowed(engine, call, versions);
    return host.modules?.find({ source: call.source, isOpenTofu: this.#isOpenTofu, choose });
  }

  #callsItself({ key, source, version }: UninstalledModule): boolean {
    const callers = [...key.matchAll(/\./g)].map(({ index }) => this.#asked.get(key.slice(0, index)));
    return callers.some((caller) => caller?.source === source && caller.version === version);
  }
}

const manifestOf = (Modules: ModuleRecord[]): Files => ({ [MANIFEST]: JSON.stringify({ Modules }) });

/** A prerelease serves only a constraint that names it. */
async function newestAllowed(engine: FolderEngine, { source, version }: RemoteSource, versions: string[]) {
  const isPrerelease = (version: string) => /^[^+]*-/.test(version);
  const number = (version: string) => version.replace(/^v/, "");
  const newestFirst = versions.toSorted((a, b) => number(b).localeCompare(number(a), "en", { numeric: true }));
  const ordered = [...newestFirst.filter((it) => !isPrerelease(it)), ...newestFirst.filter(isPrerelease)];
  if (version === undefined || ordered.length === 0) return ordered.find((it) => !isPrerelease(it));

  // The engine matches constraints. It shows that it would use a version by asking for that version's folder.
  const records = ordered.map((Version, at) => ({ Key: `m${at}`, Dir: `m${at}`, Source: source, Version }));
  const module = Object.fromEntries(records.map(({ Key }) => [Key, { source, version }]));
  const files = { "main.tf.json": JSON.stringify({ module }), ...manifestOf(records) };
  const wanted = new Set((await engine.load({ files })).missingFiles);
  return ordered.find((_, at) => wanted.has(`m${at}/`));
}

function withMounts(base: Tree, mounts: Map<string, StoredModule>): Tree {
  const locate = (path: string) => {
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
      const module = mounts.get(path.slice(0, end));
      if (module) return { ...module, mount: path.slice(0, end), path: module.folder + path.slice(end) };
    }
    return undefined;
  };
  return {
    read: (path) => (locate(path)?.tree ?? base).read(locate(path)?.path ?? path),
    list: (path) => (locate(path)?.tree ?? base).list(locate(path)?.path ?? path),
    async realPath(path) {
      const at = locate(path);
      if (!at) return base.realPath?.(path);
      const real = await at.tree.realPath?.(at.path);
      return real && isInside(at.folder, real) ? join(at.mount, pathFrom(at.folder, real)) : undefined;
    },
  };
}
