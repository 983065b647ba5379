/** The repository around a folder on the disk. */
import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "pathe";
import { type Host, Repository } from "../folder/repository.ts";
import type { Root } from "../folder/root.ts";
import { InputError } from "../folder/tree.ts";
import { createApi, folderEngine } from "../library/api.ts";
import type { Engine } from "../library/engine.ts";
import { engine as ownEngine } from "../library/node-engine.ts";
import { moduleCache } from "../remote/cache-folder.ts";
import type { Api, Diagnostic } from "../types.ts";
import { Disk, DiskMemory, realPathOf } from "./disk.ts";
import type { Pipeline } from "./pipeline.ts";

/** What a checkout takes from the one that it is made from. */
interface Origin {
  repository: Repository;
  engine: Engine;
  memory: DiskMemory;
}

export class Checkout {
  /** The folder that was named, without links. */
  readonly folder: string;
  readonly inGit: boolean;
  readonly disk: Disk;
  readonly repository: Repository;
  /** The verbs, on the same engine as the repository's. */
  readonly api: Api;
  readonly #allow: string[];
  readonly #memory: DiskMemory | undefined;

  /** `allow` names more folders that may be read. Remote modules come from `modules`, by default the user's cache. */
  constructor(
    path: string,
    allow: string[],
    variables: Host["variables"] = {},
    modules = moduleCache(),
    origin?: Origin,
  ) {
    for (const each of [path, ...allow]) {
      if (!existsSync(each)) throw new InputError(`${each} does not exist.`);
    }
    if (!statSync(path).isDirectory())
      throw new InputError(`${path} is a file. Give the folder that holds the configuration.`);
    this.folder = realPathOf(path);
    const top = gitTopOf(this.folder);
    this.inGit = top !== undefined;
    // The user names this folder, as with -allow, and it is often outside the repository.
    const dataFolder = variables.TF_DATA_DIR ? [resolve(this.folder, variables.TF_DATA_DIR)].filter(existsSync) : [];
    const { engine = ownEngine, memory } = origin ?? {};
    this.#allow = allow;
    this.#memory = memory;
    this.disk = new Disk([top ?? this.folder, ...allow, ...dataFolder], memory);
    this.api = createApi(engine);
    const host = {
      variables,
      modules,
      outsideGit: !this.inGit,
      suppliedByPipeline: pipelineOf(top),
      ...origin?.repository.host,
      outside: new Disk(undefined, memory),
    };
    this.repository = new Repository(this.disk, top ?? this.folder, folderEngine(engine), host);
    if (!origin) return;
    this.repository.shareOutlines(origin.repository);
    this.repository.memory = origin.repository.memory ?? new Map();
  }

  /** Lets Terragrunt's `get_env` read these environment variables. */
  allowEnv(names: string[] = []): this {
    const set = Object.entries(process.env).filter(([name]) => names.includes(name));
    this.repository.host.readableVariables = Object.fromEntries(set.map(([name, text = ""]) => [name, text]));
    return this;
  }

  /**
   * The same checkout, for work during which no file changes. It reads each file once, together with the snapshots that
   * are made from it, and has its own list of refusals.
   */
  snapshot(engine: Engine = ownEngine): Checkout {
    const { folder, repository } = this;
    const origin = { repository, engine, memory: this.#memory ?? new DiskMemory() };
    return new Checkout(folder, this.#allow, repository.host.variables, repository.host.modules, origin);
  }

  requireConfiguration(
    root: Root,
    advice = " Run this where you run terraform or terragrunt, or name that folder.",
  ): void {
    if (root.hasConfiguration) return;
    const [outside] = this.disk.refused;
    const reason = outside ? ` One links to ${outside}, which is outside ${this.repository.top}.` : advice;
    throw new InputError(`No configuration files: ${root.folder} has no .tf, .tf.json or .tofu file.${reason}`);
  }

  /** A warning for each thing that was not allowed to be read. */
  refusals(): Diagnostic[] {
    const { top } = this.repository;
    const limit = this.inGit ? `the working tree of ${top}` : `${top}, which is in no git repository`;
    return [...this.disk.refused].map((path) => ({
      severity: "warning",
      summary: "Path not read",
      detail: `${path} is outside ${limit}, so it counts as absent. To let it be read, name it or a folder above it with -allow=DIR.`,
      values: [],
    }));
  }
}

function pipelineOf(top: string | undefined): Host["suppliedByPipeline"] {
  let pipeline: Promise<Pipeline> | undefined;
  return async (paths) => {
    // Most runs need no git, and so need not load the code that starts it.
    if (top) pipeline ??= import("./pipeline.ts").then(({ Pipeline }) => new Pipeline(top));
    return (await pipeline)?.supplies(paths) ?? [];
  };
}

function gitTopOf(folder: string): string | undefined {
  for (let at = folder; ; at = dirname(at)) {
    if (existsSync(join(at, ".git"))) return at;
    if (at === dirname(at)) return undefined;
  }
}
