// How grave a finding is, and that one line gives one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { product } from "../conformance/product.mjs";

const findingsIn = async (source, more = {}) =>
  (await product.check({ ...more, files: { "main.tf": source, ...more.files } })).findings;
const levels = async (source, more) => (await findingsIn(source, more)).map((it) => `${it.severity} ${it.rule}`);

const policy = `
resource "aws_sqs_queue" "jobs" { name = "jobs" }
data "aws_iam_policy_document" "send" {
  statement { resources = [aws_sqs_queue.jobs.arn] }
}
resource "aws_iam_policy" "send" { policy = data.aws_iam_policy_document.send.json }
`;

test("a policy document is a note until something is replaced for it", async () => {
  assert.deepEqual(await levels(policy), ["note needless-change"]);
  const restart = 'resource "terraform_data" "app" { triggers_replace = data.aws_iam_policy_document.send.json }';
  assert.deepEqual(await levels(policy + restart), ["error needless-change"]);
});

test("an update that only an edit to a secret sets off is a note", async () => {
  const secret = `
    resource "aws_secretsmanager_secret" "key" { name = "key" }
    data "aws_secretsmanager_secret_version" "key" { secret_id = aws_secretsmanager_secret.key.id }`;
  const user = (argument) =>
    `${secret}\nresource "terraform_data" "app" { ${argument} = data.aws_secretsmanager_secret_version.key.secret_string }`;
  assert.deepEqual(await levels(user("input")), ["note needless-change"]);
  assert.deepEqual(await levels(user("triggers_replace")), ["error needless-change"]);
});

test("a failure of the first apply is a warning, a note once deployed, and an error in the next plan", async () => {
  const source = (name) => `
    resource "terraform_data" "${name}" {}
    resource "terraform_data" "user" { for_each = toset([terraform_data.${name}.id]) }`;
  const { state } = await product.deploy({ files: { "main.tf": source("a") } });
  assert.deepEqual(await levels(source("a")), ["warning unknown-expansion"]);
  assert.deepEqual(await levels(source("a"), { state }), ["note unknown-expansion"]);
  assert.deepEqual(await levels(source("b"), { state }), ["error unknown-expansion", "warning missing-move"]);
});

test("a line in a module that is called twice gives one finding, with the instances of both", async () => {
  const files = { "m/main.tf": 'variable "id" {}\nresource "terraform_data" "x" { for_each = toset([var.id]) }' };
  const call = (name) => `module "${name}" {\n source = "./m"\n id = terraform_data.${name}.id\n}
    resource "terraform_data" "${name}" {}\n`;
  const findings = await findingsIn(call("a") + call("b"), { files });
  assert.deepEqual(
    findings.map(({ affected }) => affected.toSorted()),
    [["module.a.terraform_data.x", "module.b.terraform_data.x"]],
  );
});

const waitingFor = (entries) => `
data "external" "network" {
  program    = ["lookup"]
  depends_on = [${entries}]
}
resource "null_resource" "group" { triggers = data.external.network.result }
`;

test("the entries of one depends_on are one finding, with one fix", async () => {
  const objects = [..."abc"].map((name) => `resource "terraform_data" "${name}" { input = 1 }\n`).join("");
  const [finding, ...others] = await findingsIn(
    objects + waitingFor("terraform_data.a,\n terraform_data.b,\n terraform_data.c"),
  );
  assert.deepEqual(others, []);
  assert.match(finding.message, /The same goes for terraform_data\.. and terraform_data\..\.$/);
  assert.doesNotMatch(finding.fixes[0].files["main.tf"], /depends_on/);
});

test("a depends_on is reported when what it waits for never settles", async () => {
  const source = `resource "null_resource" "ping" { triggers = { at = timestamp() } }${waitingFor("null_resource.ping")}`;
  const finding = (await findingsIn(source)).find(({ rule }) => rule === "needless-change");
  assert.equal(finding.trigger, "in every plan, since null_resource.ping never settles");
  assert.ok(finding.affected.includes("null_resource.group"));
  assert.equal(finding.fixes[0].kind, "drop-depends-on");
});
