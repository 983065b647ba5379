/** Colours the HCL that is on the screen. */
import { RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { type Nesting, scanLine } from "./tokens.ts";

class Highlighter {
  decorations: DecorationSet;
  /** What is open at the start of each line, as far down as the text has been scanned since it changed. */
  readonly #starts: (Nesting | undefined)[] = [undefined];

  constructor(view: EditorView) {
    this.decorations = this.#colour(view);
  }

  update({ view, changes, startState, docChanged, viewportChanged }: ViewUpdate): void {
    changes.iterChangedRanges((from) => this.#starts.splice(startState.doc.lineAt(from).number));
    if (docChanged || viewportChanged) this.decorations = this.#colour(view);
  }

  #colour({ state: { doc }, viewport, visibleRanges }: EditorView): DecorationSet {
    const marks = new RangeSetBuilder<Decoration>();
    const last = doc.lineAt(viewport.to).number;
    for (let number = Math.min(this.#starts.length, doc.lineAt(viewport.from).number); number <= last; number++) {
      const { text, from: start } = doc.line(number);
      this.#starts[number] = scanLine(text, this.#starts[number - 1], (kind, from, to) => {
        if (visibleRanges.some((range) => range.from <= start + to && start + from <= range.to))
          marks.add(start + from, start + to, Decoration.mark({ class: `hcl-${kind}` }));
      });
    }
    return marks.finish();
  }
}

export const highlighting = ViewPlugin.fromClass(Highlighter, { decorations: ({ decorations }) => decorations });
