// Multi-step configurations for the property tests: seeded random ones, and the recorded cases.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { apply } from "knownafter";
import { source } from "../browser/source.mjs";
import { findFiles, readCase } from "../conformance/case.mjs";
import { inputFor } from "../conformance/compare.mjs";

const { generateCase } = await source("tools/differential/configurations/generate.ts");
export const { Dice } = await source("tools/differential/dice.ts");

const RELEASES = ["1.15", "0.12", "0.13", "1.5", "tofu"];
const CASES = fileURLToPath(new URL("../conformance/cases", import.meta.url));

/** PROPERTY_SCALE multiplies how many are tried. */
const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);

function readGenerated(seed) {
  const folder = mkdtempSync(join(tmpdir(), "knownafter-"));
  try {
    writeFileSync(join(folder, "case"), generateCase(RELEASES[seed % RELEASES.length], seed));
    return readCase(join(folder, "case"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The input of each step of `count` random and `count` recorded cases, on the state that the steps before leave. */
export async function* steps(count) {
  const paths = findFiles([CASES], ".txtar");
  const stride = Math.ceil(paths.length / (count * SCALE));
  const recorded = paths.filter((_, at) => at % stride === 0).map((path) => [basename(path), readCase(path)]);
  const generated = Array.from({ length: count * SCALE }, (_, seed) => [`seed ${seed}`, readGenerated(seed)]);
  for (const [name, scenario] of [...generated, ...recorded]) {
    let state;
    for (const [at, step] of scenario.steps.entries()) {
      const input = { ...inputFor(step, scenario.versions.at(-1)), state };
      const applied = await apply(input);
      yield { name: `${name}, step ${at + 1}`, input, applied };
      state = applied.state;
    }
  }
}
