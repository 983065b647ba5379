// What record.mjs and the test share. A case has the format of tests/conformance, with two more headers:
//   units: vpc app      the units to plan, each after those that it depends on (default: app)
//   env: NAME=value     an environment variable, which the product is allowed to read
// With one step, nothing is applied. With more, each unit is applied after it is planned, as `run --all apply` does.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { readCase } from "../conformance/case.mjs";

/** @param {string} path */
export function readUnits(path) {
  const [preamble = ""] = readFileSync(path, "utf8").split(/^-- /m);
  const header = (/** @type {string} */ key) => new RegExp(`^${key}: *(.+)$`, "m").exec(preamble)?.[1]?.split(" ");
  return {
    steps: readCase(path).steps.slice(0, -1),
    units: header("units") ?? ["app"],
    env: Object.fromEntries((header("env") ?? []).map((pair) => pair.split("="))),
  };
}

export function newRepository() {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "terragrunt-")));
  execFileSync("git", ["init", "-q", top]);
  return top;
}

/** @type {(top: string, files: Record<string, string>) => void} */
export function writeFiles(top, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), text);
  }
}

/**
 * Without what differs from run to run: the folder, and the ids of objects.
 * @type {(top: string, result: object) => object}
 */
export const stable = (top, result) =>
  JSON.parse(
    JSON.stringify(result)
      .replaceAll(top, "/repository")
      .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, "ID"),
  );
