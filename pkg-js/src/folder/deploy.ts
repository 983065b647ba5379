/** An earlier revision of a root, and a simulated deployment of it. */
import { resolve } from "pathe";
import type { Environment } from "./environments.ts";
import type { Repository } from "./repository.ts";
import { Root } from "./root.ts";
import { encodeSource } from "./text.ts";
import { isInside, type Tree } from "./tree.ts";
import { summaryOf } from "./unit.ts";

/**
 * Opens a root as it is in `base`, with the same flags. It gets its own release, and its own text of each variables
 * file. The pins stay, since they describe the world and not the configuration.
 */
export async function openEarlier(
  root: Root,
  base: Repository,
  environment: Environment | undefined,
  { folder, folders }: { folder: string; folders?: string[] } = root,
): Promise<Root> {
  const { state: _, targets: _t, replace: _r, destroy: _d, files = {}, ...input } = root.request.input ?? {};
  const earlierFiles = { ...files };
  for (const file of Object.keys(files)) {
    const path = resolve(root.folder, file);
    const bytes = isInside(base.top, path) ? await base.tree.read(path) : undefined;
    if (bytes) earlierFiles[file] = encodeSource(bytes, path);
  }
  // A change may add a variable and the -var for it, or take away a required one and its value.
  const declared = ((await summaryOf(base, folder)) ?? (await base.module(folder)))?.outline.variables ?? [];
  const variableArguments = input.variableArguments?.filter((it) => it.kind !== "var" || declared.includes(it.name));
  return Root.open(base, folder, {
    ...root.request,
    base: undefined,
    folders,
    environment: environment && { ...environment, pins: [] },
    pins: root.pins,
    input: { ...input, files: earlierFiles, variableArguments, missingVariables: "stand-in" },
  });
}

/** As `openEarlier`, to plan `root` on top of it: a Terragrunt unit also gets its dependencies as changed since then. */
export async function openBase(root: Root, revision: Tree, environment: Environment | undefined): Promise<Root> {
  const base = root.repository.atRevision(revision).remembering();
  const earlier = await openEarlier(root, base, environment);
  await root.useDependencies(base);
  return earlier;
}
