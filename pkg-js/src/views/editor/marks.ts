/** What the editor draws over the text: timing badges, gutter symbols, edited lines and the source last jumped to. */

import { type Range, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter, WidgetType } from "@codemirror/view";
import { failed, type Report, SYMBOLS, timingOf } from "../../common/report.ts";
import type { Link } from "../../types.ts";
import { rangeOf } from "./positions.ts";

type Choose = (address: string) => void;

/** What a mark shows. Equal ones are drawn once: CodeMirror keeps a widget's element for as long as `eq` holds. */
interface MarkContent {
  text: string;
  class: string;
  title: string;
  address: string;
}

function draw(content: MarkContent, choose: Choose): HTMLElement {
  const element = Object.assign(document.createElement("span"), { className: content.class, title: content.title });
  element.textContent = content.text;
  element.addEventListener("mousedown", (event) => event.preventDefault());
  element.addEventListener("click", () => choose(content.address));
  return element;
}

const alike = (a: MarkContent, b: MarkContent) => a.text === b.text && a.title === b.title && a.address === b.address;

class Badge extends WidgetType {
  constructor(
    readonly content: MarkContent,
    readonly choose: Choose,
  ) {
    super();
  }
  override eq = (other: Badge) => alike(this.content, other.content);
  toDOM = () => draw(this.content, this.choose);
}

class GutterSign extends GutterMarker {
  constructor(
    readonly content: MarkContent,
    readonly choose: Choose,
  ) {
    super();
  }
  override eq = (other: GutterSign) => alike(this.content, other.content);
  override toDOM = () => draw(this.content, this.choose);
}

/** A set of ranges that follows edits until an effect replaces it. */
function mappedField<T extends Decoration | GutterMarker>() {
  const set = StateEffect.define<RangeSet<T>>();
  const field = StateField.define<RangeSet<T>>({
    create: () => RangeSet.empty,
    update: (ranges, { effects, changes }) => effects.findLast((it) => it.is(set))?.value ?? ranges.map(changes),
  });
  return { set, field };
}

const badges = mappedField<Decoration>();
const signs = mappedField<GutterMarker>();
const edits = mappedField<Decoration>();
const causes = mappedField<Decoration>();
const revealed = mappedField<Decoration>();

export const marks = [
  [badges, edits, causes, revealed].map(({ field }) => [field, EditorView.decorations.from(field)]),
  signs.field,
  gutter({ class: "signs", markers: (view) => view.state.field(signs.field) }),
];

const BADGED = Decoration.line({ class: "badged-line" });

export function markReport(doc: Text, file: string, report: Report, choose: Choose): StateEffect<unknown>[] {
  const [timings, symbols]: [Range<Decoration>[], Range<GutterMarker>[]] = [[], []];
  for (const hint of report.hints) {
    const { kind, location, instance: address, reason = "" } = hint;
    if (location.file !== file || location.start.line > doc.lines || !address) continue;
    const { from, to } = doc.line(location.start.line);
    if (kind === "data") {
      const text = timingOf([hint]);
      const content = { text, address, title: reason, class: `badge ${text.endsWith("apply") ? "apply" : "plan"}` };
      timings.push(BADGED.range(from), Decoration.widget({ widget: new Badge(content, choose), side: 1 }).range(to));
    }
    const symbol = hint.actions[0]?.symbol;
    if (symbol && !failed(report)) {
      const { tone, outcome } = SYMBOLS[symbol];
      const content = { text: symbol, address, title: `${address} is ${outcome}`, class: `sign tone-${tone}` };
      symbols.push(new GutterSign(content, choose).range(from));
    }
  }
  return [badges.set.of(Decoration.set(timings, true)), signs.set.of(RangeSet.of(symbols, true))];
}

const EDITED = Decoration.line({ class: "edited-line" });

/** Marks the lines that the step before lacks. Without a step before, nothing is an edit. */
export function markEdits(doc: Text, earlier: string | undefined): StateEffect<unknown> {
  const spare = new Map<string, number>();
  const plain = (line: string) => line.replace(/\s+/g, "");
  for (const line of earlier?.split("\n").map(plain) ?? []) spare.set(line, (spare.get(line) ?? 0) + 1);
  const edited = [];
  for (let number = 1; earlier !== undefined && number <= doc.lines; number++) {
    const { text, from } = doc.line(number);
    const left = spare.get(plain(text)) ?? 0;
    spare.set(plain(text), left - 1);
    if (left <= 0 && /\w/.test(text)) edited.push(EDITED.range(from));
  }
  return edits.set.of(Decoration.set(edited));
}

const CAUSE = Decoration.mark({ class: "cause" });

/** Underlines the first line of each link of a chain. */
export function markCauses(doc: Text, file: string, chain: Link[]): StateEffect<DecorationSet> {
  const ranges = chain.flatMap(({ location }) => {
    if (location?.file !== file || chain.length < 2) return [];
    const { from, to } = rangeOf(doc, location);
    const end = Math.min(to, doc.lineAt(from).to);
    return from < end ? CAUSE.range(from, end) : [];
  });
  return causes.set.of(Decoration.set(ranges, true));
}

export function markRevealed(range?: { from: number; to: number }): StateEffect<DecorationSet> {
  const mark = Decoration.mark({ class: "revealed" });
  return revealed.set.of(Decoration.set(range && range.from < range.to ? [mark.range(range.from, range.to)] : []));
}
