// Clocks, and the built package that they time.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Input } from "knownafter";
import type * as Package from "knownafter/node";
import { ENV } from "../../tests/conformance/workspace.mjs";
import { fail, ROOT } from "../setup/shell.ts";
import { EDIT, type Shape } from "./shapes.ts";

export const CLI = join(ROOT, "pkg-js/dist/cli.js");
export const knownafter: typeof Package = await import(pathToFileURL(join(ROOT, "pkg-js/dist/node.js")).href);

let edits = 0;

/** The same configuration with every file's text changed at both ends, so that nothing parsed or planned before can be used again. */
export function retyped(input: Input): Input {
  edits += 1;
  const files = Object.entries(input.files).map(([path, text]) => [
    path,
    path.endsWith(".tf") ? `# ${edits}\n${text}\n# ${edits}\n` : text,
  ]);
  return { ...input, files: Object.fromEntries(files) };
}

export const percentile = (times: number[], share: number): number =>
  times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1] ?? 0;

/** One of the times of `runs`, in milliseconds. What `prepare` does is not timed. */
type Timer = <T>(runs: number, prepare: () => T, work: (prepared: T) => unknown) => Promise<number>;

export const median: Timer = async (...given) => percentile(await timesOf(...given), 0.5);
export const least: Timer = async (...given) => Math.min(...(await timesOf(...given)));

async function timesOf<T>(runs: number, prepare: () => T, work: (prepared: T) => unknown): Promise<number[]> {
  const times = [];
  while (times.length < runs) {
    const prepared = prepare();
    const start = performance.now();
    await work(prepared);
    times.push(performance.now() - start);
  }
  return times;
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

/** Runs the command as a process, in the same bare environment as the real binaries. Gives its standard error. */
function runCli(folder: string, args: string[], nodeOptions: string[] = []): string {
  const options = { cwd: folder, env: ENV, maxBuffer: 2 ** 30 };
  const { status, stderr } = spawnSync(process.execPath, [...nodeOptions, CLI, ...args], options);
  return status === 0 || status === 2 ? String(stderr) : fail(`knownafter ${args.join(" ")} in ${folder}: ${stderr}`);
}

export const timeCli = (folder: string, args: string[]): Promise<number> =>
  median(
    5,
    () => args,
    (words) => runCli(folder, words),
  );

export function peakMegabytesOfCli(folder: string, args: string[]): number {
  const report = 'data:text/javascript,process.on("exit",()=>process.stderr.write(" "+process.resourceUsage().maxRSS))';
  return Number(runCli(folder, args, ["--import", report]).split(" ").at(-1)) / 1024;
}

export const rounded = (value: number) => Number(value.toFixed(value < 20 ? 1 : 0));

export type Row = Record<string, string | number>;

/** Rounds only what is printed, so that no verdict rests on a rounded figure. */
export function printTable(rows: Row[]): void {
  const shown = ([key, value]: [string, string | number]) => [key, typeof value === "number" ? rounded(value) : value];
  console.table(rows.map((it) => Object.fromEntries(Object.entries(it).map(shown))));
}

/** Every figure that was judged so far. */
export const VERDICTS: { measure: string; target: string; figure: number; result: "ok" | "MISS" }[] = [];

/** Prints a figure beside the bound that it has to keep, and fails the run if it does not. */
export function verdict(measure: string, value: number, bound: { atLeast: number } | { atMost: number }): void {
  const [holds, target] =
    "atLeast" in bound
      ? [value >= bound.atLeast, `at least ${bound.atLeast}`]
      : [value <= bound.atMost, `at most ${bound.atMost}`];
  VERDICTS.push({ measure, target, figure: rounded(value), result: holds ? "ok" : "MISS" });
  console.log(`${holds ? "ok  " : "MISS"} ${measure}: ${rounded(value)} (${target})`);
  if (!holds) process.exitCode = 1;
}
