/** The CodeMirror editor, kept in step with a session's open file. */
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { effect } from "@preact/signals";
import { hcl } from "codemirror-lang-hcl";
import { useLayoutEffect, useRef } from "preact/hooks";
import { textOf } from "../model/scenario.ts";
import type { Session } from "../model/session.ts";
import { diagnosticsIn, markCauses, markEdits, markReport, markSpotlight, marks, rangeOf } from "./marks.ts";

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.typeName, tags.controlKeyword], class: "hcl-keyword" },
  { tag: tags.labelName, class: "hcl-label" },
  { tag: tags.string, class: "hcl-string" },
  { tag: [tags.number, tags.bool, tags.null], class: "hcl-number" },
  { tag: [tags.function(tags.variableName), tags.special(tags.brace)], class: "hcl-function" },
  { tag: tags.comment, class: "hcl-comment" },
]);

/** The text as CodeMirror holds it, and as the engine counts its columns. */
const normal = (text = "") => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

/** The smallest single change from one text to another, which keeps the cursor and the marks in place. */
function changeBetween(before: string, after: string) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

function mount(parent: HTMLElement, session: Session, editable: boolean): () => void {
  const later = new Compartment();
  let assists: Extension = [];
  const stateFor = (file: string, doc: string) =>
    EditorState.create({
      doc,
      extensions: [
        lineNumbers(),
        marks,
        history(),
        indentOnInput(),
        bracketMatching(),
        /\.(tf|tofu|tfvars|hcl)$/.test(file) ? [hcl(), placeholder("Type here, or drop a folder")] : [],
        syntaxHighlighting(HIGHLIGHTS),
        // Tab is left alone, so that the keyboard can always leave the editor. Mod-Enter applies.
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]),
        EditorState.readOnly.of(!editable),
        EditorView.contentAttributes.of({ "aria-label": `Source of ${file}`, tabindex: "0" }),
        EditorView.updateListener.of(({ transactions, state }) => {
          const typed = transactions.some((it) => it.docChanged && !it.annotation(Transaction.remote));
          if (typed) session.writeFiles({ [file]: state.doc.toString() });
        }),
        later.of(assists),
      ],
    });

  const view = new EditorView({ parent });
  /** Each file keeps its undo history and cursor for as long as its step is on view. */
  const parked = new Map<string, EditorState>();
  let open: { file: string; visit: number } | undefined;
  let revealed = session.revealed.peek();

  function showText(file: string, text: string): void {
    const visit = session.visit.value;
    if (open?.file !== file || open.visit !== visit) {
      if (open?.visit === visit) parked.set(open.file, view.state);
      else parked.clear();
      open = { file, visit };
      view.setState(parked.get(file) ?? stateFor(file, text));
      view.dispatch({ effects: later.reconfigure(assists) });
    }
    const shown = view.state.doc.toString();
    const annotations = [Transaction.remote.of(true), isolateHistory.of("full")];
    if (shown !== text) view.dispatch({ changes: changeBetween(shown, text), annotations });
  }

  function sync(): void {
    const file = session.file.value;
    const text = textOf(session.step.value.files, file);
    showText(file, normal(text));
    const { doc } = view.state;
    const earlier = session.earlierFiles.value;
    const effects = [markEdits(doc, earlier && (textOf(earlier, file) ?? ""))];
    // Positions from a run of other text would be wrong; the marks that are there follow the edits instead.
    const [latest, shown] = [session.latest.value, session.shown.value].map((run) =>
      run && textOf(run.input.files, file) === text ? run.report : undefined,
    );
    const choose = (address: string) => {
      session.selection.value = { address };
    };
    if (shown)
      effects.push(
        ...markReport(doc, file, shown, choose),
        markCauses(doc, file, session.explanation.value?.chain ?? []),
      );

    const target = session.revealed.value;
    const range = target !== revealed && target?.file === file ? rangeOf(doc, target) : undefined;
    revealed = target;
    if (range || !latest) effects.push(markSpotlight(range));
    view.dispatch({ effects }, latest ? setDiagnostics(view.state, diagnosticsIn(doc, file, latest)) : {});
    if (!range) return;
    view.dispatch({
      selection: { anchor: range.from },
      effects: EditorView.scrollIntoView(range.from, { y: "center" }),
    });
    // On a touch screen, focus would raise the keyboard over the source.
    if (matchMedia("(pointer: fine)").matches) view.focus();
  }

  let loading = false;
  const stops = [
    effect(sync),
    effect(() => {
      if (loading || !session.latest.value) return;
      loading = true;
      import("./assists.ts").then((module) => {
        assists = module.assists(session);
        view.dispatch({ effects: later.reconfigure(assists) });
        parent.dataset.assisted = "";
      });
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    view.destroy();
  };
}

export function Editor({ session, editable }: { session: Session; editable: boolean }) {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (parent.current ? mount(parent.current, session, editable) : undefined), [session, editable]);
  return <div class="editor" ref={parent} data-stale={session.stale.value} />;
}
