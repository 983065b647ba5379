// Times the refusal of each input that is past a limit, and prints JSON. Its memory is that of the hungriest.
import type { ExplainInput, Input } from "knownafter";
import { knownafter, least } from "./measure.ts";

type Cases<Given> = Record<string, [limit: string, make: () => Given, onlyVerb?: "apply"]>;

// By its URL, since tests have no types.
const { TOO_LARGE, TOO_LARGE_PLANS }: { TOO_LARGE: Cases<Input>; TOO_LARGE_PLANS: Cases<ExplainInput> } = await import(
  new URL("../../tests/robustness/too-large.mjs", import.meta.url).href
);

const times: [string, number][] = [];
for (const [name, [, make, onlyVerb]] of Object.entries(TOO_LARGE)) {
  times.push([name, await least(1, make, knownafter[onlyVerb ?? "plan"])]);
}
for (const [name, [, make]] of Object.entries(TOO_LARGE_PLANS)) {
  times.push([name, await least(1, make, knownafter.explain)]);
}
console.log(JSON.stringify({ times, megabytes: process.resourceUsage().maxRSS / 1024 }));
