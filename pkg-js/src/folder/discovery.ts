/** Finds the root modules of a repository, and the environments of each. */
import { basename, dirname, join, resolve } from "pathe";
import type { Outline, RepositorySettings } from "../types.ts";
import { type Environment, environmentsOf, namedEnvironments, type VariablesFile } from "./environments.ts";
import { type Module, type Repository, SETTINGS_FILE } from "./repository.ts";
import { AUTOMATIC_VARIABLES, CONFIGURATION, readSources } from "./root-files.ts";
import { encodeSource } from "./text.ts";
import { InputError, isInside, pathFrom, realPath, unlessRefused } from "./tree.ts";
import { foldersUsedBy, summaryOf, UNIT_FILE, UNMODELLED, type UnitSummary } from "./unit.ts";

export const VARIABLES_FILE = /\.tfvars(\.json)?$/;
const NEVER_SEARCHED = /^(\.git|\.terraform|\.terragrunt-cache|\.external_modules|\.venv|node_modules)$/;

export interface FoundRoot {
  folder: string;
  /** Nothing here calls it, but it is written to be called: see `Input.asModule`. */
  asModule: boolean;
  /** At least one. */
  environments: Environment[];
  /** Its own folder and those of the local modules that it calls, at any depth. */
  folders: string[];
  /** Present if it is a Terragrunt unit, whose module is then among `folders`. */
  unit?: UnitSummary;
}

export interface Discovery {
  roots: FoundRoot[];
  /** Every folder whose configuration could be read. */
  modules: Map<string, Module>;
  /** The folders that another calls, but for those that are excluded, hidden or not there. */
  called: Set<string>;
  links: string[];
  /** Why a folder could not be searched, by its path. */
  unreadable: Map<string, string>;
}

interface Search {
  folders: string[];
  /** Those of `folders` that hold a `terragrunt.hcl`. */
  units: string[];
  variablesFiles: string[];
  settingsFiles: string[];
  links: string[];
  unreadable: Map<string, string>;
}

/** Searches the whole repository, since a caller or a variables file may be anywhere. Hidden folders hold no roots but units, unless `start` is in one. */
export async function discover(repository: Repository, start = repository.top): Promise<Discovery> {
  const found = await search(repository, start);
  const modules = new Map<string, Module>();
  const calls = new Map<string, string[]>();
  const units = await readUnits(repository, found, modules, calls);
  for (const folder of found.folders) await readModule(repository, folder, modules, calls);
  const settings = await readSettings(repository, found);
  const isExcluded = (path: string) => settings(path)?.excluded.includes(path) || units.get(path)?.excluded;
  const isNamed = (folder: string) => settings(folder)?.roots.some(({ folders }) => folders.includes(folder));

  const called = new Set([...calls.values()].flat());
  const { sources, snippets, sourceParents } = foldersUsedBy(units);
  // Terraform ignores the backend of a called module, so a folder that has one is also run by itself.
  // Terragrunt fills in the backend of a unit's module.
  const isDeployed = (folder: string) =>
    isNamed(folder) || units.has(folder) || (modules.get(folder)?.outline.backend && !sources.has(folder));
  const isRoot = (folder: string) => !called.has(folder) || isDeployed(folder);
  const reached = new Set(found.folders.filter(isRoot).flatMap((folder) => withCalled(folder, calls)));
  const folders = found.folders
    // Folders that only call each other must not escape notice.
    .filter((folder) => isRoot(folder) || !reached.has(folder))
    .filter((folder) => !isExcluded(folder) && (isDeployed(folder) || !snippets.has(folder)));

  const outlines = new Map(folders.filter((it) => !units.has(it)).map((it) => [it, modules.get(it)?.outline]));
  const candidates = found.variablesFiles.filter((path) => !isExcluded(path));
  const environments = environmentsOf(repository.top, outlines, await readVariablesFiles(repository, candidates));
  const isModule = (folder: string) =>
    (sourceParents.has(dirname(folder)) && !isDeployed(folder)) ||
    looksLikeModule(pathFrom(repository.top, folder), outlines.get(folder));
  const roots = folders.map((folder) => ({
    folder,
    asModule: !isNamed(folder) && isModule(folder),
    environments: namedEnvironments(folder, settings(folder)) ?? environments.get(folder) ?? [{}],
    folders: withCalled(folder, calls),
    ...(units.has(folder) && { unit: units.get(folder) }),
  }));
  const visiblyCalled = new Set(found.folders.filter((folder) => called.has(folder) && !isExcluded(folder)));
  return { roots, modules, called: visiblyCalled, links: found.links, unreadable: found.unreadable };
}

/** The roots in or below a folder. A module there that none of them calls stands in for its callers elsewhere. */
export function rootsBelow({ roots, called }: Discovery, top: string): FoundRoot[] {
  const below = roots.filter(({ folder }) => isInside(top, folder));
  const covered = new Set(below.flatMap(({ folders }) => folders));
  const modules = [...called].filter((folder) => isInside(top, folder) && !covered.has(folder));
  return [...below, ...modules.map((folder) => ({ folder, asModule: true, environments: [{}], folders: [folder] }))];
}

/** A folder that the user names, as far as it and `.knownafter.hcl` tell, with no search. Nothing, if it is excluded. */
export async function namedRoot(repository: Repository, folder: string): Promise<FoundRoot | undefined> {
  const settings = await repository.settingsOf(folder);
  if (settings?.excluded.includes(folder)) return undefined;
  const isUnit = (await unlessRefused(repository.tree.list(folder)))?.some(({ name }) => name === UNIT_FILE);
  const outline = isUnit ? undefined : (await unlessRefused(repository.module(folder)))?.outline;
  const isNamed = settings?.roots.some(({ folders }) => folders.includes(folder));
  const asModule = !isNamed && looksLikeModule(pathFrom(repository.top, folder), outline);
  return { folder, asModule, environments: namedEnvironments(folder, settings) ?? [{}], folders: [folder] };
}

function looksLikeModule(path: string, outline: Outline | undefined): boolean {
  return !!outline && !outline.backend && (outline.needsProviders || /(^|[/_-])modules(\/|$)/.test(path));
}

/** Follows no link to a folder, as git does not. */
async function search({ tree, top }: Repository, start: string): Promise<Search> {
  const found: Search = {
    folders: [],
    units: [],
    variablesFiles: [],
    settingsFiles: [],
    links: [],
    unreadable: new Map(),
  };
  async function visit(folder: string, isHidden: boolean): Promise<void> {
    const entries = (await unlessRefused(tree.list(folder), (reason) => found.unreadable.set(folder, reason))) ?? [];
    const files = entries.filter(({ kind }) => kind !== "folder").map(({ name }) => name);
    const isUnit = files.includes(UNIT_FILE);
    const isModule = isUnit || files.some((name) => CONFIGURATION.test(name));
    if (isUnit || (isModule && !isHidden)) found.folders.push(folder);
    if (isUnit) found.units.push(folder);
    for (const name of files) {
      if (Object.hasOwn(UNMODELLED, name) && !isHidden)
        found.unreadable.set(join(folder, name), `${join(folder, name)} ${UNMODELLED[name]}`);
      if (name === SETTINGS_FILE) found.settingsFiles.push(join(folder, name));
      if (VARIABLES_FILE.test(name) && !(isModule && AUTOMATIC_VARIABLES.test(name)))
        found.variablesFiles.push(join(folder, name));
    }
    for (const { name, kind, isLink } of entries) {
      const child = join(folder, name);
      if (isLink) found.links.push(child);
      if (kind !== "folder" || isLink) continue;
      if (isInside(child, start)) await visit(child, false);
      else if (!NEVER_SEARCHED.test(name)) await visit(child, isHidden || name.startsWith("."));
    }
  }
  await visit(top, false);
  return found;
}

/** A `terragrunt.hcl` that others include is no unit, unless it has resources of its own beside it. */
async function readUnits(
  repository: Repository,
  found: Search,
  modules: Map<string, Module>,
  calls: Map<string, string[]>,
): Promise<Map<string, UnitSummary>> {
  const units = new Map<string, UnitSummary>();
  for (const folder of found.units) {
    const unit = await unlessRefused(summaryOf(repository, folder));
    if (unit) units.set(folder, unit);
  }
  const { sources } = foldersUsedBy(units);
  for (const path of new Set([...units.values()].flatMap(({ includes }) => includes))) {
    const folder = dirname(path);
    if (basename(path) !== UNIT_FILE) continue;
    if (!sources.has(folder) && (await unlessRefused(repository.module(folder)))?.outline.hasObjects) continue;
    units.delete(folder);
    if (!sources.has(folder)) found.folders = found.folders.filter((each) => each !== folder);
  }
  for (const [folder, { outline, module }] of units) {
    const files = (await unlessRefused(readSources(repository.tree, folder, /\.(tf|tofu)$|^terragrunt\.hcl$/))) ?? {};
    modules.set(folder, { files, outline });
    const paths = module ? [".", ...outline.localModules].map((source) => resolve(module, source)) : [];
    const children = await Promise.all(paths.map((path) => realPath(repository.tree, path)));
    calls.set(
      folder,
      children.filter((child) => child !== folder),
    );
  }
  for (const child of [...units.keys()].flatMap((folder) => calls.get(folder) ?? []))
    if (isInside(repository.top, child)) await readModule(repository, child, modules, calls);
  return units;
}

/** A folder that cannot be read stays a root, and opening it tells why. */
async function readModule(
  repository: Repository,
  folder: string,
  modules: Map<string, Module>,
  calls: Map<string, string[]>,
): Promise<void> {
  if (calls.has(folder)) return;
  const children: string[] = [];
  calls.set(folder, children);
  const module = await unlessRefused(repository.module(folder));
  if (!module) return;
  modules.set(folder, module);
  for (const source of module.outline.localModules) {
    const child = await realPath(repository.tree, resolve(folder, source));
    children.push(child);
    if (isInside(repository.top, child)) await readModule(repository, child, modules, calls);
  }
}

function withCalled(folder: string, calls: Map<string, string[]>): string[] {
  const all = new Set([folder]);
  for (const caller of all) for (const child of calls.get(caller) ?? []) all.add(child);
  return [...all];
}

/** Gives the settings that hold for a path: those of the nearest file above it. */
async function readSettings(repository: Repository, { folders, variablesFiles, settingsFiles }: Search) {
  const byFolder = new Map<string, RepositorySettings>();
  for (const path of settingsFiles) {
    const below = [...folders, ...variablesFiles].filter((each) => isInside(dirname(path), each));
    const settings = await repository.readSettings(dirname(path), (await repository.text(path)) ?? "", below);
    const idle = settings.roots.find((root) => !root.folders.some((folder) => folders.includes(folder)));
    if (idle && !repository.isEarlier)
      throw new InputError(`${path}:${idle.line}: No folder with configuration files matches "${idle.pattern}".`);
    byFolder.set(dirname(path), settings);
  }
  return (path: string) => [...repository.upwards(path)].map((folder) => byFolder.get(folder)).find(Boolean);
}

export async function readVariablesFiles(repository: Repository, paths: string[]): Promise<VariablesFile[]> {
  const read = async (path: string) => {
    const text = encodeSource((await repository.tree.read(path)) ?? new Uint8Array(), path);
    return (await repository.outline({ [basename(path)]: text })).assigned;
  };
  const files: VariablesFile[] = [];
  for (const path of paths) files.push({ path, names: await unlessRefused(read(path)) });
  return files;
}
