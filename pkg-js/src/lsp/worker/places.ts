/** Between the engine's locations and the protocol's. Both count UTF-16 units, the engine from 1. */
import type * as lsp from "vscode-languageserver";
import type { Files, Location, Position } from "../../types.ts";
import type { LiveRoot } from "./live-root.ts";

export const fromProtocol = ({ line, character }: lsp.Position): Position => ({
  line: line + 1,
  column: character + 1,
});

const toProtocol = ({ line, column }: Position): lsp.Position => ({ line: line - 1, character: column - 1 });

export const rangeOf = ({ start, end }: Location): lsp.Range => ({ start: toProtocol(start), end: toProtocol(end) });

/** Nothing, for a file that is not on the disk. */
export function placeOf(live: LiveRoot, location: Location | undefined): lsp.Location | undefined {
  const path = location && live.pathOf(location.file);
  return location && path ? { uri: live.editor.uriOf(path), range: rangeOf(location) } : undefined;
}

/** Gives where a location in earlier texts is now, unless its first line was edited. */
export function follower(
  before: Files,
  now: Readonly<Files>,
): (location: Location | undefined) => Location | undefined {
  const lines = new Map<string, { first: number; last: number; added: number }>();
  const editIn = (file: string) => {
    const [old, text] = [before[file] ?? "", now[file] ?? ""].map((it) => it.split("\n")) as [string[], string[]];
    const shorter = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === text[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    return { first: head + 1, last: old.length - tail, added: text.length - old.length };
  };
  return (location) => {
    if (!location || before[location.file] === now[location.file]) return location;
    const edit = lines.get(location.file) ?? editIn(location.file);
    lines.set(location.file, edit);
    const { file, start, end } = location;
    if (edit.first <= start.line && start.line <= edit.last) return undefined;
    const moved = ({ line, column }: Position) => ({ line: line < edit.first ? line : line + edit.added, column });
    return { file, start: moved(start), end: moved(end).line < moved(start).line ? moved(start) : moved(end) };
  };
}
