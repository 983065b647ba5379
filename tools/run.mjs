// Runs one of the project's TypeScript programs: `node tools/run.mjs PROGRAM.ts [ARGUMENT...]`.
// This file is JavaScript (type-checked all the same) because it must start on Node 20 before
// anything is installed.
import { spawnSync } from "node:child_process";
import { lstatSync, statSync, unlinkSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

/** @param {string} path */
const modified = (path) => statSync(resolve(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes its hidden lock file last, so a newer one means that the install is whole and current.
const installed = modified("node_modules/.package-lock.json");
if (installed < modified("package-lock.json") || !modified("node_modules/tsx")) {
  console.error("Installing npm dependencies");
  // `npm ci` would empty the folder that a link leads to, which other checkouts may share.
  const modules = resolve(root, "node_modules");
  if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(modules);
  // Without --ignore-scripts, npm would run `prepare`, and so this file, again.
  const args = ["ci", "--ignore-scripts", "--include=dev", "--global=false", "--dry-run=false"];
  const { status } = spawnSync("npm", args, {
    cwd: root,
    stdio: ["ignore", 2, 2],
    shell: process.platform === "win32",
  });
  if (status !== 0) process.exit(status ?? 1);
}

const [program] = process.argv.splice(2, 1);
if (!program) throw new Error("Usage: node tools/run.mjs PROGRAM.ts [ARGUMENT...]");
process.argv[1] = resolve(program);
(await import("tsx/esm/api")).register();
await import(pathToFileURL(process.argv[1]).href);
