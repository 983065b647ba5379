/** markdown-it cannot await, so examples are built on another thread while this one sleeps. */
import { Worker } from "node:worker_threads";
import { Thread } from "../library/thread.ts";
import type { Built } from "../markdown/example.ts";
import type { Options } from "../markdown/options.ts";
import type { Fence } from "../markdown/page.ts";

export interface Request {
  examples: Fence[][];
  options: Options;
}

const thread = new Thread<Request>((options) => new Worker(new URL("markdown-it-worker.js", import.meta.url), options));

export const buildNow = (request: Request): Built =>
  request.examples.length === 0 ? { markup: [], problems: [] } : thread.askNow(request);
