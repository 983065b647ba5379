/** Writes edits of a root's files to the disk: all of them, and only if no other root suffers. */
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "pathe";
import { type Edit, writeAll } from "../disk/write.ts";
import { discover } from "../folder/discovery.ts";
import { harmTo, type Texts, whyNotEditable, withTexts } from "../folder/edited.ts";
import type { Root } from "../folder/root.ts";
import { isText } from "../folder/text.ts";
import { InputError, pathFrom, type Tree } from "../folder/tree.ts";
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

const textsOf = (edits: Edit[]): Texts => new Map(edits.map(({ path, after }) => [path, after]));

export const withEdits = (tree: Tree, edits: Edit[]): Tree => withTexts(tree, textsOf(edits));

function refuse(reason: string): never {
  throw new InputError(`${reason} Nothing was changed.`);
}

/** The path without links, but for a link that is itself to be deleted. */
async function writablePath(root: Root, file: string, isDeleted: boolean): Promise<string> {
  const { folder, repository } = root;
  const path = resolve(folder, file);
  let existing = isDeleted ? dirname(path) : path;
  while (!existsSync(existing)) existing = dirname(existing);
  const start = (await repository.tree.realPath?.(existing)) ?? refuse(`${file} is outside ${repository.top}.`);
  const real = join(start, pathFrom(existing, path));
  const reason = whyNotEditable(root, real);
  if (reason) refuse(`${file} ${reason}.`);
  return real;
}

async function requireOthersUnharmed({ repository, folder }: Root, edits: Edit[]): Promise<void> {
  const others = (await discover(repository)).roots.filter((other) => other.folder !== folder);
  const found = await harmTo(others, repository, textsOf(edits), check);
  if (found) refuse(`${pathFrom(process.cwd(), found.folder)} shares the edited files, and would get ${found.harm}.`);
}
