/** Names places in the user's files, and quotes their lines with the secrets blanked. */
import { resolve } from "pathe";
import type { Root } from "../../folder/root.ts";
import { isText } from "../../folder/text.ts";
import { pathFrom } from "../../folder/tree.ts";
import type { Files, Location, Outcome } from "../../types.ts";
import { cyan, dim, type Style } from "../terminal.ts";

const MOST_COLUMNS = 110;
const BLANK = "(hidden)";

export function sourceOf({ folder, files }: Root, { secrets }: Pick<Outcome, "secrets">): Source {
  return new Source(folder, Object.fromEntries(Object.entries(files.used).filter(([, text]) => isText(text))), secrets);
}

export class Source {
  readonly #folder: string;
  readonly #files: Files;
  readonly #secrets: Location[];
  readonly #lines = new Map<string, string[]>();

  constructor(folder: string, files: Files, secrets: Location[]) {
    this.#folder = folder;
    this.#files = files;
    this.#secrets = secrets;
  }

  /** A path that opens from the folder `from`. */
  path(file: string, from = process.cwd()): string {
    return pathFrom(from, resolve(this.#folder, file));
  }

  place(location: Location | undefined): string {
    return location ? cyan(`${this.path(location.file)}:${location.start.line}`) : "";
  }

  /** The place, its first line, and a mark under the part that it covers. */
  quote(location: Location | undefined, paint: Style): string[] {
    if (!location) return [];
    const number = String(location.start.line);
    const margin = " ".repeat(number.length + 2);
    const heading = `${margin} ${dim("┌─")} ${cyan(`${this.path(location.file)}:${number}:${location.start.column}`)}`;
    const parts = this.#split(location);
    if (!parts) return [heading];
    const [before, marked, after] = parts;
    const mark = " ".repeat(columns(before)) + paint("^".repeat(Math.max(1, columns(marked))));
    return [heading, `${dim(`  ${number} │`)} ${before}${marked}${after}`, `${margin} ${dim("│")} ${mark}`];
  }

  /** The line before, inside and after the location, each cut to fit. */
  #split({ file, start, end }: Location): [string, string, string] | undefined {
    const line = this.line(file, start.line);
    if (line === undefined) return undefined;
    const range = (at: Pick<Location, "start" | "end">) => ({
      from: at.start.line < start.line ? 0 : at.start.column - 1,
      to: at.end.line > start.line ? line.length : at.end.column - 1,
    });
    const hidden = this.#secrets
      .filter((secret) => secret.file === file && secret.start.line <= start.line && start.line <= secret.end.line)
      .map(range);
    const piece = (from: number, to: number) => {
      let text = "";
      for (let at = from; at < Math.min(to, line.length); at++) {
        const secret = hidden.find((each) => each.from <= at && at < each.to);
        if (!secret) text += line[at] === "\t" ? "  " : line[at];
        else if (at === secret.from) text += BLANK;
      }
      return text;
    };
    const { from, to } = range({ start, end });
    const before = piece(0, from).replace(/^.+(.{60})$/su, (all, tail) =>
      all.length > MOST_COLUMNS / 1.5 ? `…${tail}` : all,
    );
    const marked = cut(piece(from, to), MOST_COLUMNS - before.length);
    return [
      before,
      marked,
      marked.endsWith("…") ? "" : cut(piece(to, line.length), MOST_COLUMNS - before.length - marked.length),
    ];
  }

  /** As it is written, secrets and all. */
  line(file: string, number: number): string | undefined {
    if (!this.#lines.has(file)) this.#lines.set(file, this.#files[file]?.replace(/^\ufeff/, "").split(/\r?\n/) ?? []);
    return this.#lines.get(file)?.[number - 1];
  }
}

const cut = (text: string, most: number) =>
  text.length > Math.max(most, 1) ? `${text.slice(0, Math.max(most - 1, 0))}…` : text;

/** Combining marks take no column, and East Asian letters and emoji take two. */
function columns(text: string): number {
  const wide = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu);
  return [...text.replace(/\p{M}/gu, "")].length + (wide?.length ?? 0);
}
