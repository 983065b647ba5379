/** What is under the pointer: its value in each instance, why it is unknown, and what changing it would do. */
import { basename } from "pathe";
import type { Hover, MarkupKind, Position } from "vscode-languageserver";
import { groupBy } from "../../common/groups.ts";
import { code, fenced, markdownProse } from "../../common/markdown-code.ts";
import { LOOP_NOTE, replacementText, STAND_IN_NOTE } from "../../common/values.ts";
import { counted, some } from "../../common/words.ts";
import { valueAt, why } from "../../node.ts";
import type { InstanceValue, Link, Location } from "../../types.ts";
import { labelOf } from "./inlay-hints.ts";
import type { LiveRoot } from "./live-root.ts";
import { fromProtocol, placeOf, rangeOf } from "./places.ts";

const MOST_VALUES = 8;
const MOST_LINES = 40;
const MOST_CHARACTERS = 4000;

interface Style {
  prose(text: string): string;
  block(text: string): string;
  link(text: string, uri: string): string;
}

const STYLES: Record<MarkupKind, Style> = {
  markdown: {
    prose: markdownProse,
    block: (text) => fenced(text, "terraform"),
    link: (text, uri) => `[${code(text)}](<${uri}>)`,
  },
  plaintext: { prose: (text) => text, block: (text) => text, link: (text) => text },
};

export async function hover(live: LiveRoot, path: string, position: Position, kind: MarkupKind): Promise<Hover | null> {
  const { hints, broken } = await live.hints();
  const [file] = live.filesAt(path);
  if (file === undefined) return null;
  const [at, style] = [fromProtocol(position), STYLES[kind]];
  const chainText = (chain: Link[]) => chain.map((link, at) => `${at + 1}. ${linkText(live, link, style)}`).join("\n");
  const isHere = (it: Location) =>
    it.file === file && it.start.line === at.line && it.start.column <= at.column && at.column <= it.end.column;

  const parts: string[] = [];
  const hint = hints.find(({ location, planned }) => planned && isHere(location));
  if (hint) {
    parts.push(style.prose(`${code(hint.name)}: ${labelOf(hint)}. Planned ${live.base.words}.`));
    const { instance } = hint;
    if (instance && !broken)
      parts.push(chainText((await live.ask((input) => why(input, instance))).explanations[0]?.chain ?? []));
  }

  const { instances, instanceCount, inLoop, argument, location } = await live.ask((input) => valueAt(input, file, at));
  if (argument) parts.push(style.prose(replacementText(argument)));
  if (inLoop && instances.length > 0) parts.push(LOOP_NOTE);
  const groups = groupBy(
    instances.filter(({ text }) => text !== undefined),
    ({ text, standIn }) => `${standIn} ${text}`,
  ).slice(0, MOST_VALUES);
  for (const group of groups) {
    const [{ text = "", standIn, chain }] = group;
    parts.push(style.prose(headingOf(group)), style.block(clipped(text)), standIn ? STAND_IN_NOTE : "");
    // On a header, the reason for the change says more than that for its unknown id.
    if (!hint) parts.push(chainText(chain));
  }
  const more = instanceCount - groups.flat().length;
  if (more > 0 && groups.length > 0) parts.push(`And ${counted(more, "more instance")}.`);

  const [value, subject] = [parts.filter(Boolean).join("\n\n"), location ?? argument?.location];
  return value ? { contents: { kind, value }, range: subject && rangeOf(subject) } : null;
}

function headingOf(group: [InstanceValue, ...InstanceValue[]]): string {
  const [{ unknown, standIn, sensitive }] = group;
  const names = group.flatMap(({ instance }) => (instance ? code(instance) : []));
  const tags = [unknown && "unknown until apply", standIn && "stand-in", sensitive && "sensitive"].filter(Boolean);
  const where = names.length > 0 ? `In ${some(names, 4)}` : "Planned value";
  return `${where}${tags.length > 0 ? ` (${tags.join(", ")})` : ""}:`;
}

function linkText(live: LiveRoot, { message, location }: Link, style: Style): string {
  const place = placeOf(live, location);
  if (!location || !place) return style.prose(message);
  const { line } = location.start;
  return `${style.prose(message)} ${style.link(`${basename(location.file)}:${line}`, `${place.uri}#L${line}`)}`;
}

function clipped(text: string): string {
  const start = text.slice(0, MOST_CHARACTERS).split("\n", MOST_LINES).join("\n");
  return start === text ? text : `${start}\n…`;
}
