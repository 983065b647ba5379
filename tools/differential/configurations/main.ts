// `npm run differential:configurations -- FOLDER`: compares the planner with the real binaries on random
// multi-step configurations. Recordings are kept in FOLDER, so a second run only scores them.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { fail, run } from "../../setup/shell.ts";
import { generateCase } from "./generate.ts";

/** A round is nine cases, so that an interrupted run has still covered every release. */
const ROUND = ["1.15", "0.12", "1.15", "0.13", "1.15", "1.5", "1.15", "tofu", "1.15"];

const {
  values: options,
  positionals: [where],
} = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "100" },
    "first-round": { type: "string", default: "0" },
    "record-only": { type: "boolean" },
    native: { type: "boolean" },
  },
});
const [first, rounds] = [Number(options["first-round"]), Number(options.rounds)];
if (!where || !Number.isInteger(first) || !Number.isInteger(rounds)) {
  fail("usage: FOLDER [--rounds N] [--first-round N] [--record-only] [--native]");
}
const folder = resolve(where);

for (let round = first; round < first + rounds; round++) {
  const unrecorded = ROUND.flatMap((release, place) => {
    const seed = round * ROUND.length + place;
    const stem = join(folder, release, String(seed).padStart(5, "0"));
    if (existsSync(`${stem}.json`)) return [];
    mkdirSync(join(folder, release), { recursive: true });
    writeFileSync(`${stem}.txtar`, generateCase(release, seed));
    return [`${stem}.txtar`];
  });
  if (unrecorded.length > 0) run(process.execPath, ["tests/conformance/record.mjs", "--null-only", ...unrecorded]);
}

if (!options["record-only"]) {
  const product = options.native ? ["--native"] : [];
  run(process.execPath, ["tests/conformance/check.mjs", folder, ...product, "--verbose", "--min", "100"]);
}
