// review, on small repositories with no settings and with .knownafter.hcl.
import assert from "node:assert/strict";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { review } from "../../pkg-js/dist/node.js";
import { cli, commit, folder, git, outputs, refuse, succeed, trap, write } from "./support.mjs";

/** A repository with `edits` in its working tree, where `null` deletes. */
function changed(files, edits) {
  const root = commit(folder(files));
  for (const [path, text] of Object.entries(edits)) {
    if (text === null) rmSync(join(root, path), { recursive: true });
    else write(root, { [path]: text });
  }
  return root;
}

/** Each plan as `folder environment` and a short line for all that it says. */
async function summary(root, options) {
  const { plans } = await review(root, { base: "HEAD", ...options });
  const rows = plans.map(({ folder, environment, changes, unseen, findings, diagnostics }) => [
    [folder, environment].filter(Boolean).join(" "),
    [
      ...changes.map(({ symbol, address }) => `${symbol} ${address.replace("terraform_data.", "")}`),
      ...unseen.map(({ address }) => `? ${address}`.trim()),
      ...findings.map(({ rule }) => rule),
      ...diagnostics.map(({ severity, summary }) => `${severity}: ${summary}`),
    ].join(", "),
  ]);
  return Object.fromEntries(rows);
}

const keyed = (value, name = "a") => `resource "terraform_data" "${name}" {\n  triggers_replace = ${value}\n}\n`;
const SIZED = `variable "size" {}\n${keyed("var.size")}`;
const calls = (source, more = "") => `module "m" {\n  source = "${source}"\n  ${more}\n}\n`;
const template = (text) => `data "template_file" "t" {\n count = var.env == "prod" ? 1 : 0\n template = "${text}"\n}`;
const each = (list, more = "") => `resource "terraform_data" "a" {\n for_each = toset(${list})\n ${more}\n}`;
const PROTECTED = "lifecycle { prevent_destroy = true }";
const optional = (prefix) =>
  `variable "branch" { default = null }\nresource "terraform_data" "a" { input = "${prefix}/$\{var.branch}" }`;

const CASES = {
  "a module reaches its callers, and is no root": [
    { "a/main.tf": calls("../m"), "b/main.tf": calls("../m"), "c/main.tf": keyed(1), "m/main.tf": keyed(1) },
    { "m/main.tf": keyed(2) },
    { a: "-/+ module.m.a", b: "-/+ module.m.a" },
  ],
  "a variables file reaches its own environment, and an example none": [
    { "main.tf": SIZED, "envs/prod.tfvars": "size = 1", "envs/dev.tfvars": "size = 1", "example.tfvars": "size = 1" },
    { "envs/prod.tfvars": "size = 2", "example.tfvars": "size = 2" },
    { ". prod": "-/+ a" },
  ],
  "folders name environments, and a common file joins each root's own": [
    {
      "stacks/app/main.tf": `variable "region" {}\nvariable "size" {}\n${keyed("[var.region, var.size]")}`,
      "stacks/db/main.tf": `variable "region" {}\nvariable "size" {}\n${keyed("var.size")}`,
      ...Object.fromEntries(
        ["prod", "test"].flatMap((name) => [
          [`vars/${name}/common.tfvars`, 'region = "a"'],
          [`vars/${name}/app.tfvars`, "size = 1"],
          [`vars/${name}/db.tfvars`, "size = 1"],
        ]),
      ),
    },
    { "vars/prod/common.tfvars": 'region = "b"', "vars/test/db.tfvars": "size = 2" },
    { "stacks/app prod": "-/+ a", "stacks/db prod": "", "stacks/db test": "-/+ a" },
  ],
  "one file may serve several roots, and a file for something else serves none": [
    {
      "a/main.tf": SIZED,
      "b/main.tf": `variable "zone" {}\n${keyed("var.zone")}`,
      "vars/prod.tfvars": "size = 1\nzone = 1",
      "a/backend.tfvars": "bucket = 1\nkey = 1\nsize = 1",
    },
    { "vars/prod.tfvars": "size = 2\nzone = 2", "a/backend.tfvars": "bucket = 2\nkey = 2\nsize = 2" },
    { "a prod": "-/+ a", "b prod": "-/+ a" },
  ],
  "a variables file that the change empties or breaks is still an environment": [
    { "app/main.tf": SIZED.replace("{}", "{ default = 0 }"), "vars/a.tfvars": "size = 1", "vars/b.tfvars": "size = 1" },
    { "vars/a.tfvars": "", "vars/b.tfvars": "size = " },
    { "app a": "-/+ a", "app b": "error: Missing expression" },
  ],
  "a file that is read reaches its reader, and another file nobody": [
    {
      "a/main.tf": keyed('file(yamldecode(file("where.yaml")).path)'),
      "a/where.yaml": "path: ../data/key",
      "b/main.tf": 'resource "terraform_data" "a" { for_each = fileset("users", "*") }',
      "b/users/x": "",
      "c/main.tf": keyed('file("../data/other")'),
      "data/key": "1",
      "data/other": "1",
    },
    { "data/key": "2", "b/users/y": "", "README.md": "" },
    { a: "-/+ a", b: '+ a["y"]' },
  ],
  "new and deleted roots and environments": [
    { "old/main.tf": keyed(1, "old"), "app/main.tf": SIZED, "app/a.tfvars": "size = 1", "app/b.tfvars": "size = 2" },
    { old: null, "new/main.tf": keyed(2, "new"), "app/b.tfvars": null, "app/c.tfvars": "size = 3" },
    { "app c": "+ a", "app b": "- a, ?", new: "+ new", old: "- old, ?" },
  ],
  "a module whose last call goes is not a new root": [
    { "a/main.tf": calls("../m"), "m/main.tf": keyed(1) },
    { "a/main.tf": "" },
    { a: "- module.m.a" },
  ],
  "a broken folder matters only for what the change breaks": [
    { "untouched/main.tf": "{", "old/main.tf": keyed("var.nope"), "fresh/main.tf": keyed(1) },
    { "old/more.tf": keyed(1, "b"), "fresh/main.tf": keyed("var.nope") },
    {
      fresh: "error: Reference to undeclared input variable",
      old: "?, warning: Reference to undeclared input variable",
    },
  ],
  "the keys that the workspace picks from are the environments": [
    { "main.tf": `locals { sizes = { dev = 1, prod = 1 } }\n${keyed("local.sizes[terraform.workspace]")}` },
    { "main.tf": `locals { sizes = { qa = 1, prod = 2 } }\n${keyed("local.sizes[terraform.workspace]")}` },
    { ". dev": "- a, ?", ". prod": "-/+ a", ". qa": "+ a" },
  ],
  "so is a name that the workspace is compared with": [
    { "main.tf": keyed('terraform.workspace == "prod" ? 1 : 0') },
    { "main.tf": keyed('terraform.workspace == "prod" ? 2 : 0') },
    { ". default": "", ". prod": "-/+ a" },
  ],
  "a root that fails in the default workspace is still reviewed": [
    { "main.tf": keyed('split("-", terraform.workspace)[1]') },
    { "more.tf": keyed(1, "b") },
    { ".": "+ b" },
  ],
  "what a pipeline supplies is no error": [
    {
      ".gitignore": "build/\n*.zip\nvendor",
      "main.tf": `${calls("./vendor/m")}${keyed('[filebase64sha256("app.zip"), module.m.id, var.name]')}
        data "archive_file" "site" {
          type        = "zip"
          source_dir  = "build"
          output_path = "site.zip"
        }
        variable "name" {
          default = "CHANGE ME"
          validation {
            condition     = can(regex("^[a-z]+$", var.name))
            error_message = "Set it."
          }
        }`,
    },
    { "more.tf": keyed(1, "b") },
    { ".": "+ b" },
  ],
  "a missing file that git does not ignore is an error": [
    { "main.tf": "" },
    { "main.tf": keyed('file("gone.txt")') },
    { ".": "error: Invalid function argument" },
  ],
  "a file that neither revision has comes from a pipeline": [
    { "main.tf": keyed('jsondecode(file("people.json")).admins') },
    { "more.tf": keyed(1, "b") },
    { ".": "+ b, warning: File not in the repository" },
  ],
  "a change to what a build product or a program's result is made from is unseen": [
    {
      ".gitignore": "dist/",
      "zip/main.tf": keyed('filebase64sha256("../function/dist/code.zip")'),
      "other/main.tf": keyed('filebase64sha256("../untouched/dist/code.zip")'),
      "program/main.tf": 'data "external" "build" { program = ["sh", "build.sh"] }',
      "plain/main.tf": keyed(1),
    },
    { "function/index.js": "1", "program/src/main.rs": "1", "plain/notes.sh": "1", "untouched/README.md": "1" },
    { program: "?", zip: "?" },
  ],
  "a change that every plan shows is not this one's": [
    { "main.tf": keyed("timestamp()") },
    { "more.tf": keyed(1, "b") },
    { ".": "+ b" },
  ],
  "only new findings count": [
    { "old/main.tf": trap(), "new/main.tf": trap().replace(/ +depends_on.*/, "") },
    { "old/main.tf": `# A comment.\n${trap()}`, "new/main.tf": trap() },
    { new: "needless-change", old: "" },
  ],
  "a refactoring changes nothing": [
    { "main.tf": SIZED },
    { "main.tf": `variable "size" { description = "A size." }\nlocals { n = var.size }\n${keyed("local.n")}` },
    { ".": "" },
  ],
  "an edit that a made-up value hides is unseen": [
    { "main.tf": `variable "env" {}\n${keyed(1).replace("{", '{\n count = var.env == "prod" ? 1 : 0')}` },
    { "main.tf": `variable "env" {}\n${keyed(2).replace("{", '{\n count = var.env == "prod" ? 1 : 0')}` },
    { ".": "? terraform_data.a" },
  ],
  "so is an edit to a data source that it hides": [
    { "main.tf": `variable "env" {}\n${template("a")}` },
    { "main.tf": `variable "env" {}\n${template("b")}` },
    { ".": "? data.template_file.t" },
  ],
  "and a for_each whose keys are made up": [
    { "main.tf": `variable "teams" {}\n${each("var.teams.red")}` },
    { "main.tf": `variable "teams" {}\n${each("var.teams.blue")}` },
    { ".": "? terraform_data.a[*]" },
  ],
  "a list keeps its known elements beside made-up ones, and prevent_destroy does not rest on those": [
    { "main.tf": `variable "teams" {}\n${each('concat(["x"], var.teams.red)', PROTECTED)}` },
    { "main.tf": `variable "teams" {}\n${each('concat(["x", "y"], var.teams.blue)', PROTECTED)}` },
    { ".": '+ a["y"], ? terraform_data.a[*]' },
  ],
  "a count that waits for apply is a finding": [
    { "main.tf": keyed(1, "old") },
    { "main.tf": `${keyed(1, "b")}resource "terraform_data" "a" { count = min(1, length(terraform_data.b.id)) }` },
    { ".": "- old, + a[0], + b, ?, unknown-expansion" },
  ],
  "a module that nothing calls need not work with its defaults": [
    { "modules/a/main.tf": optional("a"), "modules/b/main.tf": "", "modules/c/main.tf": optional("a") },
    { "modules/a/main.tf": optional("b"), "modules/b/main.tf": optional("b"), "modules/c/more.tf": keyed("nope", "c") },
    { "modules/a": "~ a", "modules/b": "+ a", "modules/c": "error: Invalid reference" },
  ],
  "so are the backend, a provider's settings and its version": [
    Object.fromEntries(settings("a", "3.2.1")),
    Object.fromEntries(settings("b", "3.2.2")),
    { ".": "? provider.null, ? terraform, ? provider.aws" },
  ],
};

function* settings(name, version) {
  yield ["main.tf", `terraform {\n backend "s3" { key = "${name}" }\n}\nprovider "aws" { profile = "${name}" }`];
  yield [".terraform.lock.hcl", `provider "registry.terraform.io/hashicorp/null" {\n version = "${version}"\n}`];
}

for (const [name, [files, edits, expected]] of Object.entries(CASES)) {
  test(name, async () => assert.deepEqual(await summary(changed(files, edits)), expected));
}

test("a renamed root or variables file is compared with its old self", async () => {
  const files = { "old/main.tf": SIZED + keyed(1, "b"), "old/prod.tfvars": "size = 1", "old/dev.tfvars": "size = 2" };
  const root = commit(folder(files));
  renameSync(join(root, "old/prod.tfvars"), join(root, "old/production.tfvars"));
  renameSync(join(root, "old"), join(root, "new"));
  write(root, { "new/dev.tfvars": "size = 3" });
  assert.deepEqual(await summary(root), { "new dev": "-/+ a", "new production": "" });
});

test("a linked file reaches the roots that link to it, and annotations point at the file itself", async () => {
  const root = folder({ "shared/common.txt": keyed(1), "a/own.tf": "" });
  symlinkSync("../shared/common.txt", join(root, "a/common.tf"));
  write(commit(root), { "shared/common.txt": keyed(2) });
  assert.deepEqual(await summary(root), { a: "-/+ a" });
  assert.match(succeed(root, "review -base=HEAD -format=github"), /^::warning .*file=shared\/common\.txt,line=2,/);
});

const SETTINGS = `exclude = ["templates"]
root "apps/*" {
  environment "live" {
    var_files = ["../../values/live.hcl"]
    workspace = "blue"
    pins      = ["../../values/pins.json"]
  }
}
rules { needless-change = "note" }
`;
const configured = (size) => ({
  ".knownafter.hcl": SETTINGS,
  "apps/web/main.tf": `${SIZED}${trap()}output "o" { value = [var.size, terraform.workspace] }`,
  "values/live.hcl": `size = ${size}`,
  "values/pins.json": '{ "data.aws_vpc.main": { "id": "vpc-1" } }',
  "templates/new/main.tf": `{ ${size}`,
});

test(".knownafter.hcl names environments, exclusions and levels for every command", async () => {
  const root = changed(configured(1), configured(2));
  assert.deepEqual(await summary(root), { "apps/web live": "-/+ a" });
  assert.deepEqual(outputs(root, ["-environment=live", "apps/web"]), { o: [2, "blue"] });
  refuse(root, "plan -environment=dev apps/web", /no environment "dev"\. It has live/);
  for (const args of ["check -recursive -json", "check -json apps/web templates/new/main.tf"]) {
    const { folders } = JSON.parse(succeed(root, args));
    const levels = folders.map(({ folder, findings }) => [folder, ...findings.map(({ severity }) => severity)]);
    assert.deepEqual(levels, [["apps/web", "note"]], args);
  }
});

for (const [text, message] of [
  ['exclud = ["a"]', /\.knownafter\.hcl:1: .*Did you mean "exclude"/],
  ['\nroot "nope" {}', /\.knownafter\.hcl:2: No folder with configuration files matches "nope"/],
  ['rules { early = "off" }', /Unknown rule.*early-read/],
  ['rules { early-read = "loud" }', /Unknown level.*off/],
  ['root "." {\n environment "a" { var_files = ["gone.tfvars"] }\n}', /environment "a" needs .*gone\.tfvars/],
]) {
  test(`the setting ${JSON.stringify(text)} is refused`, () => {
    refuse(changed({ "main.tf": keyed(1) }, { ".knownafter.hcl": text }), "review -base=HEAD", message);
  });
}

test("a change that mends the settings can be reviewed", async () => {
  const root = changed({ "main.tf": keyed(1), ".knownafter.hcl": "{" }, { ".knownafter.hcl": "", "main.tf": keyed(2) });
  assert.deepEqual(await summary(root), { ".": "-/+ a" });
});

test("the base is by default the merge base with the default branch", () => {
  const root = commit(folder({ "main.tf": keyed(1) }));
  git(root, "branch", "--move", "odd");
  refuse(root, "review", /No default branch was found.*-base/);
  git(root, "branch", "--move", "main");
  git(root, "branch", "feature");
  commit(write(root, { "later.tf": keyed(1, "later") }));
  git(root, "switch", "--quiet", "feature");
  commit(write(root, { "mine.tf": keyed(1, "mine") }));
  assert.match(succeed(root, "review"), /the merge base with main[\s\S]*Review: 1 to add\.\n$/);
  refuse(folder({ "main.tf": "" }), "review", /needs a git repository/);
});

const PROD = { "app/prod.tfvars": "size = 1", "app/dev.tfvars": "size = 2" };
const source = (retention) => `variable "size" {}\n${trap(retention)}`;
const surprising = changed({ "app/main.tf": source(7), ...PROD }, { "app/main.tf": source(30) });

test("a replacement comes first, with its root cause, once for the environments that fare alike", () => {
  const text = succeed(surprising, "review -base=HEAD");
  assert.match(
    text,
    /-\/\+ aws_security_group\.web\n +● aws_cloudwatch_log_group\.app {2}app\/main\.tf:4\n.*\n +in app \(dev, prod\)\n/,
  );
  assert.match(text, /Plans\n\n {2}app \(dev, prod\): 1 to replace, 1 to change\n/);
  const markdown = succeed(surprising, "review -base=HEAD -format=markdown");
  assert.match(markdown, /### Destroyed or replaced[\s\S]*app\/main\.tf:4[\s\S]*### Plans[\s\S]*This is a simulation/);
});

test("check fails a module that nothing calls only for what no caller could mend", () => {
  succeed(folder({ "modules/a/main.tf": optional("a") }), "check -recursive");
  refuse(folder({ "a/main.tf": optional("a") }), "check -recursive", /Invalid template interpolation value/);
});

test("threads change nothing in the output, and a wrong count is refused", () => {
  const names = ["a", "b", "c", "d", "e"];
  const files = (days) =>
    Object.fromEntries(
      names.map((name, at) => [
        `${name}/main.tf`,
        trap(days) + keyed(at === 3 ? 'fileexists("../../outside")' : days) + "\n".repeat(at),
      ]),
    );
  const root = join(folder({ outside: "" }), "repository");
  write(commit(write(root, files(7))), files(30));
  for (const command of ["check -recursive", "review -base=HEAD", "review -base=HEAD -json"]) {
    const alone = cli(root, `${command} -threads=1`);
    assert.match(alone.stdout, /aws_security_group\.web/);
    assert.deepEqual(cli(root, `${command} -threads=3`), alone);
  }
  refuse(root, "check -threads=0", /-threads cannot be "0"/);
});

test("-fail-on can name destroys", () => {
  const status = (flag) => cli(surprising, `review -base=HEAD -format=json -fail-on=${flag}`).status;
  assert.deepEqual([status("warning"), status("error,destroy")], [0, 2]);
  refuse(surprising, "review -fail-on=loud", /-fail-on cannot be "loud"/);
});

test("Markdown fits a comment, keeps the gravest, and holds no markup of the user's", () => {
  const many = (value) => Array.from({ length: 700 }, (_, at) => keyed(`"${value}${at}"`, `r${at}`)).join("");
  const hostile = 'resource "terraform_data" "k" { for_each = toset(["@all | `x` <b>"]) }';
  const markdown = succeed(
    changed({ "main.tf": many("a") }, { "main.tf": many("b") + hostile }),
    "review -base=HEAD -format=markdown",
  );
  assert.ok(markdown.length < 65_536);
  assert.match(markdown, /^## knownafter review: 700 to replace, 1 to add\n\n### Destroyed[\s\S]*more did not fit/);
  assert.doesNotMatch(markdown.replace(/```text[\s\S]*?```|``.*``/g, ""), /@all|<b>/);
});

test("plan and graph leave out ordinary reads, but not one that runs ahead of a change", () => {
  const root = folder({
    "main.tf": `data "aws_region" "ordinary" {}
      resource "aws_s3_bucket" "a" { bucket = "a" }
      locals { name = aws_s3_bucket.a.bucket }
      data "aws_s3_bucket" "early" { bucket = local.name }`,
  });
  for (const command of ["plan", "graph"]) {
    assert.match(succeed(root, command), /data\.aws_s3_bucket\.early/, command);
    assert.doesNotMatch(succeed(root, command), /ordinary/, command);
  }
  assert.match(succeed(root, "plan"), /1 other data source is read during plan/);
});

test("a root need not work in an environment that has only the common file", async () => {
  const files = (size) => ({
    "app/main.tf": `variable "env" {}\n${SIZED}output "o" { value = { prod = 1 }[var.env] }`,
    "vars/prod/app.tfvars": "size = 1",
    "vars/prod/common.tfvars": `env = "prod"\nsize = ${size}`,
    "vars/test/common.tfvars": `env = "test"\nsize = ${size}`,
  });
  const root = changed(files(1), files(2));
  assert.deepEqual(await summary(root), { "app prod": "" });
  succeed(root, "check -recursive");
});

test("files that git-crypt has not unlocked are a pipeline's, and an edit to one is unseen", async () => {
  const main = (size) => `variable "key" {}
    resource "terraform_data" "a" { input = [var.key, file("key.pem"), ${size}] }`;
  const locked = (text) => `\0GITCRYPT\0${text}`;
  const files = { "main.tf": main(1), "terraform.tfvars": locked("a"), "key.pem": locked("b") };
  const warnings = "warning: Encrypted file not read, warning: Encrypted file not read";
  const root = changed(files, { "main.tf": main(2) });
  assert.deepEqual(await summary(root), { ".": `~ a, ${warnings}` });
  assert.match(cli(root, "check").stderr, /terraform\.tfvars is encrypted, so defaults and stand-ins/);
  refuse(root, "plan", /terraform\.tfvars is encrypted\. Run "git-crypt unlock"/);
  for (const path of ["terraform.tfvars", "key.pem"])
    assert.deepEqual(await summary(changed(files, { [path]: locked("c") })), { ".": `?, ${warnings}` });
});
