import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { product } from "../conformance/product.mjs";
import { filesAt } from "./cases.mjs";

const rulesIn = async (input) => (await product.check(input)).findings.map((finding) => finding.rule);

const rows = readFileSync(new URL("traps.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => line && !line.startsWith("#"))
  .map((line) => line.split(" | "));

for (const [name, versions, rule, step, instance, cured] of rows) {
  test(`${name}: ${rule}`, async () => {
    for (const version of versions.split(" ")) {
      const { findings } = await product.check({ files: filesAt(name, step), version });
      const affected = findings.filter((finding) => finding.rule === rule).flatMap((finding) => finding.affected);
      assert.ok(affected.includes(instance), `${version}: ${affected}`);
      if (cured !== "-") assert.ok(!(await rulesIn({ files: filesAt(name, cured), version })).includes(rule), version);
    }
  });
}

for (const [name, step] of [
  ["classic/flat-reference-needs-one-apply", 1],
  ["classic/implicit-dependency-settles", 1],
  ["classic/managed-value-instead-of-program", 1],
  ["classic/pass-the-object-instead", 2],
]) {
  test(`${name}: a read that waits for good reason is no finding`, async () => {
    for (const version of ["0.12", "0.13", "1.15"]) {
      assert.deepEqual(await rulesIn({ files: filesAt(name, step), version }), [], version);
    }
  });
}

const held = (comment = "", above = "") => `
resource "terraform_data" "logs" { input = 7 }
data "external" "network" {
  program = ["lookup"]
  ${above}
  depends_on = [terraform_data.logs] ${comment}
}
resource "null_resource" "group" { triggers = data.external.network.result }
`;

test("a finding names its line, its trigger and its chain", async () => {
  const [finding, ...others] = (await product.check({ files: { "main.tf": held() } })).findings;
  assert.deepEqual(others, []);
  assert.equal(finding.severity, "error");
  assert.equal(finding.location.start.line, 6);
  assert.equal(finding.trigger, "when terraform_data.logs changes");
  assert.deepEqual(
    finding.chain.map((link) => link.address),
    ["null_resource.group", "data.external.network", "terraform_data.logs"],
  );
});

test("a comment silences the rule that it names, and no other", async () => {
  const rules = (source) => rulesIn({ files: { "main.tf": source } });
  assert.deepEqual(await rules(held("# knownafter:ignore needless-change")), []);
  assert.deepEqual(await rules(held("", "// knownafter:ignore early-read, needless-change")), []);
  assert.deepEqual(await rules(held("# knownafter:ignore early-read")), ["needless-change"]);
});

test("a deferred read that configures a provider is reported", async () => {
  const source = `
    resource "aws_eks_cluster" "main" {
      name     = "main"
      role_arn = "arn:aws:iam::123456789012:role/eks"
      vpc_config { subnet_ids = ["subnet-1"] }
    }
    data "aws_eks_cluster" "main" { name = aws_eks_cluster.main.name }
    provider "kubernetes" { host = data.aws_eks_cluster.main.endpoint }
    resource "kubernetes_namespace_v1" "app" {
      metadata { name = "app" }
    }`;
  const { findings } = await product.check({ files: { "main.tf": source } });
  assert.deepEqual(
    findings.map(({ rule, affected }) => [rule, affected]),
    [["unknown-provider", ["kubernetes_namespace_v1.app"]]],
  );
});

test("a cloud lookup by a name that a new resource has is early, and one by another name is not", async () => {
  const source = (name) => `
    resource "aws_sqs_queue" "jobs" { name = "jobs" }
    data "aws_sqs_queue" "found" { name = "${name}" }`;
  assert.deepEqual(await rulesIn({ files: { "main.tf": source("jobs") } }), ["early-read"]);
  assert.deepEqual(await rulesIn({ files: { "main.tf": source("mail") } }), []);
});

test("a read of a file that the apply rewrites needs a second apply", async () => {
  const source = `
    resource "local_file" "settings" {
      filename = "settings.txt"
      content  = "new"
    }
    data "local_file" "settings" { filename = "settings.txt" }
    resource "terraform_data" "app" { input = data.local_file.settings.content }`;
  assert.ok((await rulesIn({ files: { "main.tf": source, "settings.txt": "old" } })).includes("second-apply"));
});

test("a broken configuration gives its errors and no findings", async () => {
  const { diagnostics, findings } = await product.check({ files: { "main.tf": 'output "a" { value = var.b }' } });
  assert.deepEqual([diagnostics[0].summary, findings], ["Reference to undeclared input variable", []]);
});
