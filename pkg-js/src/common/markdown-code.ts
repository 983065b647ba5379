/** Any text as Markdown code, where nothing in it can become markup, a link or a mention. */
import { codeAndProse } from "./report.ts";

/** GitHub refuses a comment of more than 65,536 characters. */
export const MOST_COMMENT_CHARACTERS = 60_000;

/** More backticks than the text has in a row, so that it cannot end the code early. */
function ticksFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function code(text: string): string {
  const padding = text.includes("`") ? " " : "";
  return ticksFor(text, 1) + padding + text.replace(/\s/g, " ") + padding + ticksFor(text, 1);
}

export function fenced(text: string, language: string): string {
  return `${ticksFor(text, 3)}${language}\n${text.trimEnd()}\n${ticksFor(text, 3)}`;
}

export const escaped = (text: string): string => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&|~#@!$]/g, "\\$&");

/** A sentence of the engine's, with its addresses as code. */
export const markdownProse = (text: string): string =>
  codeAndProse(text)
    .map((part, index) => (index % 2 ? code(part) : escaped(part)))
    .join("");
