import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Input } from "knownafter";
import { startMoto, Workspace } from "../../tests/conformance/workspace.mjs";
import { fail } from "../setup/shell.ts";
import { inputOf, knownafter, median, printTable, retyped, succeeded, timeCli, verdict } from "./measure.ts";
import { INSTANCES, SHAPES } from "./shapes.ts";

const TERRAFORM = "1.15.5";
const OPENTOFU = "opentofu-1.11.5";
const nothing = () => undefined;

/** OpenTofu knows the same providers and modules by its own registry's name. */
const forRegistryOf = (version: string, text: string) =>
  version === OPENTOFU ? text.replaceAll("registry.terraform.io", "registry.opentofu.org") : text;

/** One run of a real binary varies by a fifth, and its first reads the providers from disk. */
async function timeReal(workspace: Workspace): Promise<number> {
  const must = ({ ok, err }: { ok: boolean; err: string }) => ok || fail(`${workspace.version}: ${err}`);
  must(workspace.init());
  return median(5, nothing, () => must(workspace.run("plan", "-no-color", "-input=false", "-lock=false")));
}

async function timeWarm(input: Input): Promise<number> {
  const fresh = () => retyped(input);
  const plan = async (edited: Input) => succeeded(await knownafter.plan(edited)).text;
  await median(20, fresh, plan);
  return median(15, fresh, plan);
}

/** The time that `variables`, which loads every module, takes with every file changed, less the time with none to parse. */
async function parsingSpeed(input: Input): Promise<number> {
  const sources = Object.entries(input.files).filter(([path]) => path.endsWith(".tf"));
  const bytes = sources.reduce((sum, [, text]) => sum + Buffer.byteLength(text), 0);
  const changed = await median(15, () => retyped(input), knownafter.variables);
  const same = await median(15, () => input, knownafter.variables);
  return bytes / 1000 / (changed - same);
}

function row(name: string, terraform: number, opentofu: number, api: number, cli: number) {
  return { name, terraform, opentofu, api, cli, "api ×": terraform / api, "cli ×": terraform / cli };
}

export async function besideOnShapes(): Promise<void> {
  const rows = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const input = await inputOf(shape, INSTANCES);
    const [ours, theirs] = [new Workspace(TERRAFORM), new Workspace(OPENTOFU)];
    for (const workspace of [ours, theirs]) {
      const state = input.state && { "terraform.tfstate": forRegistryOf(workspace.version, input.state) };
      workspace.write({ ...input.files, ...state });
    }
    const cli = await timeCli(ours.dir, ["plan"]);
    rows.push(row(name, await timeReal(ours), await timeReal(theirs), await timeWarm(input), cli));
    for (const workspace of [ours, theirs]) workspace.remove();
  }
  console.log(`plan on ${INSTANCES} instances, in ms; × is how many times faster than Terraform ${TERRAFORM}`);
  printTable(rows);
  verdict("API, times faster on the slowest shape", Math.min(...rows.map((it) => it["api ×"])), { atLeast: 100 });
  verdict("Command, times faster on the slowest shape", Math.min(...rows.map((it) => it["cli ×"])), { atLeast: 10 });
}

/** Each folder is an example inside a checkout of an AWS module, with any registry modules already downloaded. */
export async function besideOnModules(folders: string[]): Promise<void> {
  const moto = await startMoto();
  process.on("exit", () => moto.kill());
  const rows = [];
  for (const folder of folders) {
    const checkouts = dirname(dirname(dirname(folder)));
    const input = await knownafter.loadFolder(folder, { allow: [checkouts] });
    const real = [];
    for (const version of [TERRAFORM, OPENTOFU]) {
      // A copy, since init writes to the folder.
      const [workspace, copy] = [new Workspace(version), mkdtempSync(join(tmpdir(), "bench-"))];
      cpSync(checkouts, copy, {
        recursive: true,
        filter: (path) => !/\/(\.git|providers|\.terraform\.lock\.hcl)$/.test(path),
      });
      const home = workspace.dir;
      workspace.dir = folder.replace(checkouts, copy);
      const manifest = join(workspace.dir, ".terraform/modules/modules.json");
      if (existsSync(manifest)) writeFileSync(manifest, forRegistryOf(version, readFileSync(manifest, "utf8")));
      real.push(await timeReal(workspace));
      for (const scratch of [home, copy]) rmSync(scratch, { recursive: true });
    }
    const cli = await timeCli(folder, ["plan", `-allow=${checkouts}`]);
    const api = await timeWarm(input);
    const check = await median(5, () => retyped(input), knownafter.check);
    rows.push({
      ...row(`${basename(dirname(dirname(folder)))}/${basename(folder)}`, real[0] ?? 0, real[1] ?? 0, api, cli),
      "check / plan": check / api,
      "parsed MB/s": await parsingSpeed(input),
    });
  }
  moto.kill();
  printTable(rows);
  verdict("API, times faster on the slowest module", Math.min(...rows.map((it) => it["api ×"])), { atLeast: 100 });
  verdict("Command, times faster on the slowest module", Math.min(...rows.map((it) => it["cli ×"])), { atLeast: 40 });
  verdict("MB/s of parsing, on the slowest module", Math.min(...rows.map((it) => it["parsed MB/s"])), { atLeast: 20 });
  verdict("check, times as long as plan", Math.max(...rows.map((it) => it["check / plan"])), { atMost: 10 });
}
