// Scratch folders, the built command, and the configurations that the package's tests share.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "pkg-js/dist/cli.js");
export const tool = (name) => join(ROOT, "node_modules/.bin", name);

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "knownafter-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function write(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export const folder = (files = {}) => write(mkdtempSync(join(scratch, "case-")), files);
export const read = (...parts) => readFileSync(join(...parts), "utf8");

/** Without the settings of the developer's shell, and of the npm that runs the tests. */
export const ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(TF_|TFENV_|TOFUENV_|ASDF_|MISE_|GITHUB_|GIT_|NO_COLOR|NODE_TEST|npm_(package|lifecycle|command|config_(local_)?prefix))/.test(
        name,
      ),
  ),
);

export function run(cwd, program, args, { env, input = "" } = {}) {
  const options = { cwd, env: { ...ENV, ...env }, input, encoding: "utf8", maxBuffer: 1 << 28 };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (status === null) throw error ?? new Error(`${program} was killed:\n${stderr}`);
  return { status, stdout, stderr };
}

export function mustRun(cwd, program, args, options) {
  const { status, stdout, stderr } = run(cwd, program, args, options);
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

const words = (args) => (Array.isArray(args) ? args : args.split(" "));
export const cli = (cwd, args, options) => run(cwd, process.execPath, [CLI, ...words(args)], options);
export const succeed = (cwd, args, options) => mustRun(cwd, process.execPath, [CLI, ...words(args)], options);

/** Asserts that the command ends with 1 and a message, and gives the message on one line. */
export function refuse(cwd, args, pattern, options) {
  const { status, stderr } = cli(cwd, args, options);
  const message = stderr.replace(/\s+/g, " ");
  assert.equal(status, 1, message);
  assert.match(message, pattern);
  assert.doesNotMatch(stderr, /^\s+at /m);
  return message;
}

const GIT_AUTHOR = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];

export const git = (root, ...args) => mustRun(root, "git", args);

export function commit(root) {
  mustRun(root, "git", ["init", "--quiet"]);
  mustRun(root, "git", ["add", "--all"]);
  mustRun(root, "git", [...GIT_AUTHOR, "commit", "--quiet", "--message", "Test"]);
  return root;
}

/** The plan's outputs, by name. */
export function outputs(cwd, args = [], options = {}) {
  const plan = JSON.parse(succeed(cwd, ["plan", "-json", ...args], options));
  return Object.fromEntries(Object.entries(plan.output_changes).map(([name, change]) => [name, change.after]));
}

/** A change to the log group defers the read, which replaces the security group for nothing. */
export const trap = (retention = 7) => `resource "aws_cloudwatch_log_group" "app" {
  name              = "app"
  retention_in_days = ${retention}
}

data "aws_vpc" "main" {
  default    = true
  depends_on = [aws_cloudwatch_log_group.app]
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = data.aws_vpc.main.id
}
`;

/** The same harm from a direct reference, which has a cure that gives up nothing. */
export const CURABLE = `resource "terraform_data" "settings" {
  input            = "a"
  triggers_replace = "blue"
}

# This comment outlives the fix.
data "template_file" "script" {
  template = "colour=$\${colour}"
  vars     = { colour = terraform_data.settings.triggers_replace }
}

resource "terraform_data" "server" {
  triggers_replace = data.template_file.script.rendered
}
`;

export const SMALL = `resource "terraform_data" "a" {
  input = "one"
}

data "template_file" "t" {
  template = terraform_data.a.id
}
`;

const unit = (name) =>
  `include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = "../../modules//${name}"\n}\n`;

/** Two Terragrunt units, of which one uses the other's output. */
export const UNITS = {
  "live/root.hcl": 'inputs = { owner = "net" }\n',
  "live/vpc/terragrunt.hcl": `${unit("vpc")}inputs = { cidr = "10.0.0.0/16" }\n`,
  "live/app/terragrunt.hcl": `${unit("app")}dependency "vpc" {\n  config_path = "../vpc"\n}\ninputs = { vpc_id = dependency.vpc.outputs.id, name = "web" }\n`,
  "modules/vpc/main.tf": `variable "cidr" {}
variable "owner" {}
resource "aws_vpc" "main" {
  cidr_block = var.cidr
  tags       = { owner = var.owner }
}
output "id" { value = aws_vpc.main.id }
`,
  "modules/app/main.tf": `variable "vpc_id" {}
variable "name" {}
resource "aws_security_group" "web" {
  name   = var.name
  vpc_id = var.vpc_id
}
`,
};
