#!/usr/bin/env node
// Runs each case in plans/ through the real binaries, and keeps the JSON plan of its last edit for every release.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findFiles, readCase, recordingOf } from "../conformance/case.mjs";
import { isolateFromNetwork, Workspace } from "../conformance/workspace.mjs";

isolateFromNetwork();

/** @type {(version: string, steps: { files: Record<string, string>, args: string[] }[]) => unknown} */
function lastPlan(version, steps) {
  const workspace = new Workspace(version);
  try {
    for (const [index, { files, args }] of steps.entries()) {
      if (index > 0) workspace.run("apply", "-input=false", "tfplan");
      workspace.write(files);
      workspace.init();
      workspace.run("plan", "-input=false", "-out=tfplan", ...args);
    }
    return JSON.parse(workspace.run("show", "-json", "tfplan").out);
  } finally {
    workspace.remove();
  }
}

const given = process.argv.slice(2);
for (const path of findFiles(given.length ? given : [fileURLToPath(new URL("plans", import.meta.url))], ".txtar")) {
  const { steps, versions } = readCase(path);
  const plans = versions.map((version = "") => [version, lastPlan(version, steps.slice(0, -1))]);
  writeFileSync(recordingOf(path), `${JSON.stringify(Object.fromEntries(plans))}\n`);
}
