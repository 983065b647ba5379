// Each case in cases/fixes starts with the files that a fix gives, and then makes the edit that sprang the trap.
// Its recording is what real Terraform did with them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { test } from "node:test";
import { findFiles, readCase, recordingOf } from "../conformance/case.mjs";
import { product } from "../conformance/product.mjs";
import { casePath, filesAt } from "./cases.mjs";

const withoutLastLineEnd = (files) => Object.entries(files).map(([path, text]) => [path, text.replace(/\n$/, "")]);
const kinds = new Set();

for (const path of findFiles([dirname(casePath("fixes/any"))], ".txtar")) {
  const [name, step, kind] = readFileSync(path, "utf8")
    .match(/^fix: (.*)$/m)[1]
    .split(" | ");
  const { steps, versions } = readCase(path);
  kinds.add(kind);

  test(`${basename(path)}: is offered, and held in Terraform`, async () => {
    const [version, files] = [versions[0], filesAt(name, step)];
    const { findings } = await product.check({ files, version });
    const finding = findings.find(({ fixes }) => fixes.some((fix) => fix.kind === kind));
    const fixed = { ...files, ...finding.fixes.find((fix) => fix.kind === kind).files };
    assert.deepEqual(withoutLastLineEnd(fixed).sort(), withoutLastLineEnd(steps[0].files).sort());

    const recorded = JSON.parse(readFileSync(recordingOf(path), "utf8"))[version];
    assert.equal(recorded.length, steps.length);
    assert.deepEqual(
      recorded.flatMap((real) => real.errors ?? real.applyErrors ?? []),
      [],
    );
    const changed = (real) =>
      real.changes.map((change) => change.address).filter((it) => finding.affected.includes(it));
    if (finding.rule === "needless-change") assert.deepEqual(recorded.slice(1).flatMap(changed), []);
    assert.deepEqual(changed(recorded.at(-1)), []);
  });
}

test("every kind of fix has been through Terraform", () => {
  assert.deepEqual([...kinds].sort(), [
    "add-dependency",
    "drop-depends-on",
    "ignore-changes",
    "narrow-depends-on",
    "own-attributes",
    "pass-attribute",
    "template-data-source",
    "templatefile",
    "through-local",
    "use-brackets",
    "use-resource",
    "wait-by-reference",
  ]);
});

test("a lookup by a Name tag gives way to the object's attribute", async () => {
  const files = {
    "main.tf": `resource "aws_vpc" "main" { tags = { Name = "main" } }
module "web" {
  source     = "./web"
  network    = "main"
  depends_on = [aws_vpc.main]
}
`,
    "web/main.tf": `variable "network" {}
data "aws_vpc" "main" { tags = { Name = var.network } }
resource "aws_security_group" "web" { vpc_id = data.aws_vpc.main.id }
`,
  };
  const fixed = await product.fix({ files });
  assert.match(fixed.files["main.tf"], /= aws_vpc\.main\.id\n\}/);
  assert.deepEqual(fixed.remaining, []);
});

const bucket = `# Keep me.
resource "terraform_data" "bucket" { input = "label" }
data "template_file" "policy" {
  template   = "on \${local.id}" # and me
  depends_on = [terraform_data.bucket]
}
locals { id = terraform_data.bucket.id }
resource "terraform_data" "policy" { input = data.template_file.policy.rendered }
`;

test("a depends_on that references imply is dropped, keeping comments, the BOM and CRLF", async () => {
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const { files, applied, remaining, diff } = await product.fix({ files: { "main.tf": windows(bucket) } });
  const realigned = bucket
    .replace("  depends_on = [terraform_data.bucket]\n", "")
    .replace("template   =", "template =");
  assert.equal(files["main.tf"], windows(realigned));
  assert.deepEqual([applied.map((fix) => fix.givesUp), remaining], [[[]], []]);
  assert.match(diff, /^--- a\/main.tf\n\+\+\+ b\/main.tf\n.*^- {2}depends_on/ms);
});

test("a fix that gives up an ordering says which, and is applied only on request", async () => {
  const input = { files: filesAt("classic/depends-on-perpetual-replace", 1) };
  assert.deepEqual((await product.fix(input)).files, {});
  const { applied } = await product.fix(input, { giveUpOrdering: true });
  assert.ok(applied[0].givesUp.includes("local_file.payload no longer waits for null_resource.rollout."));
});

test("a cure for an early read that would cause a needless change is not offered", async () => {
  const { findings } = await product.check({ files: filesAt("reports/known-name-finds-no-network-yet", 3) });
  assert.deepEqual(
    findings[0].fixes.map((fix) => fix.title),
    ["Make the lookup wait for the id of local_file.analytics"],
  );
});

test("a downloaded module is never edited", async () => {
  const modules = [{ Key: "store", Source: "registry.terraform.io/acme/store/aws", Dir: ".terraform/modules/store" }];
  const files = {
    "main.tf": 'module "store" { source = "acme/store/aws" }',
    ".terraform/modules/modules.json": JSON.stringify({ Modules: modules }),
    ".terraform/modules/store/main.tf": bucket,
  };
  const result = await product.fix({ files }, { giveUpOrdering: true });
  assert.deepEqual([result.files, result.remaining.map((finding) => finding.rule)], [{}, ["needless-change"]]);
});

test("many reads of one resource are cured by one local", async () => {
  const pair = (name) => `
data "template_file" "${name}" { template = terraform_data.bucket.id }
resource "terraform_data" "${name}" { input = data.template_file.${name}.rendered }`;
  const source = `resource "terraform_data" "bucket" { input = 1 }${[..."abcdefghij"].map(pair).join("")}\n`;
  const { files, remaining } = await product.fix({ files: { "main.tf": source } });
  assert.deepEqual([files["main.tf"].match(/terraform_data\.bucket\.id/g).length, remaining], [1, []]);
});
