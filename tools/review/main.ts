// Reviews the last commits of real repositories, and checks each repository as it is now.
// Usage: npm run review:history -- [--commits=30] [--skip=0] [--out=DIR] [--no-check] CHECKOUT...
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Diagnostic, ReviewResult } from "../../pkg-js/src/node.ts";
import { fail, ROOT } from "../setup/shell.ts";

const TERRAFORM_FILES = ["*.tf", "*.tf.json", "*.tofu", "*.tfvars", "*.tfvars.json", "*terragrunt.hcl"];

const { values: options, positionals: checkouts } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "30" },
    skip: { type: "string", default: "0" },
    out: { type: "string" },
    "no-check": { type: "boolean" },
  },
});

const run = (cwd: string, program: string, args: string[]) =>
  spawnSync(program, args, { cwd, encoding: "utf8", maxBuffer: 1 << 30 });
const knownafter = (cwd: string, ...args: string[]) =>
  run(cwd, process.execPath, [join(ROOT, "pkg-js/dist/cli.js"), ...args]);

function git(cwd: string, ...args: string[]): string {
  const { status, stdout, stderr } = run(cwd, "git", args);
  return status === 0 ? stdout.trim() : fail(`git ${args.join(" ")} failed: ${stderr}`);
}

const errorsIn = (results: { folder: string; diagnostics: Diagnostic[] }[]) =>
  results.flatMap(({ folder, diagnostics }) =>
    diagnostics.filter(({ severity }) => severity === "error").map(({ summary }) => `${folder}: ${summary}`),
  );

/** A review that says nothing is right only if the commit changes nothing, which a reader has to judge. */
function outcomeOf(clone: string): { kind: "told" | "unseen only" | "silent" | "failed"; detail: string } {
  const { status, stdout, stderr } = knownafter(clone, "review", "-base=HEAD^", "-format=json", "-fail-on=never");
  if (!stdout) return { kind: "failed", detail: stderr.trim() };
  const { plans }: ReviewResult = JSON.parse(stdout);
  if (status !== 0) return { kind: "failed", detail: [...new Set(errorsIn(plans))].slice(0, 3).join("; ") };
  const changes = plans.flatMap(({ changes, outputs }) => [
    ...changes.filter(({ symbol }) => symbol !== "<="),
    ...outputs,
  ]);
  const unseen = plans.flatMap((plan) => plan.unseen);
  const kind = changes.length > 0 ? "told" : unseen.length > 0 ? "unseen only" : "silent";
  return { kind, detail: `${plans.length} plans, ${changes.length} changes, ${unseen.length} unseen` };
}

function reviewHistory(clone: string, name: string, tip: string): boolean {
  const range = [`--max-count=${options.commits}`, `--skip=${options.skip}`, "--first-parent", "--min-parents=1", tip];
  const counts = new Map<string, number>();
  for (const line of git(clone, "log", "--format=%h %s", ...range, "--", ...TERRAFORM_FILES)
    .split("\n")
    .filter(Boolean)) {
    const [commit = ""] = line.split(" ");
    switchTo(clone, commit);
    const started = performance.now();
    const { kind, detail } = outcomeOf(clone);
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    console.log(`${kind.padEnd(11)} ${seconds.padStart(5)} s  ${line.slice(0, 70)} (${detail})`);
    if (!options.out) continue;
    const { stdout, stderr } = knownafter(clone, "review", "-base=HEAD^");
    const diff = run(clone, "git", ["diff", "HEAD^", "HEAD"]).stdout;
    writeFileSync(join(options.out, `${name}-${commit}.txt`), [line, stdout + stderr, diff].join("\n\n"));
  }
  console.log(`${name}: ${[...counts].map(([kind, count]) => `${count} ${kind}`).join(", ")}`);
  return !counts.has("failed");
}

/** git reports a failure if a partial copy lacks a large file, and still checks out the rest. */
function switchTo(clone: string, commit: string): void {
  run(clone, "git", ["checkout", "--quiet", "--force", "--detach", commit]);
  if (!git(clone, "rev-parse", "HEAD").startsWith(commit)) fail(`${commit} could not be checked out`);
}

function checkAll(clone: string, name: string): void {
  const { stdout, stderr } = knownafter(clone, "check", "-recursive", "-json");
  const { folders } = stdout ? JSON.parse(stdout) : fail(stderr);
  const errors = [...new Set(errorsIn(folders))];
  console.log(
    [`${name}: check -recursive gives ${errors.length} errors in ${folders.length} roots`, ...errors].join("\n  "),
  );
}

if (checkouts.length === 0) fail("Give the checkouts to review: npm run review:history -- DIR...");
if (options.out) mkdirSync(options.out, { recursive: true });
for (const checkout of checkouts.map((path) => resolve(process.env.INIT_CWD ?? ".", path))) {
  // The user's checkout stays as it is.
  const clone = mkdtempSync(join(tmpdir(), "knownafter-history-"));
  try {
    git(clone, "clone", "--quiet", "--shared", "--no-checkout", checkout, ".");
    const tip = git(checkout, "rev-parse", "HEAD");
    if (!reviewHistory(clone, basename(checkout), tip)) process.exitCode = 1;
    switchTo(clone, tip);
    if (!options["no-check"]) checkAll(clone, basename(checkout));
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}
