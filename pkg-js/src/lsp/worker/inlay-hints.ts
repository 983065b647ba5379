/** The engine's hints, as words at the end of each block's first line. */
import type { InlayHint, Range } from "vscode-languageserver";
import { SYMBOLS, timingOf } from "../../common/report.ts";
import { counted } from "../../common/words.ts";
import type { ActionCount, Hint } from "../../types.ts";
import { overlaps } from "../shared.ts";
import type { LiveRoot } from "./live-root.ts";
import { follower, rangeOf } from "./places.ts";

export async function inlayHints(live: LiveRoot, path: string, range: Range): Promise<InlayHint[]> {
  const { hints, broken, texts } = await live.hints();
  const files = live.filesAt(path);
  const isHere = ({ planned, location }: Hint) => planned && files.includes(location.file);
  const fresh = hints.filter(isHere);

  // What needs a broken block cannot be planned, so it keeps its last hint.
  const earlier = broken ? live.lastWhole.hints : undefined;
  const [follow, names] = [follower(earlier?.texts ?? {}, texts), new Set(fresh.map(({ name }) => name))];
  const declared = new Map(hints.filter((it) => files.includes(it.location.file)).map((it) => [it.name, it.location]));
  const kept = (earlier?.hints ?? []).flatMap((hint) => {
    const location = isHere(hint) && !names.has(hint.name) && (declared.get(hint.name) ?? follow(hint.location));
    return location ? [{ ...hint, location, planned: false }] : [];
  });

  const lines = (texts[files[0] ?? ""] ?? "").replace(/^\uFEFF/, "").split(/\r?\n/);
  const shown = [...fresh, ...kept].filter(({ location }) => overlaps(rangeOf(location), range));
  return shown
    .sort((a, b) => a.location.start.line - b.location.start.line)
    .map((hint) => {
      const { line } = rangeOf(hint.location).start;
      return {
        position: { line, character: lines[line]?.length ?? 0 },
        label: labelOf(hint, live.base.isLost),
        tooltip: tooltipOf(hint, live.base.words),
        paddingLeft: true,
      };
    });
}

export function labelOf(hint: Hint, isBaseLost = false): string {
  const { instanceCount } = hint;
  const count = instanceCount === 0 ? "no instances" : instanceCount && counted(instanceCount, "instance");
  const outcome = outcomeOf(hint);
  const doubts = [
    hint.mayBeReplaced && "may be replaced",
    hint.assumed && "rests on a stand-in",
    hint.unseen && !hint.notInstalled && "not all is known",
    isBaseLost && outcome && "from nothing",
    !hint.planned && "stale",
  ].filter(Boolean);
  return [count, outcome].filter(Boolean).join(": ") + (doubts.length > 0 ? ` (${doubts.join(", ")})` : "");
}

function outcomeOf(hint: Hint): string {
  const { kind, actions, instanceCount } = hint;
  if (hint.notInstalled) return hint.unseen ? "not installed, so the effect is not known" : "not installed";
  if (instanceCount === 0 && actions.length === 0) return "";
  if (kind === "data") return timingOf([hint]).replace(/^(?!not)/, "read at ");
  const isOne = kind === "resource" && (instanceCount ?? 1) === 1 && actions.length === 1 && actions[0]?.count === 1;
  const words = ({ symbol, count }: ActionCount) => {
    const { tone, action } = SYMBOLS[symbol];
    const verb = { replace: tone, update: tone, read: "read at apply" }[tone] ?? action;
    return isOne ? `${symbol} ${verb}` : `${symbol} ${count} to ${verb}`;
  };
  return actions.map(words).join(", ") || (hint.unseen ? "no change seen" : "no change");
}

function tooltipOf({ planned, reason }: Hint, base: string): string {
  if (!planned) return "This is from before the error in this block, or in one that it needs.";
  return [reason, `Planned ${base}.`].filter(Boolean).join(" ");
}
