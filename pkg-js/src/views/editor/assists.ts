/** What the editor gains after the first plan, because that does not need it: completion, hover and search. */
import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { searchKeymap } from "@codemirror/search";
import { type Extension, Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import type { Session } from "../model/session.ts";
import { hoverValues } from "./hover.ts";
import { suggest } from "./suggest.ts";

export function assists(session: Session): Extension {
  return [
    hoverValues(session),
    closeBrackets(),
    autocompletion({
      override: [(context) => suggest(session, context).catch(() => null)],
      icons: false,
      activateOnCompletion: ({ detail }) => detail === "provider",
    }),
    Prec.high(keymap.of([...closeBracketsKeymap, ...searchKeymap, { key: "Tab", run: acceptCompletion }])),
  ];
}
