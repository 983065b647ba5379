/** Text that is not on the disk yet, and what it would do to the other roots that read the same files. */
import { basename, dirname, join } from "pathe";
import { errorsOf } from "../common/report.ts";
import type { Api } from "../types.ts";
import type { FoundRoot } from "./discovery.ts";
import type { Environment } from "./environments.ts";
import type { Repository } from "./repository.ts";
import { Root } from "./root.ts";
import { InputError, isInside, pathFrom, realPath, type Tree } from "./tree.ts";

/** New text by a file's path without links. `undefined` deletes the file. */
export type Texts = ReadonlyMap<string, string | undefined>;

/** It follows later changes to `texts`. */
export function withTexts(tree: Tree, texts: Texts): Tree {
  return {
    realPath: async (path) => (await tree.realPath?.(path)) ?? (texts.has(path) ? path : undefined),
    async read(path) {
      const real = await realPath(tree, path);
      const text = texts.get(real);
      if (!texts.has(real)) return tree.read(path);
      return text === undefined ? undefined : new TextEncoder().encode(text);
    },
    async list(path) {
      const folder = await realPath(tree, path);
      const kept = (await tree.list(folder)).filter(({ name }) => !texts.has(join(folder, name)));
      const written = [...texts].filter(([file, text]) => text !== undefined && dirname(file) === folder);
      return [...kept, ...written.map(([file]) => ({ name: basename(file), kind: "file" as const }))];
    },
  };
}

/** Why a file, by its path without links, is not the user's to edit. */
export function whyNotEditable({ folder, repository }: Root, path: string): string | undefined {
  const parts = pathFrom(folder, path).toLowerCase().split("/");
  if (parts.includes(".git")) return "is among git's own files";
  const isDownloaded = parts.includes(".terraform") || isInside(join(repository.dataFolder(folder), "modules"), path);
  return isDownloaded ? "is in a downloaded module" : undefined;
}

/** The first new error or finding that the texts bring to any of `others`, which may call an edited module or link to a file. */
export async function harmTo(
  others: FoundRoot[],
  before: Repository,
  texts: Texts,
  check: Api["check"],
): Promise<{ folder: string; harm: string } | undefined> {
  const after = before.withTree(withTexts(before.tree, texts));
  const differs = async (folder: string) => {
    const [old, edited] = await Promise.allSettled([before.module(folder), after.module(folder)]);
    return JSON.stringify(old) !== JSON.stringify(edited);
  };
  for (const other of others) {
    if (!(await Promise.all(other.folders.map(differs))).includes(true)) continue;
    for (const environment of other.environments) {
      const known = await problemsOf(before, other, environment, check);
      const harm = (await problemsOf(after, other, environment, check)).find((problem) => !known.includes(problem));
      if (harm) return { folder: other.folder, harm };
    }
  }
  return undefined;
}

async function problemsOf(repository: Repository, found: FoundRoot, environment: Environment, check: Api["check"]) {
  try {
    const root = await Root.open(repository, found.folder, {
      environment,
      standInForPipeline: true,
      input: { asModule: found.asModule, missingVariables: "stand-in" },
    });
    const result = await root.ask((input) => check(input, { fixes: false }));
    return [
      ...errorsOf(result).map(({ summary }) => `the error "${summary}"`),
      ...result.findings.flatMap(({ rule, affected }) => affected.map((address) => `${rule} in ${address}`)),
    ];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [`the error "${error.message}"`];
  }
}
