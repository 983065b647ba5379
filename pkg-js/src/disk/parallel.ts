/** Works on many roots at once. Only the engines are on other threads: this one reads the files and runs git. */
import type { FoundRoot } from "../folder/discovery.ts";
import type { Repository } from "../folder/repository.ts";
import { CONFIGURATION, readSources } from "../folder/root-files.ts";
import { unlessRefused } from "../folder/tree.ts";
import type { Engine } from "../library/engine.ts";
import { engine } from "../library/node-engine.ts";

/** With less to check than this, a thread takes longer to start and to load its packs than it saves. */
const BYTES_FOR_A_THREAD = 250_000;

export interface Job<Result> {
  /** From `sizeOf`. */
  size: number;
  run(engine: Engine): Promise<Result>;
}

/** A measure of the work that a root is: the text of its modules, once for each environment. */
export async function sizeOf({ tree }: Repository, { folders, environments }: FoundRoot): Promise<number> {
  let size = 0;
  for (const folder of folders) {
    for (const text of Object.values((await unlessRefused(readSources(tree, folder, CONFIGURATION))) ?? {}))
      size += text.length;
  }
  return size * environments.length;
}

/** The results are in the order of the jobs. By default there is a thread for each core, if there is work for it. */
export async function inParallel<Result>(jobs: Job<Result>[], threads?: number): Promise<Result[]> {
  const count = Math.min(jobs.length, threads ?? (await usefulThreads(jobs)));
  const results: Result[] = [];
  const queue = [...jobs.entries()];
  async function work(engine: Engine): Promise<void> {
    for (let next = queue.shift(); next; next = queue.shift()) results[next[0]] = await next[1].run(engine);
  }
  if (count <= 1) return work(engine).then(() => results);

  // The largest first, so that no thread is left with one at the end.
  queue.sort(([, a], [, b]) => b.size - a.size);
  const { engineThread } = await import("../library/engine-thread.ts");
  const engines = await Promise.all(Array.from({ length: count }, engineThread));
  const outcomes = await Promise.allSettled(
    engines.map((engine) =>
      work(engine).finally(() => {
        // After a failure, the other threads take on nothing new.
        queue.length = 0;
        engine.stop();
      }),
    ),
  );
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  return results;
}

async function usefulThreads(jobs: Job<unknown>[]): Promise<number> {
  const sizes = jobs.map(({ size }) => size).sort((a, b) => b - a);
  // This thread could do the largest alone.
  const shared = sizes.slice(1).reduce((sum, size) => sum + size, 0);
  const worthwhile = 1 + Math.floor(shared / BYTES_FOR_A_THREAD);
  return worthwhile > 1 ? Math.min(worthwhile, (await import("node:os")).availableParallelism()) : 1;
}
