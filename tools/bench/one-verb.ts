// Times one verb on one shape at growing sizes, in one long-lived process, and prints JSON.
// The process serves no other verb, since the engine's memory never shrinks.
import { least, retyped, succeeded } from "./measure.ts";
import { GROWING } from "./shapes.ts";
import { VERBS } from "./verbs.ts";

const [verb = "", shape = "", ...sizes] = process.argv.slice(2);
const peakMegabytes = () => process.resourceUsage().maxRSS / 1024;
const [idle, costs] = [peakMegabytes(), [] as object[]];
for (const size of sizes.map(Number)) {
  const prepared = await VERBS[verb]?.({ files: GROWING[shape]?.files(size) ?? {} });
  if (!prepared) break;
  const [input, call] = prepared;
  const fresh = () => retyped(input);
  // The first runs also pay for growing the memory, and at a small size for compiling.
  const runs = Math.max(2, Math.round(10_000 / size));
  const time = await least(runs, fresh, async (edited) => succeeded(await call(edited)));
  costs.push({ time, megabytes: peakMegabytes() - idle });
}
console.log(JSON.stringify(costs));
