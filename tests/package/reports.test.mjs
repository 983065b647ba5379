// `check` in CI.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv-draft-04";
import { cli, commit, folder, ROOT, read, succeed, trap } from "./support.mjs";

const ODD = "@team #1 <img src=x> ``` [a](b) {0} 100% \\n::error::x";
const repository = commit(
  folder({
    "envs/a, b/main.tf": trap().replace('name   = "web"', `for_each = toset(["${ODD}"])`),
    "envs/clean/main.tf": 'variable "required" {}\nresource "terraform_data" "a" { input = var.required }',
    "envs/clean/.terraform/modules/x/main.tf": "{",
    "broken/main.tf": "resource {",
  }),
);
const envs = join(repository, "envs");

test("the exit code follows -fail-on, and an error outranks a finding", () => {
  const status = (args) => cli(repository, `check ${args}`).status;
  assert.equal(status("envs/clean"), 0);
  assert.equal(status("-recursive envs"), 2);
  assert.equal(status("-recursive -fail-on=error envs"), 2);
  assert.equal(status("-recursive -fail-on=never envs"), 0);
  assert.equal(status("-recursive -fail-on=never"), 1);
  const updateOnly = folder({
    "main.tf": trap().replace("vpc_id = data.aws_vpc.main.id", "tags = { a = data.aws_vpc.main.id }"),
  });
  assert.deepEqual([cli(updateOnly, "check").status, cli(updateOnly, "check -fail-on=error").status], [2, 0]);
});

test("files stand for their folders, once each, and a broken folder does not stop the rest", () => {
  const { stdout } = cli(repository, [
    "check",
    "-json",
    "broken",
    "envs/a, b/main.tf",
    "envs/a, b",
    "envs/clean/main.tf",
  ]);
  const summary = JSON.parse(stdout).folders.map((each) => [
    each.folder,
    each.diagnostics.length,
    each.findings.map(({ rule }) => rule),
  ]);
  assert.deepEqual(summary, [
    ["broken", 1, []],
    ["envs/a, b", 0, ["needless-change"]],
    ["envs/clean", 0, []],
  ]);
});

test("outside a repository, -recursive lets folders use each other", () => {
  const root = folder({ "env/main.tf": 'module "m" { source = "../m" }', "m/main.tf": "" });
  assert.deepEqual([cli(root, "check env").status, cli(root, "check -recursive").status], [1, 0]);
});

test("text names the rule, the line and the total", () => {
  const stdout = succeed(envs, "check -recursive -fail-on=never");
  assert.match(stdout, /error needless-change[\s\S]*a, b\/main\.tf:8:[\s\S]*1 finding \(1 error\) in 2 folders/);
});

test("SARIF is valid, with paths from the repository's root", () => {
  const schema = JSON.parse(read(ROOT, "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
  const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);
  const log = JSON.parse(cli(envs, "check -recursive -format=sarif . ../broken").stdout);
  assert.ok(validate(log), JSON.stringify(validate.errors));
  const [{ results, invocations, tool }] = log.runs;
  const { artifactLocation, region } = results[0].locations[0].physicalLocation;
  assert.deepEqual([artifactLocation.uri, region.startLine], ["envs/a%2C%20b/main.tf", 8]);
  assert.equal(tool.driver.rules[results[0].ruleIndex].id, results[0].ruleId);
  assert.match(results[0].message.text, /\\\[a\\\]\(b\) \{\{0\}\}/);
  assert.equal(invocations[0].executionSuccessful, false);
});

test("a GitHub annotation is one line, whatever the names hold", () => {
  const [annotation, ...rest] = succeed(envs, "check -recursive -format=github -fail-on=never").trimEnd().split("\n");
  assert.match(annotation, /^::error title=knownafter needless-change,file=envs\/a%2C b\/main\.tf,line=8,.*100%25/);
  assert.deepEqual(rest, ["1 finding (1 error) in 2 folders."]);
});

test("in Markdown, names and values are inside code", () => {
  const markdown = succeed(envs, "check -recursive -format=markdown -fail-on=never");
  assert.match(markdown, /@team/);
  const outsideCode = markdown.replace(/^(`{3,})text\n[\s\S]*?\n\1$/gm, "");
  assert.doesNotMatch(outsideCode, /@team|<img|\[a\]|```/);
  assert.match(outsideCode, /#### error: `needless-change` at `envs\/a, b\/main\.tf:8`/);
});
