// `missing-move` and `index-shift`, and their fixes. The cases in cases/moves hold what real Terraform made of those.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { test } from "node:test";
import { findFiles, readCase, recordingOf } from "../conformance/case.mjs";
import { product } from "../conformance/product.mjs";
import { MOVES, NO_MOVES } from "../explain/moves.mjs";
import { asFiles, edited } from "../explain/support.mjs";
import { casePath } from "./cases.mjs";

const findingsOf = async (rule, input) => (await product.check(input)).findings.filter((it) => it.rule === rule);
const shifts = (files, more) => findingsOf("index-shift", { files: asFiles(files), ...more });

for (const { name, files, moves, blocks } of MOVES) {
  test(`missing-move is found once, and its fix keeps the objects: ${name}`, async () => {
    const input = await edited(files);
    const [finding, ...others] = await findingsOf("missing-move", input);
    assert.deepEqual([finding.severity, others], ["error", []]);
    assert.deepEqual(finding.affected.toSorted(), [...new Set(moves.flatMap((move) => move.split(" ")))].sort());

    const fixed = { ...input.files, ...finding.fixes[0].files };
    assert.equal(
      Object.values(fixed)
        .join("")
        .match(/^moved \{/gm).length,
      blocks,
    );
    const { changes, diagnostics } = await product.plan({ ...input, files: fixed });
    const lost = changes.filter(
      (it) => it.symbol.includes("-") && moves.some((move) => move.startsWith(`${it.address} `)),
    );
    assert.deepEqual([diagnostics, lost, changes.filter((it) => it.symbol === "-/+")], [[], [], []]);
  });
}

for (const { name, files } of NO_MOVES) {
  test(`missing-move is quiet: ${name}`, async () => {
    assert.deepEqual(await findingsOf("missing-move", await edited(files)), []);
  });
}

test("objects that only look alike are a warning, and are moved only on request", async () => {
  const input = await edited('resource "random_password" "«db|api»" { length = 16 }\n');
  const [{ severity, fixes }] = await findingsOf("missing-move", input);
  assert.equal(severity, "warning");
  assert.match(fixes[0].givesUp[0], /^Only you can tell/);
  assert.deepEqual((await product.fix(input)).files, {});
});

test("before moved blocks, the advice is to move the state", async () => {
  const input = await edited('resource "null_resource" "«a|b»" { triggers = { a = "b" } }', { version: "0.14" });
  const [{ advice, fixes }] = await findingsOf("missing-move", input);
  assert.deepEqual([advice.includes("terraform state mv"), fixes], [true, []]);
});

const names = 'locals { names = ["b", "a"] }\n';
const counted = (body, count = "length(local.names)") =>
  `resource "terraform_data" "x" {\n  count = ${count}\n  ${body}\n}\n`;
const picking = (count) => counted("triggers_replace = local.names[count.index]", count);

for (const [name, source, severity] of [
  ["a list", names + picking(), "warning"],
  ["element()", names + counted("triggers_replace = element(local.names, count.index)"), "warning"],
  ["a count in a local", `${names}locals { n = true ? length(local.names) : 0 }\n${picking("local.n")}`, "warning"],
  [
    "a map's keys",
    `locals { names = { a = 1, b = 2 } }\n${counted("triggers_replace = keys(local.names)[count.index]")}`,
    "warning",
  ],
  [
    "objects that hold nothing",
    `${names}resource "aws_iam_role_policy_attachment" "x" {
      count      = length(local.names)
      role       = "app"
      policy_arn = "arn:aws:iam::aws:policy/\${local.names[count.index]}"
    }`,
    "note",
  ],
  [
    "a list that only a real read could tell",
    `data "aws_availability_zones" "all" {}\nlocals { names = data.aws_availability_zones.all.names }\n${picking()}`,
    "note",
  ],
  ["objects that are only updated", names + counted("input = local.names[count.index]")],
  ["interchangeable objects", names + counted('triggers_replace = "same"')],
  [
    "objects that are told apart by number",
    names + counted("triggers_replace = count.index\ninput = local.names[count.index]"),
  ],
  ["a plain number", names + picking("2")],
  ["a range", `locals { names = [for i in range(3) : "n\${i}"] }\n${picking()}`],
  ["one element", `locals { names = ["a"] }\n${picking()}`],
  ["another list than the counted one", `${names}locals { sizes = [1, 2] }\n${picking("length(local.sizes)")}`],
  [
    "an argument that is ignored",
    names + counted("triggers_replace = local.names[count.index]\nlifecycle { ignore_changes = [triggers_replace] }"),
  ],
]) {
  test(`index-shift on ${name}: ${severity ?? "nothing"}`, async () => {
    assert.deepEqual(
      (await shifts(source)).map((it) => it.severity),
      severity ? [severity] : [],
    );
  });
}

test("index-shift is only a note in a module whose callers give the list", async () => {
  assert.equal((await shifts(names + picking(), { asModule: true }))[0].severity, "note");
});

test("moves that fit one value of a variable are made only on request", async () => {
  const fixed = async (head) => Object.keys((await product.fix({ files: asFiles(head + picking()) })).files);
  assert.deepEqual(await fixed(names), ["main.tf"]);
  assert.deepEqual(await fixed('variable "names" { default = ["b", "a"] }\nlocals { names = var.names }\n'), []);
  assert.deepEqual(await fixed('locals { names = { default = ["b", "a"] }[terraform.workspace] }\n'), []);
});

test("the fix keeps a BOM, CRLF and a comment after the block", async () => {
  const source = `${names}${picking().trimEnd()} # Größe\n`;
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const fixed = async (text) => (await product.fix({ files: asFiles(text) })).files["main.tf"];
  assert.match(await fixed(source), /\} # Größe\n\nmoved/);
  assert.equal(await fixed(windows(source)), windows(await fixed(source)));
});

for (const [name, source] of [
  ["a secret", `locals { names = [sensitive("hunter2"), "a"] }\n${picking()}`],
  [
    "a literal that becomes a secret",
    `locals { names = ["hunter2", "hunter3"] }\n${counted("triggers_replace = sensitive(local.names[count.index])")}`,
  ],
  ["a duplicate", `locals { names = ["a", "b", "a"] }\n${picking()}`],
  ["the position", names + counted("triggers_replace = [local.names[count.index], count.index]")],
]) {
  test(`for_each is not offered where a key would rest on ${name}`, async () => {
    const [finding] = await shifts(source);
    assert.deepEqual(finding.fixes, []);
    assert.doesNotMatch(JSON.stringify(finding), /hunter2/);
  });
}

test("a set is converted, and a position in a label or another list is kept on request", async () => {
  const set = 'locals { names = toset(["b", "a"]) }\n';
  const [{ fixes }] = await shifts(set + counted("triggers_replace = tolist(local.names)[count.index]"));
  assert.match(fixes[0].files["main.tf"], /triggers_replace = each\.value\n/);
  for (const more of ["tags = { n = count.index }", 'kms_master_key_id = element(["x", "y"], count.index)']) {
    const queue = counted(`name = local.names[count.index]\n${more}`).replace("terraform_data", "aws_sqs_queue");
    const [finding] = await shifts(names + queue);
    assert.match(finding.fixes[0].givesUp[0], /index\(local\.names, each\.value\) still changes/);
  }
});

const changesIn = (real) => real.changes.filter(({ change }) => change.actions[0] !== "no-op");

// Step 2 is the fix: for the edit of step 1 that the `fix:` line names, or else for step 1 itself.
for (const path of findFiles([dirname(casePath("moves/any"))], ".txtar")) {
  test(`${basename(path)}: is offered, and held in Terraform`, async () => {
    const [, rule, unfixed] = readFileSync(path, "utf8").match(/^fix: (\S+)(?: \| (.*))?$/m);
    const { steps } = readCase(path);
    const { state } = await product.apply({ files: steps[0].files });
    const files = unfixed ? (await edited(MOVES.find(({ name }) => name === unfixed).files)).files : steps[0].files;
    const [{ fixes }] = await findingsOf(rule, { files, state });
    const trimmed = (all) => Object.entries(all).map(([name, text]) => [name, text.trim()]);
    assert.deepEqual(trimmed({ ...files, ...fixes[0].files }).sort(), trimmed(steps[1].files).sort());

    const recordings = JSON.parse(readFileSync(recordingOf(path), "utf8"));
    for (const [, ...later] of Object.values(recordings)) {
      assert.deepEqual(
        later.flatMap((real) => real.errors ?? real.applyErrors ?? []),
        [],
      );
      const replaced = later.flatMap(changesIn).filter(({ change }) => change.actions.length > 1);
      assert.deepEqual([replaced, changesIn(later.at(-1))], [[], []]);
      if (!unfixed) assert.deepEqual(changesIn(later[0]), []);
    }
  });
}
