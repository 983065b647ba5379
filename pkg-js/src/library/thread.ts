/** A worker thread that answers requests in order, and can be waited for by code that cannot await. */
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  type Worker,
  type WorkerOptions,
  workerData,
} from "node:worker_threads";

/** A thread that has died would otherwise be waited for for ever. */
const TIME_LIMIT_SECONDS = 120;

type Reply = { result: unknown } | { error: unknown };

interface Connection {
  port: MessagePort;
  /** How many replies have been sent. */
  replies: Int32Array;
}

export class Thread<Request> {
  readonly #start: (options: WorkerOptions) => Worker;
  readonly #data: object;
  readonly #waiting: ((reply: Reply) => void)[] = [];
  #running: (Connection & { worker: Worker }) | undefined;

  /** The worker starts at the first request, and again after it has failed. It finds `data` in its `workerData`. */
  constructor(start: (options: WorkerOptions) => Worker, data: object = {}) {
    this.#start = start;
    this.#data = data;
  }

  async ask<Result>(request: Request): Promise<Result> {
    return resultOf(await new Promise<Reply>((receive) => this.#send(request, receive)));
  }

  /** Blocks this thread until the answer comes. */
  askNow<Result>(request: Request): Result {
    const received: Reply[] = [];
    const { port, replies } = this.#send(request, (reply) => received.push(reply));
    while (!received[0]) {
      const sent = Atomics.load(replies, 0);
      const next = receiveMessageOnPort(port);
      if (next) this.#receive(next.message);
      else if (Atomics.wait(replies, 0, sent, TIME_LIMIT_SECONDS * 1000) === "timed-out")
        this.stop(new Error(`knownafter got no answer from its engine within ${TIME_LIMIT_SECONDS} seconds.`));
    }
    return resultOf(received[0]);
  }

  /** The requests that are still open fail with `error`. */
  stop(error: unknown = new Error("The thread was stopped.")): void {
    this.#running?.port.close();
    this.#running?.worker.terminate();
    this.#running = undefined;
    for (const receive of this.#waiting.splice(0)) receive({ error });
  }

  #send(request: Request, receive: (reply: Reply) => void): Connection {
    this.#running ??= this.#connect();
    this.#running.port.postMessage(request);
    this.#running.worker.ref();
    this.#waiting.push(receive);
    return this.#running;
  }

  #receive(reply: Reply): void {
    this.#waiting.shift()?.(reply);
    // An idle thread does not keep the process alive.
    if (this.#waiting.length === 0) this.#running?.worker.unref();
  }

  #connect() {
    const { port1: port, port2 } = new MessageChannel();
    const replies = new Int32Array(new SharedArrayBuffer(4));
    const workerData = { ...this.#data, port: port2, replies };
    const worker = this.#start({ workerData, transferList: [port2], execArgv: [] });
    worker.on("error", (error) => this.stop(error));
    port.on("message", (reply) => this.#receive(reply)).unref();
    return { worker, port, replies };
  }
}

function resultOf<Result>(reply: Reply): Result {
  if ("error" in reply) throw reply.error;
  return reply.result as Result;
}

/** The worker's side. */
export function serve<Request>(answer: (request: Request) => Promise<unknown>): void {
  const { port, replies } = workerData as Connection;
  let last = Promise.resolve();
  port.on("message", (request: Request) => {
    last = last.then(async () => {
      port.postMessage(
        await answer(request).then(
          (result) => ({ result }),
          (error) => ({ error }),
        ),
      );
      Atomics.add(replies, 0, 1);
      Atomics.notify(replies, 0);
    });
  });
}
