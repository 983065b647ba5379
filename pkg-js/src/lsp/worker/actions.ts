/** Fixes and silencing, as edits for the editor to make. */
import { diffLines } from "diff";
import { resolve } from "pathe";
import { type CodeAction, CodeActionKind, type Range, type TextEdit, type WorkspaceEdit } from "vscode-languageserver";
import type { FoundRoot } from "../../folder/discovery.ts";
import { harmTo, whyNotEditable } from "../../folder/edited.ts";
import { isText } from "../../folder/text.ts";
import { InputError, pathFrom, unlessRefused } from "../../folder/tree.ts";
import { check, fix, silence } from "../../node.ts";
import type { Files, Finding, FindingLine } from "../../types.ts";
import { COMMANDS, overlaps } from "../shared.ts";
import { diagnosticOf } from "./diagnostics.ts";
import type { LiveRoot } from "./live-root.ts";

/** Each other deployment costs two checks for each fix, which is too long to wait for a menu. */
const MOST_SHARERS = 8;

export async function quickFixes(
  live: LiveRoot,
  uri: string,
  range: Range,
  others: FoundRoot[],
): Promise<CodeAction[]> {
  const actions: CodeAction[] = [];
  for (const finding of (await live.check(true)).findings) {
    const { uri: place, ...diagnostic } = await diagnosticOf(live, finding);
    if (place !== uri || !overlaps(diagnostic.range, range)) continue;
    const offer = async (title: string, making: Promise<WorkspaceEdit>, isPreferred = false) => {
      const edit = await unlessRefused(making);
      if (edit) actions.push({ title, kind: CodeActionKind.QuickFix, diagnostics: [diagnostic], edit, isPreferred });
    };
    let hasUntried = !!finding.untriedFixes;
    for (const [at, { title, files, givesUp }] of finding.fixes.entries()) {
      const sharers = sharersOf(live, files, others);
      const said = givesUp.length > 0 ? `${title} (gives up: ${givesUp.join(" ")})` : title;
      if (sharers.flatMap(({ environments }) => environments).length > MOST_SHARERS) hasUntried = true;
      else await offer(said, harmlessEdit(live, files, others), at === 0 && givesUp.length === 0);
    }
    if (hasUntried && finding.location) {
      const [title, line] = [
        `Look for a safe fix for ${finding.rule}, and make it`,
        { file: finding.location.file, line: finding.location.start.line },
      ];
      const command = { title, command: COMMANDS.fix, arguments: [uri, line] };
      actions.push({ title, kind: CodeActionKind.QuickFix, diagnostics: [diagnostic], command });
    }
    await offer(`Silence ${finding.rule} here`, silencing(live, finding));
  }
  return actions;
}

/** Of one finding, or else of all. */
export async function safeFixes(live: LiveRoot, others: FoundRoot[], finding?: FindingLine): Promise<WorkspaceEdit> {
  const { files, applied } = await live.ask((input) => fix(input, { finding }));
  if (applied.length === 0) throw new InputError("No safe fix was found.");
  return harmlessEdit(live, files, others);
}

async function silencing(live: LiveRoot, { location, rule }: Finding): Promise<WorkspaceEdit> {
  const files = location && (await silence(live.root.files.all, location.file, location.start, rule)).files;
  if (!files || Object.keys(files).length === 0) throw new InputError("No comment can stand here.");
  return editOf(live, files);
}

const pathOf = (live: LiveRoot, file: string) => live.pathOf(file) ?? resolve(live.root.folder, file);

function sharersOf(live: LiveRoot, files: Files, others: FoundRoot[]): FoundRoot[] {
  const edited = Object.keys(files).map((file) => resolve(pathOf(live, file), ".."));
  return others.filter(({ folders }) => folders.some((folder) => edited.includes(folder)));
}

/** The engine proved the fix in this root. It must not harm another that shares the files. */
async function harmlessEdit(live: LiveRoot, files: Files, others: FoundRoot[]): Promise<WorkspaceEdit> {
  const edit = editOf(live, files);
  const texts = new Map(Object.entries(files).map(([file, text]) => [pathOf(live, file), text]));
  // A repository of its own, so that the root neither watches the others nor keeps their texts.
  const { repository, disk } = live.editor.checkout(live.root.repository.top);
  const found = await harmTo(others, repository.withTree(live.editor.withBuffers(disk)), texts, check);
  if (!found) return edit;
  throw new InputError(
    `${pathFrom(repository.top, found.folder)} shares the edited files, and would get ${found.harm}.`,
  );
}

function editOf(live: LiveRoot, files: Files): WorkspaceEdit {
  const documentChanges: WorkspaceEdit["documentChanges"] = [];
  for (const [file, text] of Object.entries(files)) {
    const [path, before] = [pathOf(live, file), live.root.files.all[file]];
    const reason = isText(before ?? "") ? whyNotEditable(live.root, path) : "is not UTF-8 text";
    if (reason) throw new InputError(`${file} ${reason}.`);
    const [uri, version] = [live.editor.uriOf(path), live.editor.state.buffers.get(path)?.version ?? null];
    if (before === undefined) documentChanges.push({ kind: "create", uri });
    documentChanges.push({ textDocument: { uri, version }, edits: editsBetween(before ?? "", text) });
  }
  return { documentChanges };
}

/** Only the lines that differ, so that the cursor and the editor's marks stay where they are. */
function editsBetween(before: string, after: string): TextEdit[] {
  const edits: TextEdit[] = [];
  let position = { line: 0, character: 0 };
  // An editor keeps a byte order mark out of its text.
  for (const { added, removed, value } of diffLines(before.replace(/^\uFEFF/, ""), after.replace(/^\uFEFF/, ""))) {
    const [start, lines] = [position, value.split("\n")];
    if (!added) position = { line: start.line + lines.length - 1, character: lines.at(-1)?.length ?? 0 };
    if (!added && !removed) continue;
    const last = edits.at(-1);
    if (added && last?.range.end === start) last.newText += value;
    else edits.push({ range: { start, end: position }, newText: added ? value : "" });
  }
  return edits;
}
