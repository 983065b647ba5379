/**
 * The user's cache of remote modules. It has a folder for each package, and in that one for each version, which appears
 * whole and never changes. Nothing here uses the network.
 */
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "pathe";
import { Disk, realPathOf } from "../disk/disk.ts";
import type { ModuleRequest, StoredModule } from "../folder/remote-modules.ts";
import { InputError } from "../folder/tree.ts";
import { cacheFolder } from "./cache-folder.ts";
import { type Package, parseSource, type Source, subfolderOf } from "./source.ts";

/** In a version's folder: the package's files, and the file that says which folder of them the registry named. */
export const [FILES, SUBFOLDER] = ["files", "subfolder"];
/** In the folder of a package that has no version numbers: the file that names its latest download. */
export const LATEST = "latest";
export const VERSION = /^v?\d+(\.\d+)*([-+][\w.+-]+)?$/;

export const digest = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex").slice(0, 32);

export const packageFolder = (found: Package): string => join(cacheFolder(), digest(JSON.stringify(found)));

export const sourceOf = ({ source, isOpenTofu }: ModuleRequest): Source =>
  parseSource(source, isOpenTofu ? "registry.opentofu.org" : "registry.terraform.io");

export async function cachedModule(request: ModuleRequest): Promise<StoredModule | undefined> {
  const source = sourceOf(request);
  const folder = packageFolder(source.package);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const isNumbered = source.package.kind === "registry";
  const name = isNumbered
    ? await request.choose(names.filter((name) => VERSION.test(name)))
    : names.includes(LATEST) && readFileSync(join(folder, LATEST), "utf8");
  if (!name || ![FILES, SUBFOLDER].every((part) => existsSync(join(folder, name, part)))) return undefined;

  const files = realPathOf(join(folder, name, FILES));
  const tree = new Disk([files]);
  let subfolder = ".";
  for (const part of subfolderOf(readFileSync(join(folder, name, SUBFOLDER), "utf8"), source.subfolder).split("/")) {
    // A `*` stands for the one folder that an archive wraps its files in.
    const folders = (await tree.list(join(files, subfolder))).filter(({ kind }) => kind === "folder");
    const [match, second] = folders.filter(({ name }) => part === "*" || name === part);
    if (part !== "." && (!match || second)) throw new InputError(`It has no folder ${join(subfolder, part)}.`);
    subfolder = join(subfolder, match?.name ?? ".");
  }
  return { tree, folder: files, subfolder, version: isNumbered ? name : undefined };
}
