/** Reads a Terragrunt unit: whatever the engine asks for while it evaluates `terragrunt.hcl`, and a remote source. */
import { basename, dirname, join, resolve } from "pathe";
import type { UnitOptions, UnitResult } from "../types.ts";
import { RemoteModules } from "./remote-modules.ts";
import type { Host, Repository } from "./repository.ts";
import { CONFIGURATION, RootFiles } from "./root-files.ts";
import { encodeSource } from "./text.ts";
import { InputError, isInside } from "./tree.ts";

export const UNIT_FILE = "terragrunt.hcl";

/** The files that make a folder Terragrunt's and that are not read, each with what to tell the user. */
export const UNMODELLED: Record<string, string> = {
  "terragrunt.stack.hcl":
    'is a Terragrunt stack file, which knownafter does not model. Run "terragrunt stack generate", then name a folder in .terragrunt-stack.',
  "terragrunt.hcl.json": "is a Terragrunt file in JSON, which knownafter does not model.",
};

export interface Unit extends UnitResult {
  options: UnitOptions;
}

/** Nothing, if the folder is no unit. */
export async function readUnit(
  repository: Repository,
  folder: string,
  suppliedByPipeline?: Host["suppliedByPipeline"],
): Promise<{ unit: Unit; files: RootFiles; remote: RemoteModules } | undefined> {
  const { engine, host, top } = repository;
  const bytes = await repository.tree.read(join(folder, UNIT_FILE));
  if (!bytes) return undefined;
  const remote = new RemoteModules(repository, folder, false);
  const files = new RootFiles(folder, remote.tree, suppliedByPipeline);
  files.add({ [UNIT_FILE]: encodeSource(bytes, join(folder, UNIT_FILE)) });
  const options: UnitOptions = { folder, top, outsideGit: host.outsideGit, environment: host.readableVariables };
  const evaluate = () =>
    files.settle((files) => engine.renderUnit({ files, terragrunt: { ...options, dependenciesApplied: true } }));

  let unit = await evaluate();
  options.download = unit.remoteSource && (await remote.installSource(unit.remoteSource));
  if (options.download) unit = await evaluate();
  return { unit: { ...unit, options }, files, remote };
}

/** Two such revisions of a unit cannot be compared: all that it manages would seem to come or to go. */
export const onlyOneHasModule = (before?: Unit, after?: Unit): boolean =>
  !!before && !!after && !before.module !== !after.module;

export async function refuseUnmodelled({ tree }: Repository, folder: string): Promise<void> {
  for (const { name } of await tree.list(folder)) {
    if (Object.hasOwn(UNMODELLED, name)) throw new InputError(`${join(folder, name)} ${UNMODELLED[name]}`);
  }
}

/** What finding roots needs to know of a unit. Paths are absolute. */
export interface UnitSummary extends Pick<Unit, "outline" | "excluded"> {
  /** Absent if it is not in the repository. */
  module?: string;
  includes: string[];
  dependencies: string[];
  usedDependencies: string[];
  /** What its Terragrunt files look for, as `Outcome.missingFiles` spells it. */
  reads: string[];
}

export function summaryOf(repository: Repository, folder: string): Promise<UnitSummary | undefined> {
  return repository.remembered(`summary ${folder}`, async () => {
    const read = await readUnit(repository, folder);
    if (!read) return undefined;
    const { outline, excluded, module, options, includes, dependencies, usedDependencies } = read.unit;
    const absolute = (paths: string[]) => paths.map((path) => resolve(folder, path));
    const local = module && !options.download ? resolve(folder, module) : undefined;
    return {
      outline,
      excluded,
      module: local && isInside(repository.top, local) ? local : undefined,
      includes: absolute(includes),
      dependencies: absolute(dependencies),
      usedDependencies: absolute(usedDependencies),
      reads: absolute([UNIT_FILE, ...read.files.requests]),
    };
  });
}

/** The folders with configuration files that are there for units, which are given by their own folders. */
export function foldersUsedBy(units: Map<string, UnitSummary>) {
  const sources = [...units].flatMap(([folder, { module }]) => (module && module !== folder ? module : []));
  const read = [...units.values()].flatMap(({ reads }) => reads.filter((path) => CONFIGURATION.test(basename(path))));
  return {
    sources: new Set(sources),
    /** What lies beside a unit's module is written to be one, although no unit may use it now. */
    sourceParents: new Set(sources.map(dirname)),
    /** Their files are read as text and generated into a unit, and alone they make no sense. */
    snippets: new Set(read.map(dirname)),
  };
}
