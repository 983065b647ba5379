// How time and memory grow with size and with use.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Workspace } from "../../tests/conformance/workspace.mjs";
import { fail, ROOT } from "../setup/shell.ts";
import {
  inputOf,
  knownafter,
  median,
  peakMegabytesOfCli,
  retyped,
  rounded,
  succeeded,
  timeCli,
  verdict,
} from "./measure.ts";
import { GROWING, LAST, SHAPES, type Shape } from "./shapes.ts";
import { VERBS } from "./verbs.ts";

function inOwnProcess<Printed>(program: string, ...args: string[]): Printed {
  const command = [join(ROOT, "tools/run.mjs"), `tools/bench/${program}`, ...args];
  const done = spawnSync(process.execPath, command, { cwd: ROOT, encoding: "utf8" });
  return done.status === 0 ? JSON.parse(done.stdout) : fail(`${program} ${args.join(" ")}: ${done.stderr}`);
}

export function refusals(): void {
  const { times, megabytes } = inOwnProcess<{ times: [string, number][]; megabytes: number }>("refusal.ts");
  const [name, time] = times.reduce((slowest, each) => (each[1] > slowest[1] ? each : slowest));
  verdict(`Seconds to refuse the slowest of ${times.length} inputs (${name})`, time / 1000, { atMost: 2 });
  verdict("Peak MB in refusing them", megabytes, { atMost: 2000 });
}

type Cost = Record<"time" | "megabytes", number>;

export function scaling(sizes: number[]): void {
  const worst = { time: { growth: 0, where: "" }, megabytes: { growth: 0, where: "" } };
  for (const shape of Object.keys(GROWING)) {
    const table: Record<string, Record<string, number>> = {};
    for (const verb of Object.keys(VERBS)) {
      const costs = inOwnProcess<Cost[]>("one-verb.ts", verb, shape, ...sizes.map(String));
      for (const [at, cost] of costs.entries()) {
        for (const measure of ["time", "megabytes"] as const) {
          const row = `${sizes[at]}, ${measure === "time" ? "ms" : "MB"}`;
          table[row] = { ...table[row], [verb]: rounded(cost[measure]) };
          const growth = cost[measure] / (costs[at - 1]?.[measure] ?? Number.POSITIVE_INFINITY);
          if (growth > worst[measure].growth) worst[measure] = { growth, where: `${verb} on ${shape}` };
        }
      }
    }
    console.log(shape);
    console.table(table);
  }
  for (const [measure, { growth, where }] of Object.entries(worst)) {
    verdict(`Growth in ${measure} for 10 times the size, at worst (${where})`, growth, { atMost: 13 });
  }
}

/** Every verb of the command on 1,000 instances, and the memory of `plan` on 10,000. */
export async function command(): Promise<void> {
  const folder = new Workspace("1.15.5");
  const lay = async (shape: Shape, instances: number) => {
    const input = await inputOf(shape, instances);
    folder.write({ ...input.files, ...(input.state && { "terraform.tfstate": input.state }) });
    return input;
  };
  const input = await lay(SHAPES.state as Shape, 1000);
  folder.write({ ...folder.files, "plan.json": JSON.stringify((await knownafter.plan(input)).json) });
  const times: Record<string, number> = {};
  for (const args of [
    ["plan"],
    ["why", LAST],
    ["explain", "plan.json"],
    ["check"],
    ["fix"],
    ["compare"],
    ["apply", "-state-out=out.json"],
  ]) {
    times[args[0] ?? ""] = rounded(await timeCli(folder.dir, args));
  }
  console.log("The command on 1,000 deployed instances, in ms");
  console.table([times]);
  let peak = 0;
  for (const shape of Object.values(SHAPES)) {
    await lay(shape, 10_000);
    peak = Math.max(peak, peakMegabytesOfCli(folder.dir, ["plan"]));
  }
  folder.remove();
  verdict("Peak MB of the command on 10,000 instances", peak, { atMost: 300 });
}

export async function largePlan(): Promise<void> {
  const planOf = async (instances: number) => {
    const input = await inputOf(SHAPES.state as Shape, instances);
    return { files: input.files, plan: JSON.stringify(succeeded(await knownafter.plan(input)).json) };
  };
  const input = await planOf(Math.ceil((1000 * 50e6) / (await planOf(1000)).plan.length));
  const time = await median(
    1,
    () => input,
    async (it) => succeeded(await knownafter.explain(it)),
  );
  verdict(`Seconds to explain a plan of ${Math.round(input.plan.length / 1e6)} MB`, time / 1000, { atMost: 3 });
}

export async function longUse(): Promise<void> {
  const { files } = await inputOf(SHAPES.modules as Shape, 10);
  const after = async (calls: number) => {
    for (let call = 0; call < calls; call++) await (call % 10 ? knownafter.plan : knownafter.check)(retyped({ files }));
    // The wasm memory is counted here, and never shrinks.
    return process.memoryUsage().external / 1e6;
  };
  const warm = await after(1000);
  verdict("MB gained in 10,000 calls", Math.max(0, (await after(10_000)) - warm), { atMost: 1 });
}

export function size(): void {
  const wasm = readFileSync(join(ROOT, "pkg-js/dist/assets/knownafter.wasm"));
  verdict("kB of the engine's wasm, gzipped", gzipSync(wasm, { level: 9 }).length / 1000, { atMost: 1500 });
}
