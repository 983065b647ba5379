/** The CodeMirror editor, kept in step with a session's open file. */
import { Compartment, EditorState, Prec, Transaction } from "@codemirror/state";
import { EditorView, lineNumbers, placeholder } from "@codemirror/view";
import { effect, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { textOf } from "../model/scenario.ts";
import type { Session } from "../model/session.ts";
import { highlighting } from "./highlight.ts";
import { markCauses, markEdits, markReport, markSpotlight, marks, rangeOf } from "./marks.ts";

/** Half of CodeMirror draws nothing by itself, so it is downloaded after the first plan, or at the first focus. */
const assists = signal<typeof import("./assists.ts") | undefined>(undefined);

async function loadAssists(): Promise<void> {
  // Text can be typed without them, and the next plan tries again.
  if (!assists.peek()) assists.value = await import("./assists.ts").catch(() => undefined);
}

const isHcl = (file: string) => /\.(tf|tofu|tfvars|hcl)$/.test(file);

/** Marks a change that came from the session, and so is not written back to it. */
const FROM_SESSION = Transaction.remote.of(true);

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

function insert(view: EditorView, text: string): boolean {
  if (!view.state.readOnly)
    view.dispatch(view.state.replaceSelection(text), { scrollIntoView: true, userEvent: "input" });
  return true;
}

/**
 * When the browser itself breaks the last line of a long file, as for dictation, CodeMirror loses a line break where
 * the drawn lines start. So the browser is never left to. The assists' keys come first, once they are there.
 */
const lineBreaks = Prec.lowest(
  EditorView.domEventHandlers({
    keydown: ({ key, ctrlKey, metaKey }, view) => key === "Enter" && !ctrlKey && !metaKey && insert(view, "\n"),
    beforeinput: ({ inputType, data }, view) =>
      inputType === "insertText" && !!data?.includes("\n") && insert(view, data),
  }),
);

function mount(parent: HTMLElement, session: Session, editable: boolean): () => void {
  const assisted = new Compartment();
  const stateFor = (file: string, doc: string) =>
    EditorState.create({
      doc,
      extensions: [
        lineNumbers(),
        marks,
        lineBreaks,
        isHcl(file) ? [highlighting, placeholder("Type here, or drop a folder")] : [],
        EditorState.readOnly.of(!editable),
        EditorView.contentAttributes.of({ "aria-label": `Source of ${file}`, tabindex: "0" }),
        EditorView.domEventObservers({ focus: () => void loadAssists() }),
        EditorView.updateListener.of(({ transactions, state }) => {
          const typed = transactions.some((it) => it.docChanged && !it.annotation(Transaction.remote));
          if (typed) session.writeFiles({ [file]: state.doc.toString() });
        }),
        assisted.of([]),
      ],
    });

  const view = new EditorView({ parent });
  /** Each file keeps its undo history and cursor for as long as its step is on view. */
  const parked = new Map<string, EditorState>();
  /** The first text of each file that has no assists yet. */
  const unassisted = new Map<string, string>();
  let open: { file: string; visit: number } | undefined;
  let revealed = session.revealed.peek();

  function showFile(file: string, text: string): void {
    const visit = session.visit.value;
    if (open?.file === file && open.visit === visit) return;
    if (open?.visit === visit) parked.set(open.file, view.state);
    else parked.clear();
    open = { file, visit };
    if (!parked.has(file)) unassisted.set(file, text);
    view.setState(parked.get(file) ?? stateFor(file, text));
  }

  /** The undo history starts with the assists, so what was typed before them is taken back and made again. */
  function addAssists(file: string): void {
    const first = unassisted.get(file);
    if (!assists.value || first === undefined) return;
    unassisted.delete(file);
    const { doc, selection } = view.state;
    const effects = assisted.reconfigure(assists.value.extensionsFor(session, isHcl(file)));
    const annotations = FROM_SESSION;
    const back = view.state.update({ changes: changeBetween(doc.toString(), first), annotations });
    const added = back.state.update({ effects });
    view.dispatch([back, added, added.state.update({ changes: back.changes.invert(doc), selection, annotations })]);
    parent.dataset.assisted = "";
  }

  function showText(text: string): void {
    const shown = view.state.doc.toString();
    const annotations = assists.value ? [FROM_SESSION, assists.value.apart] : FROM_SESSION;
    if (shown !== text) view.dispatch({ changes: changeBetween(shown, text), annotations });
  }

  function sync(): void {
    const file = session.file.value;
    const text = textOf(session.step.value.files, file);
    showFile(file, normal(text));
    addAssists(file);
    showText(normal(text));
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
    view.dispatch({ effects }, (latest && assists.value?.markDiagnostics(view.state, file, latest)) ?? {});
    if (!range) return;
    view.dispatch({
      selection: { anchor: range.from },
      effects: EditorView.scrollIntoView(range.from, { y: "center" }),
    });
    // On a touch screen, focus would raise the keyboard over the source.
    if (matchMedia("(pointer: fine)").matches) view.focus();
  }

  const stops = [
    effect(sync),
    effect(() => {
      if (session.latest.value) loadAssists();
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
