// Clocks, and the built package that they time.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Files, Input } from "knownafter";
import type * as Package from "knownafter/node";
import { fail, ROOT } from "../setup/shell.ts";
import { EDIT, type Shape } from "./shapes.ts";

export const CLI = join(ROOT, "pkg-js/dist/cli.js");
export const knownafter: typeof Package = await import(pathToFileURL(join(ROOT, "pkg-js/dist/node.js")).href);

let edits = 0;

/** The same configuration with every file's text changed, so that nothing parsed or planned before can be used again. */
export function retyped(files: Files): Files {
  edits += 1;
  const entries = Object.entries(files);
  return Object.fromEntries(
    entries.map(([path, text]) => [path, path.endsWith(".tf") ? `${text}\n# ${edits}\n` : text]),
  );
}

/** The median of `runs`, in milliseconds. What `prepare` does is not timed. */
export async function median<T>(runs: number, prepare: () => T, work: (prepared: T) => unknown): Promise<number> {
  const times = [];
  while (times.length < runs) {
    const prepared = prepare();
    const start = performance.now();
    await work(prepared);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[Math.floor(runs / 2)] ?? 0;
}

export function succeeded<T extends Pick<Package.Outcome, "diagnostics">>(result: T): T {
  const error = result.diagnostics.find(({ severity }) => severity === "error");
  return error ? fail(`${error.summary}: ${error.detail}`) : result;
}

export async function inputOf(shape: Shape, instances: number): Promise<Input> {
  const files = shape.files(instances);
  if (!shape.deployed) return { files };
  return { files: { ...files, ...EDIT }, state: succeeded(await knownafter.apply({ files })).state };
}

/** Runs the command as a process, and gives its peak memory in MB. */
export function runCli(folder: string, args: string[]): number {
  const report = 'data:text/javascript,process.on("exit",()=>process.stderr.write(" "+process.resourceUsage().maxRSS))';
  const done = spawnSync(process.execPath, ["--import", report, CLI, ...args], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (done.status !== 0 && done.status !== 2) fail(`knownafter ${args.join(" ")}: ${done.stderr}`);
  return Number(done.stderr.split(" ").at(-1)) / 1024;
}

export const rounded = (value: number) => Number(value.toFixed(value < 20 ? 1 : 0));

/** Prints a figure beside the bound that it has to keep, and fails the run if it does not. */
export function verdict(what: string, value: number, bound: { atLeast: number } | { atMost: number }): void {
  const [holds, words] =
    "atLeast" in bound
      ? [value >= bound.atLeast, `at least ${bound.atLeast}`]
      : [value <= bound.atMost, `at most ${bound.atMost}`];
  console.log(`${holds ? "ok  " : "MISS"} ${what}: ${rounded(value)} (${words})`);
  if (!holds) process.exitCode = 1;
}
