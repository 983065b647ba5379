/** A root module opened as Terraform would open it: its files, variables, workspace, release and local state. */
import { join, resolve } from "pathe";
import type { Api, Files, Input, Outcome, Outline, VariableArgument } from "../types.ts";
import { localStatePath, MANIFEST, moduleManifest, selectedWorkspace } from "./data-folder.ts";
import { dependenciesOf } from "./dependencies.ts";
import type { Environment } from "./environments.ts";
import { type PinsFile, pinsInput } from "./pins.ts";
import { RemoteModules } from "./remote-modules.ts";
import type { Host, Repository } from "./repository.ts";
import { AUTOMATIC_VARIABLES, RootFiles, readSources } from "./root-files.ts";
import { InputError, pathFrom, realPath } from "./tree.ts";
import { readUnit, refuseUnmodelled, type Unit } from "./unit.ts";
import { pinnedRelease } from "./versions.ts";

/** What a caller adds to the folder. */
export interface RootRequest {
  environment?: Environment;
  /** After those of the environment. */
  pins?: PinsFile[];
  /** Laid over what the folder and the environment say, but for `variableArguments`, which follow theirs. */
  input?: Partial<Input>;
  /** What is absent and a pipeline would supply, such as a build product that git ignores, is a stand-in. */
  standInForPipeline?: boolean;
  /** `FoundRoot.folders`, if a search has found them. They save asking the engine which modules it needs. */
  folders?: string[];
  /** The units that a Terragrunt unit depends on are deployed as they are here, and then changed. */
  base?: Repository;
  /** As `UnitOptions.dependenciesApplied`. */
  dependenciesApplied?: boolean;
}

interface Contents extends Pick<Root, "files" | "outline" | "hasConfiguration"> {
  remote: RemoteModules;
  unit?: Unit;
}

async function readModule(
  repository: Repository,
  folder: string,
  pipeline: Host["suppliedByPipeline"],
): Promise<Contents> {
  const module = await repository.module(folder);
  if (!module) await refuseUnmodelled(repository, folder);
  const outline = module?.outline ?? (await repository.outline({}));
  const remote = new RemoteModules(repository, folder, outline.isOpenTofu);
  const files = new RootFiles(folder, remote.tree, pipeline);
  files.add({
    ...module?.files,
    ...(await readSources(repository.tree, folder, AUTOMATIC_VARIABLES, files.encodeVariables)),
    ...(await moduleManifest(repository, folder)),
  });
  return { files, remote, outline, hasConfiguration: module !== undefined };
}

export class Root {
  readonly repository: Repository;
  readonly folder: string;
  readonly request: RootRequest;
  readonly outline: Outline;
  readonly hasConfiguration: boolean;
  readonly files: RootFiles;
  /** Present if the folder is a Terragrunt unit. */
  readonly unit: Unit | undefined;
  readonly options: Omit<Input, "files"> = {};
  readonly pins: PinsFile[] = [];
  /** The file or the environment variable that chose the release, if any did. */
  releaseSource: string | undefined;
  /** Of a Terragrunt unit: its source, or a module that that calls, is not installed. */
  lacksModules = false;
  /** The folders of the units upstream whose change since the base may alter outputs in a way that does not show. */
  unseenDependencies: string[] = [];

  /** Reads the folder and the modules that it calls. Other files are read when a verb asks for them. */
  static async open(repository: Repository, folder: string, request: RootRequest = {}): Promise<Root> {
    const pipeline = request.standInForPipeline ? repository.host.suppliedByPipeline : undefined;
    const read = await readUnit(repository, folder, pipeline);
    const contents: Contents = read
      ? { ...read, outline: read.unit.outline, hasConfiguration: true }
      : await readModule(repository, folder, pipeline);
    const root = new Root(repository, folder, request, contents);
    const { outline, unit, remote } = contents;
    for (const above of repository.upwards(folder)) {
      const packs = await readSources(repository.tree, join(above, ".knownafter"), /\.(pack|overlay)$/);
      for (const [name, text] of Object.entries(packs))
        root.files.add({ [pathFrom(folder, join(above, ".knownafter", name))]: text });
    }
    await root.#choose();
    if (unit) await root.useDependencies(request.base);
    const called = request.folders?.slice(1) ?? [];
    await root.files.supply(called.map((each) => `${pathFrom(folder, each)}/`));
    const mayLackModules = unit
      ? unit.module
      : !request.folders || repository.host.modules || MANIFEST in root.files.all;
    root.lacksModules = !!unit && !unit.module;
    // Any verb would find the local modules too, at the price of a plan for each level.
    for (let isLacking = outline.callsModules && mayLackModules; isLacking; ) {
      const { uninstalled = [] } = await root.ask((input) => repository.engine.load(input));
      root.lacksModules = uninstalled.length > 0;
      isLacking = await remote.install(uninstalled, root.files);
    }
    return root;
  }

  private constructor(repository: Repository, folder: string, request: RootRequest, contents: Contents) {
    this.repository = repository;
    this.folder = folder;
    this.request = request;
    this.outline = contents.outline;
    this.hasConfiguration = contents.hasConfiguration;
    this.files = contents.files;
    this.unit = contents.unit;
  }

  /** Gives a Terragrunt unit the outputs of others. `base` is as in `RootRequest`. */
  async useDependencies(base?: Repository): Promise<void> {
    if (!this.unit) return;
    const dependenciesApplied = Boolean(base || this.request.dependenciesApplied);
    const { outputs, unseen } = await dependenciesOf(this, Root.open, base);
    this.unseenDependencies = unseen;
    this.options.terragrunt = { ...this.unit.options, dependenciesApplied, outputs };
  }

  async #choose(): Promise<void> {
    const { repository, folder, outline } = this;
    const { environment, pins = [], input: { files, ...given } = {} } = this.request;
    const variableArguments: VariableArgument[] = [];
    for (const path of environment?.varFiles ?? []) {
      const bytes = (await repository.tree.read(path)) ?? this.#lacking(path);
      this.files.add({ [pathFrom(folder, path)]: this.files.encodeVariables(bytes, path) });
      variableArguments.push({ kind: "var-file", path: pathFrom(folder, path) });
    }
    for (const path of environment?.pins ?? [])
      this.pins.push({ path, text: (await repository.text(path)) ?? this.#lacking(path) });
    this.pins.push(...pins);
    const { files: pinTexts, ...pinned } = pinsInput(folder, this.pins);
    this.files.add({ ...pinTexts, ...files });

    const release = given.version ? undefined : await pinnedRelease(repository, folder, outline.isOpenTofu);
    this.releaseSource = release?.source;
    const ruleLevels = (await repository.settingsOf(folder))?.ruleLevels;
    const workspace = given.workspace ?? environment?.workspace ?? outline.backend?.workspace;
    Object.assign(this.options, ruleLevels && { ruleLevels }, pinned, given, {
      version: given.version ?? release?.version ?? "auto",
      workspace: workspace ?? (await selectedWorkspace(repository, folder)) ?? "default",
      variableArguments: [...variableArguments, ...(given.variableArguments ?? [])],
    });
  }

  #lacking(path: string): never {
    throw new InputError(`The environment "${this.request.environment?.name}" needs ${path}, which does not exist.`);
  }

  /** Calls a verb, reading from the folder whatever it turns out to need. */
  ask<Result extends Pick<Outcome, "missingFiles">>(verb: (input: Input) => Promise<Result>): Promise<Result> {
    return this.files.settle((files) => verb({ ...this.options, files }));
  }

  /** Where the local backend keeps the state. Nothing, if the root has another backend. */
  statePath(): Promise<string | undefined> {
    return localStatePath(this.repository, this.folder, this.outline.backend, this.options.workspace ?? "default");
  }

  /** Starts from the local state, if there is one, and gives its path. Terraform takes an empty file for none. */
  async useLocalState(): Promise<string | undefined> {
    const path = await this.statePath();
    const state = path && (await this.repository.text(path));
    if (!state) return undefined;
    this.options.state = state;
    return path;
  }

  /** All that a verb needs, with the local state. It takes a plan to learn which files the configuration reads. */
  async wholeInput(plan: Api["plan"]): Promise<Input> {
    if (this.options.state === undefined) await this.useLocalState();
    await this.ask((input) => plan({ missingVariables: "stand-in", ...input }));
    return { ...this.options, files: this.files.used };
  }

  /** `earlier` has been deployed, so it has read all that it needs. If none of that differs, neither can the plan. */
  async readsTheSameAs(earlier: Root): Promise<boolean> {
    await this.files.supply(earlier.files.requests);
    const inputOf = ({ folder, options: { version, workspace, variableArguments, terragrunt }, files }: Root) =>
      JSON.stringify([
        folder,
        version,
        workspace,
        variableArguments,
        terragrunt?.outputs,
        Object.entries(files.all).sort(),
        [...files.encrypted].sort(),
      ]);
    return inputOf(earlier) === inputOf(this);
  }

  /** The files that have been read, by their paths without links. */
  async realFiles(): Promise<Files> {
    const files: Files = {};
    for (const [path, text] of Object.entries(this.files.used))
      files[await realPath(this.repository.tree, resolve(this.folder, path))] = text;
    return files;
  }
}
