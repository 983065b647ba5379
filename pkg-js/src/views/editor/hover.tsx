/** Hover: the value under the pointer in each instance, or why it is unknown. */
import { hoverTooltip } from "@codemirror/view";
import { render } from "preact";
import { LOOP_NOTE, replacementText } from "../../common/values.ts";
import { counted } from "../../common/words.ts";
import type { ValueAtResult } from "../../types.ts";
import type { Session } from "../model/session.ts";
import { Prose } from "../parts.tsx";
import { Value } from "../value.tsx";
import { positionOf, rangeOf } from "./positions.ts";

const MOST_INSTANCES = 5;

export function hoverValues(session: Session) {
  return hoverTooltip(async ({ state: { doc } }, position) => {
    await session.settled();
    const run = session.latest.value;
    if (!run || session.imported.value.plan !== undefined) return null;
    const result = await session.engine
      .valueAt(run.input, session.file.value, positionOf(doc, position))
      .catch(() => undefined);
    const location = result?.instances.length ? result.location : result?.argument?.location;
    if (!result || !location) return null;
    const dom = document.createElement("div");
    render(<Values session={session} result={result} />, dom);
    const { from, to } = rangeOf(doc, location);
    return {
      pos: Math.min(from, position),
      end: Math.max(to, position),
      create: () => ({ dom, destroy: () => render(null, dom) }),
    };
  });
}

function Values({ session, result }: { session: Session; result: ValueAtResult }) {
  const { expression = "", instances, instanceCount, inLoop, argument } = result;
  const shown = instances.slice(0, MOST_INSTANCES);
  return (
    <div class="values">
      {inLoop && <p class="hint">{LOOP_NOTE}</p>}
      {shown.map((value) => (
        <Value
          key={value.instance}
          session={session}
          expression={expression}
          instance={value.instance}
          result={value}
        />
      ))}
      {instanceCount > shown.length && (
        <p class="hint">And {counted(instanceCount - shown.length, "more instance")}.</p>
      )}
      {argument && (
        <p class="hint">
          <Prose text={replacementText(argument)} />
        </p>
      )}
    </div>
  );
}
