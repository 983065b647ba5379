/** The workspaces that a root is deployed in. A checkout does not list them, so they are inferred from its text. */
import { basename } from "pathe";
import { failed } from "../common/report.ts";
import type { Input, Outcome, WorkspaceUse } from "../types.ts";
import { discover, type FoundRoot } from "./discovery.ts";
import { type Environment, namedEnvironments } from "./environments.ts";
import { type Repository, SETTINGS_FILE } from "./repository.ts";
import { Root } from "./root.ts";
import { InputError, unlessRefused } from "./tree.ts";

const MOST_WORKSPACES = 12;
const WORKSPACE_NAME = /^[\w.-]+$/;

/** A root's environments, each with its workspace. With no variables files, each workspace is an environment. */
export async function withWorkspaces(repository: Repository, found: FoundRoot): Promise<Environment[]> {
  const { folder, folders, environments } = found;
  if (found.unit) return environments;
  const modules = await Promise.all(folders.map((each) => unlessRefused(repository.module(each))));
  const uses = modules.flatMap((module) => module?.outline.workspaceUse ?? []);
  const own = modules[0]?.outline;
  if (uses.length === 0 || own?.backend?.workspace || environments.some((it) => it.isConfigured)) return environments;

  const keys = (await unlessRefused(keysOf(repository, found, own?.workspaceUse))) ?? [];
  const fromEndings = uses.flatMap(({ endings }) => endings.map((ending) => basename(folder) + ending));
  // A map that the workspace is a key of is likely to list them all.
  const named = keys.length > 0 ? keys : [...uses.flatMap(({ names }) => names), ...fromEndings];
  const others = keys.length === 0 && fromEndings.length === 0 ? ["default"] : [];
  const workspaces = [...new Set([...others, ...named])].filter((name) => WORKSPACE_NAME.test(name));
  return environments.flatMap(({ name, ...environment }): Environment[] => {
    if (name !== undefined) {
      const short = basename(name);
      const fitting = workspaces.find((it) => it === short) ?? workspaces.find((it) => it.endsWith(`-${short}`));
      return [{ ...environment, name, workspace: fitting ?? short }];
    }
    if (workspaces.every((it) => it === "default")) return [environment];
    return workspaces.slice(0, MOST_WORKSPACES).map((workspace) => ({ name: workspace, workspace }));
  });
}

async function keysOf(repository: Repository, found: FoundRoot, use: WorkspaceUse | undefined): Promise<string[]> {
  if (!use?.maps.length) return [];
  const input = { missingVariables: "stand-in" as const, unknownWorkspace: true, asModule: found.asModule };
  const root = await Root.open(repository, found.folder, {
    environment: found.environments[0],
    input,
    folders: found.folders,
    standInForPipeline: true,
  });
  const keys: string[] = [];
  for (const map of new Set(use.maps)) {
    const { value, standIn } = await root.ask((input) => repository.engine.evaluate(input, `keys(${map})`));
    if (!standIn && Array.isArray(value)) keys.push(...value.filter((key) => typeof key === "string"));
  }
  return keys;
}

/** Whether the configuration depends on a workspace that nobody has named. */
export function isWorkspaceGuessed({ request: { environment, input }, outline, files }: Root): boolean {
  if (input?.workspace || outline.backend?.workspace || (environment?.isConfigured && environment.workspace))
    return false;
  return Object.values(files.used).some((text) => /\b(terraform|tofu)\.workspace\b/.test(text));
}

/**
 * A failure in a guessed workspace is not the user's mistake, nor is one of a module with the defaults that its callers
 * replace. So the verb is tried again with stand-ins for those, which then stay.
 */
export async function askLeniently<Result extends Outcome>(
  root: Root,
  verb: (input: Input) => Promise<Result>,
): Promise<Result> {
  const { options } = root;
  const result = await root.ask(verb);
  if (!failed(result)) return result;
  if (!options.unknownWorkspace && isWorkspaceGuessed(root)) options.unknownWorkspace = true;
  else if (!options.unknownDefaults && options.asModule) options.unknownDefaults = true;
  else return result;
  return askLeniently(root, verb);
}

export async function findEnvironment(repository: Repository, folder: string, name: string): Promise<Environment> {
  const named = namedEnvironments(folder, await repository.settingsOf(folder));
  const root = named ? undefined : (await discover(repository, folder)).roots.find((root) => root.folder === folder);
  const environments = named ?? (root ? await withWorkspaces(repository, root) : []);
  const found = environments.find((environment) => environment.name === name);
  if (found) return found;
  const names = environments.flatMap((environment) => environment.name ?? []);
  const known = names.length > 0 ? `It has ${names.join(", ")}.` : `Name its environments in ${SETTINGS_FILE}.`;
  throw new InputError(`${folder} has no environment "${name}". ${known}`);
}
