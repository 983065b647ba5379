// Every verb's answer to one input. As a worker, it answers the inputs that it is given on a fresh engine, last first.
import { isMainThread, parentPort, workerData } from "node:worker_threads";
import { apply, check, compare, evaluate, fix, plan, why } from "knownafter";

export async function answers(input) {
  const planned = { ...(await plan(input)) };
  const address = planned.changes[0]?.address ?? "a.b";
  return {
    plan: planned,
    apply: await apply(input),
    why: await why(input, address),
    evaluate: await evaluate(input, address),
    check: await check(input),
    fix: await fix(input),
    compare: await compare(input, { versions: ["0.13", "1.15"] }),
  };
}

if (!isMainThread) {
  const all = [];
  for (const input of workerData.toReversed()) all.unshift(JSON.stringify(await answers(input)));
  parentPort.postMessage(all);
}
