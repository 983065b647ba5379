#!/usr/bin/env node
// Runs cases through real Terragrunt and writes its rendered inputs and plans beside them.
// Usage: record.mjs PATH...    Needs tests/conformance/install-references. Runs in a network namespace that has only loopback.
import { spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CURRENT, findFiles, planBody, recordingOf } from "../conformance/case.mjs";
import { isolateFromNetwork, REFERENCES } from "../conformance/workspace.mjs";
import { newRepository, readUnits, stable, writeFiles } from "./case.mjs";

const TERRAGRUNT = join(REFERENCES, "terragrunt-1.0.6/bin/terragrunt");
const ENV = {
  PATH: process.env.PATH,
  CHECKPOINT_DISABLE: "1",
  TG_TF_PATH: join(REFERENCES, CURRENT, "bin/terraform"),
  TG_NON_INTERACTIVE: "true",
  TG_NO_COLOR: "true",
  TG_TF_FORWARD_STDOUT: "true",
  TG_LOG_LEVEL: "error",
};

function recordUnit(folder, env, applies) {
  const run = (...args) => spawnSync(TERRAGRUNT, args, { cwd: folder, env, encoding: "utf8" });
  const rendered = run("render", "--json");
  const inputs = rendered.status === 0 ? (JSON.parse(rendered.stdout).inputs ?? {}) : undefined;
  const plan = run("plan", "-no-color", "-input=false");
  if (plan.status !== 0) return { inputs, error: plan.stderr.replace(/^[\d:.]+ /gm, "").slice(0, 600) };
  if (applies && run("apply", "-auto-approve", "-input=false").status !== 0) throw new Error(`${folder}: apply failed`);
  return { inputs, plan: planBody(plan.stdout) ?? "" };
}

isolateFromNetwork();
for (const path of findFiles(process.argv.slice(2), ".txtar")) {
  const { steps, units, env } = readUnits(path);
  const top = newRepository();
  try {
    const recording = steps.map(({ files }) => {
      writeFiles(top, files);
      const record = (unit) => recordUnit(join(top, unit), { ...ENV, HOME: top, ...env }, steps.length > 1);
      return Object.fromEntries(units.map((unit) => [unit, record(unit)]));
    });
    writeFileSync(recordingOf(path), `${JSON.stringify(stable(top, recording))}\n`);
    console.log(path);
  } finally {
    rmSync(top, { recursive: true });
  }
}
