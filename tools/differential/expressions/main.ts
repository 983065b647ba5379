// `npm run differential:expressions -- FOLDER`: compares the evaluator with real Terraform on random expressions.
// Recordings are kept in FOLDER, so a second run only scores them.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { fail, ROOT, run, say } from "../../setup/shell.ts";
import { generateExpression } from "./generate.ts";

/** Terraform's time grows with the square of this. */
const BATCH = 250;

const {
  values: options,
  positionals: [where],
} = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "20000" },
    seed: { type: "string", default: "0" },
    "record-only": { type: "boolean" },
    native: { type: "boolean" },
  },
});
const count = Number(options.count);
if (!where || !Number.isInteger(count)) fail("usage: FOLDER [--count N] [--seed TEXT] [--record-only] [--native]");
const folder = resolve(where);
mkdirSync(folder, { recursive: true });

/** Terraform itself crashes on a few expressions, so a batch that fails is halved until those are set aside. */
function record(stem: string, expressions: string[]): void {
  if (existsSync(`${stem}.json`)) return;
  if (!existsSync(`${stem}.split`)) {
    writeFileSync(`${stem}.expr`, `${expressions.join("\n")}\n`);
    const recorder = join(ROOT, "tests/conformance/record.mjs");
    const { status, stderr } = spawnSync(process.execPath, [recorder, `${stem}.expr`], { encoding: "utf8" });
    if (status === 0) return;
    rmSync(`${stem}.expr`);
    if (/ENOENT|unshare/.test(stderr)) fail(`Terraform could not be run:\n${stderr}`);
    writeFileSync(`${stem}.split`, stderr);
    if (expressions.length === 1) appendFileSync(join(folder, "unanswered.txt"), `${expressions[0]}\n`);
  }
  if (expressions.length === 1) return;
  const half = expressions.length >> 1;
  record(`${stem}a`, expressions.slice(0, half));
  record(`${stem}b`, expressions.slice(half));
}

for (let first = 0; first < count; first += BATCH) {
  const seeds = Array.from({ length: Math.min(BATCH, count - first) }, (_, at) => `${options.seed} ${first + at}`);
  record(
    join(folder, `${options.seed}-${String(first).padStart(6, "0")}`),
    seeds.map((seed) => generateExpression(seed)),
  );
  say(`${first + seeds.length} of ${count} expressions recorded`);
}

if (!options["record-only"]) {
  const product = options.native ? ["--native"] : [];
  run(process.execPath, ["tests/conformance/check.mjs", folder, ...product, "--verbose", "--min", "100"]);
}
