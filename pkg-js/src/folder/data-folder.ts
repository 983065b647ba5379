/** What Terraform has left beside a root: the selected workspace, the list of downloaded modules and a local state. */
import { isAbsolute, join, resolve } from "pathe";
import type { Backend, Files } from "../types.ts";
import type { Repository } from "./repository.ts";
import { pathFrom } from "./tree.ts";

/** Where the engine looks, whatever `TF_DATA_DIR` says. */
export const MANIFEST = ".terraform/modules/modules.json";

/** An entry of the manifest. `Key` has the names of the calls that lead to the module, joined by dots. */
export interface ModuleRecord {
  Key: string;
  Source: string;
  Version?: string;
  Dir: string;
}

export async function selectedWorkspace(repository: Repository, root: string): Promise<string | undefined> {
  const { TF_WORKSPACE } = repository.host.variables ?? {};
  return TF_WORKSPACE || (await repository.text(join(repository.dataFolder(root), "environment")))?.trim() || undefined;
}

export async function moduleManifest(repository: Repository, root: string): Promise<Files> {
  const text = await repository.text(join(repository.dataFolder(root), "modules/modules.json"));
  // An absolute TF_DATA_DIR gives absolute folders, in which the engine would read no file.
  const fromRoot = (key: string, value: unknown) =>
    key === "Dir" && typeof value === "string" && isAbsolute(value) ? pathFrom(root, value) : value;
  const manifest = parsed(text, fromRoot);
  return manifest ? { [MANIFEST]: JSON.stringify(manifest) } : {};
}

export function moduleRecords(files: Files): ModuleRecord[] {
  const records = parsed(files[MANIFEST])?.Modules;
  return Array.isArray(records) ? records.filter((record) => typeof record?.Dir === "string") : [];
}

/** Where the local backend keeps a workspace's state. Nothing, if the root has another backend. */
export async function localStatePath(
  repository: Repository,
  root: string,
  backend: Backend | undefined,
  workspace: string,
): Promise<string | undefined> {
  if (backend && backend.kind !== "local") return undefined;
  // `terraform init` records the settings that -backend-config gave.
  const recorded = backend && parsed(await repository.text(join(repository.dataFolder(root), "terraform.tfstate")));
  const config = recorded?.backend?.type === "local" ? recorded.backend.config : undefined;
  if (workspace === "default") return resolve(root, String(config?.path || backend?.path || "terraform.tfstate"));
  const workspaces = String(config?.workspace_dir || backend?.workspaceDir || "terraform.tfstate.d");
  return resolve(root, workspaces, workspace, "terraform.tfstate");
}

/** A damaged record counts as none, since `terraform init` writes it again. */
function parsed(text: string | undefined, reviver?: (key: string, value: unknown) => unknown) {
  try {
    return JSON.parse(text?.trim() ?? "", reviver);
  } catch {
    return undefined;
  }
}
