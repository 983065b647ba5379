// Times one verb on one shape at one size, and prints JSON. A process of its own, so that its memory is its own.
import { least, retyped, succeeded } from "./measure.ts";
import { SHAPES } from "./shapes.ts";
import { VERBS } from "./verbs.ts";

const [verb = "", shape = "", size = ""] = process.argv.slice(2);
const prepared = await VERBS[verb]?.({ files: SHAPES[shape]?.files(Number(size)) ?? {} });
if (prepared) {
  const [input, call] = prepared;
  const fresh = () => retyped(input);
  // The first runs also pay for growing the memory, and at a small size for compiling.
  const runs = Math.max(3, Math.round(30_000 / Number(size)));
  const time = await least(runs, fresh, async (edited) => succeeded(await call(edited)));
  console.log(JSON.stringify({ time, megabytes: process.resourceUsage().maxRSS / 1024 }));
} else {
  console.log("null");
}
