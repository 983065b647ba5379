/** The other thread of engine-thread.ts. */
import { workerData } from "node:worker_threads";
import { WasmEngine } from "./engine.ts";
import type { Call } from "./engine-thread.ts";
import { packageAssets } from "./node-engine.ts";
import { serve } from "./thread.ts";

const engine = new WasmEngine({ ...packageAssets, compile: async () => workerData.module });

serve<Call>(([verb, args]) => engine.call(verb, args));
