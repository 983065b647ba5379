/** An engine on a worker thread. All of them share the compiled code of this thread's engine. */
import { Worker } from "node:worker_threads";
import type { Engine } from "./engine.ts";
import { engine } from "./node-engine.ts";
import { Thread } from "./thread.ts";

export type Call = [verb: string, args: object];

export async function engineThread(): Promise<Engine & { stop(): void }> {
  const thread = new Thread<Call>((options) => new Worker(new URL("engine-worker.js", import.meta.url), options), {
    module: await engine.compiled(),
  });
  return {
    call: (verb, args) => thread.ask([verb, args]),
    callAgain: (verb, args) => thread.askNow([verb, args]),
    stop: () => thread.stop(),
  };
}
