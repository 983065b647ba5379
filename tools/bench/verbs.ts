// Times every verb on one shape at one size, and prints JSON. A process of its own, so that its memory is its own.
import type { Input, Outcome } from "knownafter";
import { knownafter, least, retyped, succeeded } from "./measure.ts";
import { EDIT, LAST, SHAPES } from "./shapes.ts";

/** The engine refuses a larger one, and `expressions` gives one at 100,000 instances. */
const LARGEST_PLAN = 256 * 2 ** 20;

const [name = "", size = ""] = process.argv.slice(2);

async function timeVerbs(instances: number, runs: number): Promise<Record<string, number>> {
  const files = SHAPES[name]?.files(instances) ?? {};
  const deployed = { files: { ...files, ...EDIT }, state: succeeded(await knownafter.apply({ files })).state };
  const realPlan = JSON.stringify(succeeded(await knownafter.plan(deployed)).json);
  const verbs: Record<string, [Input, (input: Input) => Promise<Outcome>]> = {
    plan: [{ files }, knownafter.plan],
    replan: [deployed, knownafter.plan],
    apply: [{ files }, knownafter.apply],
    why: [deployed, (input) => knownafter.why(input, LAST)],
    explain: [deployed, (input) => knownafter.explain({ plan: realPlan, files: input.files })],
    check: [{ files }, knownafter.check],
    fix: [{ files }, knownafter.fix],
    compare: [
      deployed,
      async (input) => (await knownafter.compare(input, { versions: ["1.5", "1.15"] })).releases[0] as Outcome,
    ],
  };
  const times: Record<string, number> = {};
  for (const [verb, [input, call]] of Object.entries(verbs)) {
    if (verb === "explain" && realPlan.length > LARGEST_PLAN) continue;
    const fresh = () => ({ ...input, files: retyped(input.files) });
    times[verb] = await least(runs, fresh, async (edited) => succeeded(await call(edited)));
  }
  return { ...times, "plan MB": realPlan.length / 1e6 };
}

// The first run of a verb also pays for growing the memory, and at a small size for compiling.
const times = await timeVerbs(Number(size), Math.max(3, Math.round(30_000 / Number(size))));
console.log(JSON.stringify({ ...times, "peak MB": process.resourceUsage().maxRSS / 1024 }));
