// What each verb is given and how it is called, on a shape of any size.
import type { Input, Outcome } from "knownafter";
import { knownafter, succeeded } from "./measure.ts";
import { EDIT, LAST } from "./shapes.ts";

/** The engine refuses a larger one, and `expressions` gives one at 100,000 instances. */
const LARGEST_PLAN = 256 * 2 ** 20;

type Prepared = [input: Input, call: (input: Input) => Promise<Outcome>];

async function deployed(input: Input): Promise<Input> {
  return { files: { ...input.files, ...EDIT }, state: succeeded(await knownafter.apply(input)).state };
}

export const VERBS: Record<string, (input: Input) => Promise<Prepared | undefined>> = {
  plan: async (input) => [input, knownafter.plan],
  replan: async (input) => [await deployed(input), knownafter.plan],
  apply: async (input) => [input, knownafter.apply],
  why: async (input) => [await deployed(input), (edited) => knownafter.why(edited, LAST)],
  explain: async (input) => {
    const changed = await deployed(input);
    const plan = JSON.stringify(succeeded(await knownafter.plan(changed)).json);
    return plan.length > LARGEST_PLAN ? undefined : [changed, ({ files }) => knownafter.explain({ plan, files })];
  },
  hints: async (input) => [await deployed(input), knownafter.hints],
  check: async (input) => [input, knownafter.check],
  fix: async (input) => [input, knownafter.fix],
  compare: async (input) => [
    await deployed(input),
    async (edited) => (await knownafter.compare(edited, { versions: ["1.5", "1.15"] })).releases[0] as Outcome,
  ],
};
