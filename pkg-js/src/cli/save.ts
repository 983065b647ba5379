/** Writes edits of a root's files to the disk: all of them, and only if no other root suffers. */
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "pathe";
import { errorsOf } from "../common/report.ts";
import { type Edit, writeAll } from "../disk/write.ts";
import { discover, type FoundRoot } from "../folder/discovery.ts";
import type { Environment } from "../folder/environments.ts";
import type { Repository } from "../folder/repository.ts";
import { Root } from "../folder/root.ts";
import { isText } from "../folder/text.ts";
import { InputError, isInside, pathFrom, realPath, type Tree } from "../folder/tree.ts";
import { check } from "../node.ts";
import type { Files } from "../types.ts";
import type { Session } from "./session.ts";

/**
 * `edited` has the new text of each file, or `null` to delete it, by its path from the root module. `asRead` has what
 * the files held before; one that is not in it must not exist. Rejects with an `InputError` if nothing was changed.
 */
export async function saveEdits(session: Session, edited: Record<string, string | null>, asRead: Files): Promise<void> {
  await writeEdits(await safeEdits(session, edited, asRead));
}

/** As `saveEdits`, up to the writing. */
export async function safeEdits(
  { root }: Session,
  edited: Record<string, string | null>,
  asRead: Files,
): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const [file, text] of Object.entries(edited)) {
    const before = Object.hasOwn(asRead, file) ? asRead[file] : undefined;
    if (!isText(before ?? "") || !isText(text ?? "")) refuse(`${file} is not UTF-8 text. Save it as UTF-8 first.`);
    edits.push({ path: await writablePath(root, file, text === null), before, after: text ?? undefined });
  }
  if (edits.length > 0) await requireOthersUnharmed(root, edits);
  return edits;
}

export async function writeEdits(edits: Edit[]): Promise<void> {
  if (edits.length === 0) return;
  const made = edits.map(({ path }) => mkdirSync(dirname(path), { recursive: true }));
  await writeAll(edits).catch((error) => {
    for (const folder of made) if (folder) rmSync(folder, { recursive: true, force: true });
    throw error;
  });
}

function refuse(reason: string): never {
  throw new InputError(`${reason} Nothing was changed.`);
}

/** The path without links, but for a link that is itself to be deleted. */
async function writablePath({ folder, repository }: Root, file: string, isDeleted: boolean): Promise<string> {
  const path = resolve(folder, file);
  let existing = isDeleted ? dirname(path) : path;
  while (!existsSync(existing)) existing = dirname(existing);
  const start = (await repository.tree.realPath?.(existing)) ?? refuse(`${file} is outside ${repository.top}.`);
  const real = join(start, pathFrom(existing, path));
  const parts = pathFrom(folder, real).toLowerCase().split("/");
  if (parts.includes(".git")) refuse(`${file} is among git's own files.`);
  if (parts.includes(".terraform") || isInside(join(repository.dataFolder(folder), "modules"), real))
    refuse(`${file} is in a downloaded module.`);
  return real;
}

/** Another root may call an edited module, or link to an edited file. */
async function requireOthersUnharmed(root: Root, edits: Edit[]): Promise<void> {
  const before = root.repository;
  const after = before.withTree(withEdits(before.tree, edits));
  const differs = async (folder: string) => {
    const [old, edited] = await Promise.allSettled([before.module(folder), after.module(folder)]);
    return JSON.stringify(old) !== JSON.stringify(edited);
  };
  for (const other of (await discover(before)).roots) {
    if (other.folder === root.folder || !(await Promise.all(other.folders.map(differs))).includes(true)) continue;
    for (const environment of other.environments) {
      const known = await problemsOf(before, other, environment);
      const harm = (await problemsOf(after, other, environment)).find((problem) => !known.includes(problem));
      if (harm) refuse(`${pathFrom(process.cwd(), other.folder)} shares the edited files, and would get ${harm}.`);
    }
  }
}

async function problemsOf(repository: Repository, { folder, asModule }: FoundRoot, environment: Environment) {
  try {
    const root = await Root.open(repository, folder, {
      environment,
      standInForPipeline: true,
      input: { asModule, missingVariables: "stand-in" },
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

export function withEdits(tree: Tree, edits: Edit[]): Tree {
  const texts = new Map(edits.map(({ path, after }) => [path, after]));
  return {
    realPath: (path) => realPath(tree, path),
    async read(path) {
      const real = await realPath(tree, path);
      const text = texts.get(real);
      if (!texts.has(real)) return tree.read(path);
      return text === undefined ? undefined : Buffer.from(text);
    },
    async list(path) {
      const folder = await realPath(tree, path);
      const kept = (await tree.list(folder)).filter(({ name }) => !texts.has(join(folder, name)));
      const written = edits.filter((edit) => edit.after !== undefined && dirname(edit.path) === folder);
      return [...kept, ...written.map((edit) => ({ name: basename(edit.path), kind: "file" as const }))];
    },
  };
}
