/** The public API, answered by a worker that can be stopped and is then started afresh. */
import type { InternalApi } from "../../library/api.ts";
import type { Api, Input, PlanResult } from "../../types.ts";

export type Verb = keyof Api | keyof InternalApi;

export interface Request {
  verb: Verb;
  args: unknown[];
}

export type Reply = { result: unknown } | { error: string };

export interface Engine extends Omit<Api, "plan">, InternalApi {
  plan(input: Input): Promise<Omit<PlanResult, "json">>;
  /** Ends the call that is running, which rejects. Those behind it go on. */
  stop(): void;
}

export const NOT_DOWNLOADED = "The planner could not be downloaded. Check the connection, and try again.";
const TIME_LIMIT_SECONDS = 20;

export function connect(startWorker: () => Worker): Engine {
  let ready: Promise<Worker> | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let abandon: ((reason: string) => void) | undefined;

  const exchange = (worker: Worker, request: Request) =>
    new Promise((resolve, reject) => {
      abandon = (reason) => {
        worker.terminate();
        ready = undefined;
        reject(new Error(reason));
      };
      worker.onerror = () => abandon?.(NOT_DOWNLOADED);
      worker.onmessage = ({ data }: MessageEvent<Reply>) =>
        "error" in data ? reject(new Error(data.error)) : resolve(data.result);
      worker.postMessage(request);
    }).finally(() => {
      abandon = undefined;
    });

  // The first answer waits for the download, which must not count against the time limit.
  async function start(): Promise<Worker> {
    const worker = startWorker();
    await exchange(worker, { verb: "about", args: [] }).catch((error) => {
      worker.terminate();
      ready = undefined;
      throw error;
    });
    return worker;
  }

  async function perform(request: Request): Promise<unknown> {
    ready ??= start();
    const worker = await ready;
    const tooLong = () => abandon?.(`The engine was stopped after ${TIME_LIMIT_SECONDS} seconds.`);
    const timer = setTimeout(tooLong, TIME_LIMIT_SECONDS * 1000);
    return exchange(worker, request).finally(() => clearTimeout(timer));
  }

  const remote =
    (verb: Verb) =>
    <Result>(...args: unknown[]) => {
      const result = queue.then(() => perform({ verb, args }));
      queue = result.catch(() => {});
      return result as Promise<Result>;
    };

  return {
    plan: remote("plan"),
    planJson: remote("planJson"),
    apply: remote("apply"),
    deploy: remote("deploy"),
    why: remote("why"),
    evaluate: remote("evaluate"),
    explain: remote("explain"),
    check: remote("check"),
    fix: remote("fix"),
    compare: remote("compare"),
    schema: remote("schema"),
    types: remote("types"),
    variables: remote("variables"),
    setVariable: remote("setVariable"),
    symbols: remote("symbols"),
    complete: remote("complete"),
    valueAt: remote("valueAt"),
    hints: remote("hints"),
    silence: remote("silence"),
    redact: remote("redact"),
    renderUnit: remote("renderUnit"),
    unitOutputs: remote("unitOutputs"),
    about: remote("about"),
    load: remote("load"),
    outline: remote("outline"),
    settings: remote("settings"),
    edits: remote("edits"),
    objects: remote("objects"),
    stop: () => abandon?.("The engine was stopped."),
  };
}
