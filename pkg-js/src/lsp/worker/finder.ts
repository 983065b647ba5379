/** Which roots, and which of their environments, use a file. */
import { existsSync } from "node:fs";
import { basename, dirname } from "pathe";
import { type Discovery, discover, type FoundRoot, namedRoot, VARIABLES_FILE } from "../../folder/discovery.ts";
import type { Environment } from "../../folder/environments.ts";
import type { Repository } from "../../folder/repository.ts";
import { CONFIGURATION, readSources } from "../../folder/root-files.ts";
import { isInside, pathFrom, unlessRefused } from "../../folder/tree.ts";
import { withWorkspaces } from "../../folder/workspaces.ts";
import type { Outline } from "../../types.ts";
import type { Deployment } from "../shared.ts";
import type { Editor } from "./editor.ts";

interface Search {
  repository: Repository;
  discovery: Discovery;
  /** Each root's, with their workspaces. Finding those may take a plan, so it waits until they are wanted. */
  environments: WeakMap<FoundRoot, Environment[]>;
  /** The files that have changed since the search was last known to hold. */
  changed: Set<string>;
}

type Candidate = [Search, FoundRoot];

/** Settings, and Terragrunt's files. */
const HCL_FILE = /(?<!\.lock)\.hcl$/;

/** All that a search takes from a module. */
const shapeOf = (it: Outline | undefined) =>
  it && JSON.stringify([it.localModules, it.backend, it.needsProviders, it.hasObjects, it.variables, it.workspaceUse]);

export class Finder {
  readonly #editor: Editor;
  /** By the top folder. */
  readonly #searches = new Map<string, Search>();
  #allowed = "";

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  noteChanges(edited: string[], onDisk: string[]): void {
    const allowed = this.#editor.allowed.join();
    if (allowed !== this.#allowed) this.#searches.clear();
    this.#allowed = allowed;
    // Typing values changes no environment. Saving the file may.
    const paths = [...edited.filter((path) => !VARIABLES_FILE.test(path)), ...onDisk];
    for (const [top, { changed }] of this.#searches)
      for (const path of paths) if (isInside(top, path)) changed.add(path);
  }

  /** The first of `chosen` that uses the file, or else the file's own root, or else the first of `usual`. */
  async deploymentFor(path: string, chosen: Deployment[], usual: Deployment[]): Promise<Deployment | undefined> {
    const candidates = await this.#candidates(path);
    const isOwn = ([, root]: Candidate) => root.folder === dirname(path) && !root.asModule;
    const own = candidates.find(isOwn);
    for (const wanted of [...chosen, ...usual.filter(({ folder }) => !own || folder === own[1].folder)]) {
      const candidate = candidates.find(([, root]) => root.folder === wanted.folder);
      const found = candidate && (await deploymentsIn(candidate, path)).find(({ id }) => id === wanted.id);
      if (found) return found;
    }
    const first = own ?? candidates[0];
    return first && (await deploymentsIn(first, path))[0];
  }

  /** It searches afresh, since not every editor tells of new files. */
  async deploymentsOf(path: string): Promise<Deployment[]> {
    this.#searches.clear();
    const all: Deployment[] = [];
    for (const candidate of await this.#candidates(path)) all.push(...(await deploymentsIn(candidate, path)));
    return all;
  }

  /** The other roots that an edit to a deployment's modules may reach. */
  async sharersOf({ top, folder }: Deployment): Promise<FoundRoot[]> {
    const { roots, links } = (await this.#search(top)).discovery;
    const own = roots.find((root) => root.folder === folder)?.folders ?? [];
    const shared = new Set([...own, ...links.filter((link) => CONFIGURATION.test(basename(link))).map(dirname)]);
    return roots.filter((root) => root.folder !== folder && root.folders.some((each) => shared.has(each)));
  }

  /** Real roots come before the modules that nothing calls. */
  async #candidates(path: string): Promise<Candidate[]> {
    if (!CONFIGURATION.test(basename(path)) && !VARIABLES_FILE.test(path) && !HCL_FILE.test(path)) return [];
    // A downloaded module may be a git repository of its own, but belongs to the root that it was downloaded for.
    const folder = dirname(path).replace(/\/\.terraform\/.*/, "");
    const uses = ({ folders, environments, unit }: FoundRoot) =>
      (folders.includes(folder) && !HCL_FILE.test(path)) ||
      unit?.reads.includes(path) ||
      environments.some(({ varFiles }) => varFiles?.includes(path));
    const found: Candidate[] = [];
    const tops = new Set([folder, ...this.#editor.state.folders.keys()].map((each) => this.#topOf(each)));
    for (const top of tops) {
      const isOwn = top === this.#topOf(folder);
      const search = await (isOwn ? this.#search(top) : unlessRefused(this.#search(top)));
      if (!search) continue;
      const roots = search.discovery.roots.filter(uses);
      // The search leaves out hidden folders.
      const isUnsearched = isOwn && roots.length === 0 && CONFIGURATION.test(basename(path));
      const named = isUnsearched ? await namedRoot(search.repository, folder) : undefined;
      found.push(...(named ? [named] : roots).map((root): Candidate => [search, root]));
      // Another workspace folder may call a module that its own repository does not.
      const isCalledOrDeployed = (root: FoundRoot) =>
        root.unit || root.folder !== folder || search.discovery.modules.get(folder)?.outline.backend;
      if (isOwn && roots.some(isCalledOrDeployed)) break;
    }
    return found.sort(([, a], [, b]) => Number(a.asModule) - Number(b.asModule));
  }

  /** The top of the git repository, or outside one the workspace folder. */
  #topOf(path: string): string {
    let folder = path;
    while (!existsSync(folder)) folder = dirname(folder);
    const { inGit, repository } = this.#editor.checkout(folder);
    const around = [...this.#editor.state.folders.keys()].find((each) => isInside(each, folder));
    return inGit ? repository.top : (around ?? folder);
  }

  async #search(top: string): Promise<Search> {
    const known = this.#searches.get(top);
    if (known && (await stillHolds(known))) return known;
    this.#searches.delete(top);
    const { repository: onDisk, disk } = this.#editor.checkout(top);
    const repository = onDisk.withTree(this.#editor.withBuffers(disk));
    const search = {
      repository,
      discovery: await discover(repository),
      environments: new WeakMap(),
      changed: new Set<string>(),
    };
    this.#searches.set(top, search);
    return search;
  }
}

async function stillHolds({ repository, discovery, changed }: Search): Promise<boolean> {
  const paths = [...changed];
  changed.clear();
  const isGone = (path: string) => !existsSync(path) && [...discovery.modules.keys()].some((it) => isInside(path, it));
  if (paths.some((path) => VARIABLES_FILE.test(path) || HCL_FILE.test(path) || isGone(path))) return false;
  const sources = paths.filter((path) => CONFIGURATION.test(basename(path)) && !path.includes("/.terraform/"));
  for (const folder of new Set(sources.map(dirname))) {
    const files = (await unlessRefused(readSources(repository.tree, folder, CONFIGURATION))) ?? {};
    // Not through the repository, which would keep every text that was ever typed.
    const outline = Object.keys(files).length > 0 ? await repository.engine.outline(files) : undefined;
    const known = discovery.modules.get(folder)?.outline;
    // A block that is being typed hides what it calls.
    if (!(known && outline?.hasSyntaxErrors) && shapeOf(outline) !== shapeOf(known)) return false;
  }
  return true;
}

/** For a variables file, only those that read it. */
async function deploymentsIn([{ repository, environments }, root]: Candidate, path: string): Promise<Deployment[]> {
  const all = environments.get(root) ?? (await withWorkspaces(repository, root));
  environments.set(root, all);
  const reading = all.filter(({ varFiles }) => varFiles?.includes(path));
  const { folder, asModule } = root;
  const name = folder === repository.top ? basename(folder) : pathFrom(repository.top, folder);
  return (reading.length > 0 ? reading : all).map((environment) => ({
    id: JSON.stringify([folder, environment.name]),
    label: environment.name ? `${name} (${environment.name})` : name,
    top: repository.top,
    folder,
    asModule,
    environment,
  }));
}
