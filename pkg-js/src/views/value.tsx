/** The value of an expression, saying whether it is known, unknown or made up. */
import { STAND_IN_NOTE } from "../common/values.ts";
import type { InstanceValue } from "../types.ts";
import { Chain } from "./causes.tsx";
import type { Session } from "./model/session.ts";
import { Coloured } from "./parts.tsx";

const MOST_CHARACTERS = 20_000;

interface Props {
  session: Session;
  expression: string;
  /** The instance in which it has this value, unless that is the root module. */
  instance?: string;
  result: Omit<InstanceValue, "instance">;
}

export function Value({ session, expression, instance, result }: Props) {
  const text = result.text ?? "";
  const shown = text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
  return (
    <div class="value">
      <p>
        {!result.sensitive && <code>{expression}</code>}
        {instance && <span class="hint">in {instance}</span>}
        {result.unknown && <span class="tag unknown">unknown until apply</span>}
        {result.standIn && <span class="tag stand-in">stand-in</span>}
        {result.sensitive && <span class="tag">sensitive</span>}
      </p>
      <pre class={result.standIn ? "made-up" : undefined}>
        <Coloured text={shown} />
      </pre>
      {result.standIn && <p class="hint">{STAND_IN_NOTE}</p>}
      <Chain session={session} chain={result.chain} complete={true} />
    </div>
  );
}
