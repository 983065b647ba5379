/** The calls to one worker. They go one at a time, so that those which wait can be dropped once they are stale. */
import { Worker } from "node:worker_threads";
import { LSPErrorCodes, ResponseError } from "vscode-languageserver";
import { messageOf } from "../common/words.ts";
import { Thread } from "../library/thread.ts";
import type { Call, EditorState } from "./shared.ts";
import type { Methods } from "./worker/main.ts";

export interface QueueHost {
  /** The flags of `lsp`. */
  flags: string[];
  editor(): EditorState;
  changedOnDisk(paths: string[]): void;
}

export const isStaleError = (error: unknown): boolean =>
  error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;

export const refusal = (message: string) => new ResponseError(LSPErrorCodes.RequestFailed, message);

export class Queue {
  readonly #host: QueueHost;
  readonly #thread: Thread<Call>;
  readonly #changed = new Set<string>();
  #last: Promise<void> = Promise.resolve();

  constructor(host: QueueHost) {
    this.#host = host;
    const url = new URL("lsp-worker.js", import.meta.url);
    // The engine has its own memory. Left alone, V8 grows this to 48 MB for each worker over a long session.
    const resourceLimits = { maxYoungGenerationSizeMb: 6 };
    this.#thread = new Thread(
      (options) => new Worker(url, { ...options, resourceLimits }).on("message", host.changedOnDisk),
      {
        flags: host.flags,
      },
    );
  }

  noteChanged(paths: string[]): void {
    for (const path of paths) this.#changed.add(path);
  }

  /** Rejects with the protocol's "content modified" if `isStale` holds before the call or after it. */
  call<Name extends keyof Methods, Result = Awaited<ReturnType<Methods[Name]>>>(
    method: Name,
    args: Parameters<Methods[Name]>,
    isStale = () => false,
  ): Promise<Result> {
    const requireFresh = () => {
      if (isStale()) throw new ResponseError(LSPErrorCodes.ContentModified, "The text has changed since.");
    };
    const calling = this.#last.then(async () => {
      requireFresh();
      const call = { method, args, editor: this.#host.editor(), changed: [...this.#changed] };
      this.#changed.clear();
      const result = await this.#thread.ask<Result>(call).catch((error) => Promise.reject(refusal(messageOf(error))));
      requireFresh();
      return result;
    });
    this.#last = calling.then(ignore, ignore);
    return calling;
  }
}

export function ignore(): void {}
