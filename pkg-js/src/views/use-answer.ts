/** Asks the engine something on behalf of a component. */
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../common/words.ts";

export interface Answer<T> {
  /** While `pending`, the answer to the question before. */
  answer?: T;
  failure?: string;
  pending: boolean;
}

/** Asks again when `inputs` change and have then been still for `delayMs`. A late reply is dropped. */
export function useAnswer<T>(ask: () => Promise<T> | undefined, inputs: unknown[], delayMs = 0): Answer<T> {
  const [last, setLast] = useState<{ inputs: unknown[]; answer?: T; failure?: string }>();
  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(async () => {
      const outcome = await Promise.resolve(ask()).then(
        (answer) => ({ answer }),
        (error) => ({ failure: messageOf(error) }),
      );
      if (wanted) setLast({ inputs, ...outcome });
    }, delayMs);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, inputs);
  return { ...last, pending: !last || inputs.some((input, index) => input !== last.inputs[index]) };
}
