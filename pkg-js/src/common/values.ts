/** What the playground and the language server say of a value under the pointer. */
import type { ArgumentFacts, Replacement } from "../types.ts";

export const STAND_IN_NOTE = "Terraform would know this during plan. knownafter cannot, so it made one up.";
export const LOOP_NOTE = "One value for each element of the loop.";

const OUTCOMES: Record<Replacement, string> = {
  always: "forces replacement",
  never: "does not force replacement",
  conditional: "forces replacement for some values",
  undecided: "may force replacement: that is not known for this type",
};

/** Backticks mark code. */
export function replacementText({ name, forcesReplacement, isBlock, ignored }: ArgumentFacts): string {
  const change = isBlock ? `Adding or removing a \`${name}\` block` : `Changing \`${name}\``;
  return ignored
    ? `${change} does nothing, because of \`ignore_changes\`.`
    : `${change} ${OUTCOMES[forcesReplacement]}.`;
}
