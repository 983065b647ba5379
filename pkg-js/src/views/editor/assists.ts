/** What the editor needs only once it is worked in: keys, undo, indentation, completion, hover, search and squiggles. */
import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { EditorState, Extension, TransactionSpec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { hcl } from "codemirror-lang-hcl";
import type { Report } from "../../common/report.ts";
import type { Session } from "../model/session.ts";
import { hoverValues } from "./hover.ts";
import { rangeOf } from "./marks.ts";
import { suggest } from "./suggest.ts";

/** Marks a change that is undone by itself, and not with the typing around it. */
export const apart = isolateHistory.of("full");

export function extensionsFor(session: Session, isHcl: boolean): Extension {
  return [
    history(),
    indentOnInput(),
    bracketMatching(),
    isHcl ? hcl() : [],
    hoverValues(session),
    closeBrackets(),
    autocompletion({
      override: [(context) => suggest(session, context).catch(() => null)],
      icons: false,
      activateOnCompletion: ({ detail }) => detail === "provider",
    }),
    // Tab only accepts a completion, so that the keyboard can always leave the editor. Mod-Enter applies.
    keymap.of([
      ...closeBracketsKeymap,
      ...searchKeymap,
      { key: "Tab", run: acceptCompletion },
      ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
      ...historyKeymap,
    ]),
  ];
}

export function markDiagnostics(state: EditorState, file: string, report: Report): TransactionSpec {
  const diagnostics = report.diagnostics.flatMap(({ severity, summary, detail, location }) =>
    location?.file === file ? [{ ...rangeOf(state.doc, location), severity, message: `${summary}. ${detail}` }] : [],
  );
  return setDiagnostics(state, diagnostics);
}
