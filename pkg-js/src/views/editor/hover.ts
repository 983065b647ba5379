/** Hover: the value under the pointer, or why it is unknown. */

import { syntaxTree } from "@codemirror/language";
import { hoverTooltip } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { h, render } from "preact";
import { failed } from "../../common/report.ts";
import type { Session } from "../model/session.ts";
import { Value } from "../value.tsx";
import { headersAround, referenceTo } from "./outline.ts";

interface Subject {
  expression: string;
  from: number;
  to: number;
}

/** How many steps it takes to name a whole object, by the first. A resource takes two. */
const LEAST_STEPS: Record<string, number> = { data: 3, ephemeral: 3 };

/** What may be meant by pointing at a node, the nearest first. */
function subjectsAt(node: SyntaxNode, text: string): Subject[] {
  const subjects: Subject[] = [];
  const add = (from: number, to: number, expression = text.slice(from, to)) => subjects.push({ from, to, expression });
  const [outer = [], ...nested] = headersAround(node, text);
  const block = referenceTo(outer);
  for (let at: SyntaxNode | null = node; at && at.name !== "Body"; at = at.parent) {
    const first = at.firstChild;
    if (at.name === "FunctionCall") add(at.from, at.to);
    if (at.name === "Expression" && first?.name === "VariableExpr") {
      let step = first;
      const least = LEAST_STEPS[text.slice(first.from, first.to)] ?? 2;
      for (let taken = 1; step.nextSibling && (taken < least || step.to < node.to); taken++) step = step.nextSibling;
      add(at.from, step.to);
    }
    if (at.name === "Attribute" && first) {
      const name = text.slice(first.from, first.to);
      const value = at.getChild("Expression");
      if (name === "depends_on") break;
      if (outer[0] === "locals") add(first.from, first.to, `local.${name}`);
      else if (outer[0] === "variable" && block) add(first.from, first.to, block);
      else if (block && nested.length === 0 && outer[0] !== "module") add(first.from, first.to, `${block}.${name}`);
      if (value && node.from < value.from) add(first.from, first.to, text.slice(value.from, value.to));
    }
    if (at.name === "BlockLabel" && block && nested.length === 0) add(at.from, at.to, block);
  }
  return subjects.slice(0, 3);
}

export function hoverValues(session: Session) {
  return hoverTooltip(async (view, position, side) => {
    const run = session.shown.value;
    if (!run || session.stale.value || session.imported.value.plan !== undefined) return null;
    const node = syntaxTree(view.state).resolveInner(position, side);
    const file = session.file.value;
    for (const { expression, from, to } of subjectsAt(node, view.state.doc.toString())) {
      const module = file.includes("/") ? file : undefined;
      const result = await session.engine.evaluate(run.input, expression, module).catch(() => undefined);
      if (!result || (result.text === undefined && failed(result))) continue;
      const dom = document.createElement("div");
      render(h(Value, { session, expression, result }), dom);
      const create = () => ({ dom, destroy: () => render(null, dom) });
      return { pos: Math.min(from, node.from), end: Math.max(to, node.to), create };
    }
    return null;
  });
}
