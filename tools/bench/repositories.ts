// Whole repositories: check -recursive beside the linters, review beside check -recursive, and plan -base beside plan.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { ENV, REFERENCES } from "../../tests/conformance/workspace.mjs";
import { fail } from "../setup/shell.ts";
import { CLI, median, printTable, type Row, timeCli, verdict } from "./measure.ts";

const LINTERS = join(REFERENCES, "linters/bin");
/** Trivy then uses its built-in checks, and looks only at Terraform's files. */
const TRIVY =
  "config --quiet --skip-check-update --skip-version-check --disable-telemetry --misconfig-scanners terraform .";
const ROOTS = 100;
const FILES = 3000;
const ADDED = 'resource "terraform_data" "added_by_the_benchmark" {}\n';

type Files = Record<string, string>;

const numbered = (count: number, entry: (at: number) => [string, string]): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => entry(at)));

const queue = (name: string) => `
resource "aws_sqs_queue" "${name}" {
  name = "\${var.name}-${name}"
}
data "aws_iam_policy_document" "${name}" {
  statement {
    actions   = ["sqs:SendMessage"]
    resources = [aws_sqs_queue.${name}.arn]
  }
}
resource "aws_iam_policy" "${name}" {
  policy = data.aws_iam_policy_document.${name}.json
}
`;

const queues = (prefix: string) => Array.from({ length: 5 }, (_, at) => queue(`${prefix}_${at}`)).join("");

/** Each root has 15 blocks of its own, and 15 in a module that they share. */
const manyRoots = (): Files => ({
  "modules/queues/main.tf": `variable "name" {}\n${queues("shared")}`,
  ...numbered(ROOTS, (at) => [
    `roots/${at}/main.tf`,
    `variable "name" { default = "root-${at}" }
    module "queues" {
      source = "../../modules/queues"
      name   = var.name
    }${queues(`own_${at}`)}`,
  ]),
});

const MANY_FILES: Record<string, () => Files> = {
  [`${FILES} .tf files`]: () =>
    numbered(FILES, (at) => [`${at}.tf`, `resource "terraform_data" "r${at}" {\n  input = ${at}\n}\n`]),
  [`${FILES} files that are read`]: () => ({
    "main.tf": `resource "terraform_data" "page" {
      for_each = fileset("site", "**")
      input    = filemd5("site/\${each.key}")
    }`,
    ...numbered(FILES, (at) => [`site/${at % 30}/${at}.html`, `<p>${at}</p>\n`]),
  }),
};

function git(cwd: string, ...args: string[]): void {
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  const { status, stderr } = spawnSync("git", [...identity, ...args], { cwd, env: ENV });
  if (status !== 0) fail(`git ${args.join(" ")}: ${stderr}`);
}

const SCRATCH = mkdtempSync(join(tmpdir(), "bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

const scratchFolder = () => mkdtempSync(join(SCRATCH, "folder-"));

function committed(files: Files): string {
  const top = scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), text);
  }
  git(top, "init", "--quiet");
  git(top, "add", "--all");
  git(top, "commit", "--quiet", "--message", "Base");
  return top;
}

/** git reports a failure if a partial copy lacks a large file, and still checks out the rest. */
function cloneOf(checkout: string): string {
  const top = scratchFolder();
  git(top, "clone", "--quiet", "--shared", "--no-checkout", checkout, ".");
  spawnSync("git", ["checkout", "--quiet", "--force"], { cwd: top, env: ENV });
  return top;
}

/** A real repository may have folders that fail, so any exit code will do. */
async function timeCheck(top: string): Promise<{ time: number; roots: string[] }> {
  let output = "";
  const check = () => {
    const options = { cwd: top, env: ENV, encoding: "utf8" as const, maxBuffer: 2 ** 30 };
    const { stdout, stderr } = spawnSync(process.execPath, [CLI, "check", "-recursive", "-json"], options);
    output = stdout || fail(stderr);
  };
  const time = await median(3, () => top, check);
  return { time, roots: JSON.parse(output).folders.map(({ folder }: { folder: string }) => folder) };
}

/** One run, since they take long. `status` is null if it was stopped at `timeout`. */
function timeLinter(top: string, program: string, args: string, timeout?: number) {
  const env = { ...ENV, HOME: scratchFolder() };
  const start = performance.now();
  const options = { cwd: top, env, stdio: "ignore" as const, timeout, killSignal: "SIGKILL" as const };
  const { status } = spawnSync(join(LINTERS, program), args.split(" "), options);
  return { time: performance.now() - start, status };
}

/** The change adds a resource to the middle root. */
async function timeReview(top: string, roots: string[]): Promise<number> {
  writeFileSync(join(top, roots[roots.length >> 1] ?? "", "added.tf"), ADDED);
  return timeCli(top, ["review", "-base=HEAD"]);
}

export async function repositories(checkouts: string[]): Promise<void> {
  if (checkouts.length > 0 && !existsSync(LINTERS))
    fail("TFLint and Trivy are missing: run tests/conformance/install-references --linters");
  const [checks, reviews]: [Row[], Row[]] = [[], []];
  const [speedUps, shares]: [number[], number[]] = [[], []];
  for (const checkout of [undefined, ...checkouts]) {
    const [name, top] = checkout ? [basename(checkout), cloneOf(checkout)] : ["made up", committed(manyRoots())];
    const { time: check, roots } = await timeCheck(top);
    if (checkout) {
      const tflint = timeLinter(top, "tflint", "--recursive");
      // Only the quicker counts, so Trivy is stopped once it is the slower.
      const trivy = timeLinter(top, "trivy", TRIVY, Math.ceil(tflint.time));
      const times = Math.min(tflint.time, trivy.time) / check;
      const linters = {
        tflint: tflint.time,
        "its exit code": String(tflint.status),
        trivy: trivy.status === null ? "slower" : trivy.time,
      };
      checks.push({ name, roots: roots.length, ...linters, check, "×": times });
      speedUps.push(times);
    }
    const review = await timeReview(top, roots);
    reviews.push({ name, roots: roots.length, check, review, "%": (100 * review) / check });
    if (roots.length >= ROOTS) shares.push((100 * review) / check);
  }
  if (checkouts.length > 0) {
    printTable(checks);
    verdict("check -recursive, times faster than the quicker linter, at worst", Math.min(...speedUps), { atLeast: 10 });
  } else console.log("No --repository was given.");
  printTable(reviews);
  verdict(`review of one root among ${ROOTS} or more, in % of check -recursive`, Math.max(...shares), { atMost: 25 });
}

export async function planOnBase(): Promise<void> {
  const rows = [];
  for (const [name, files] of Object.entries(MANY_FILES)) {
    const top = committed(files());
    writeFileSync(join(top, "added.tf"), ADDED);
    const [plan, base] = [await timeCli(top, ["plan"]), await timeCli(top, ["plan", "-base=HEAD"])];
    rows.push({ name, plan, "plan -base": base, "×": base / plan });
  }
  printTable(rows);
  verdict("plan -base, times as long as plan", Math.max(...rows.map((it) => it["×"])), { atMost: 3 });
}
