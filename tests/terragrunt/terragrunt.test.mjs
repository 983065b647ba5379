// The product against the recordings of real Terragrunt that record.mjs makes.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { apply, loadFolder, plan, renderUnit } from "../../pkg-js/dist/node.js";
import { findFiles, planBody, recordingOf } from "../conformance/case.mjs";
import { newRepository, readUnits, stable, writeFiles } from "./case.mjs";

/** The cases in which we differ, and how. */
const KNOWN_DIFFERENCES = {
  feature: "Terragrunt 1.0.6 turns the default of an included flag into a string.",
  "dependencies-missing": "We only warn, since any folder will do for Terragrunt.",
  "functions-read-json": "Terragrunt files in JSON are not modelled, and an error says so.",
  "remote-state-no-backend": "We plan although the module has no backend block.",
  "source-calls-outside-the-copy": "We find a module that Terragrunt's copy of the source lacks.",
};

/** Plans a unit on the state that its last step left, with the outputs that the units before it have now. */
async function planUnit(folder, env, states, applies) {
  const variableArguments = Object.entries(env)
    .filter(([name]) => name.startsWith("TF_VAR_"))
    .map(([name, text]) => ({ kind: "env", name: name.slice("TF_VAR_".length), text }));
  const input = await loadFolder(folder, { allowEnv: Object.keys(env), input: { variableArguments } }).catch((error) =>
    error.name === "InputError" ? undefined : Promise.reject(error),
  );
  const result = input && (await plan(input));
  if (!result || result.diagnostics.some(({ severity }) => severity === "error")) return { fails: true };
  if (applies) states[join(folder, "terraform.tfstate")] = (await apply(input)).state;
  return { inputs: (await renderUnit(input)).inputs, plan: planBody(`${result.text}\n`) ?? "" };
}

for (const path of findFiles([fileURLToPath(new URL("cases", import.meta.url))], ".txtar")) {
  const name = basename(path, ".txtar");
  test(name, async (context) => {
    const { steps, units, env } = readUnits(path);
    const top = newRepository();
    Object.assign(process.env, env);
    context.after(() => {
      for (const variable of Object.keys(env)) delete process.env[variable];
      rmSync(top, { recursive: true });
    });
    const actual = [];
    for (const { files } of steps) {
      writeFiles(top, files);
      const step = {};
      for (const unit of units) {
        const states = {};
        step[unit] = await planUnit(join(top, unit), env, states, steps.length > 1);
        writeFiles("/", states);
      }
      actual.push(step);
    }
    const expected = JSON.parse(readFileSync(recordingOf(path), "utf8"), (_, it) => (it?.error ? { fails: true } : it));
    if (name in KNOWN_DIFFERENCES) assert.notDeepEqual(stable(top, actual), expected);
    else assert.deepEqual(stable(top, actual), expected);
  });
}
