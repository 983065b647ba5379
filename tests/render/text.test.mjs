// The parts of the plan text that the conformance scores do not compare. The expected texts are from real runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { product } from "../conformance/product.mjs";

const main = (text) => ({ "main.tf": text });
const resource = (name, body = "") => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const after = async (before, text, more) => {
  const { state } = await product.apply({ files: main(before), ...more });
  return product.plan({ files: main(text), state, ...more });
};

test("a plan with nothing to do says so", async () => {
  assert.equal(
    (await product.plan({ files: main("") })).text,
    `No changes. Your infrastructure matches the configuration.

Terraform has compared your real infrastructure against your configuration
and found no differences, so no changes are needed.
`,
  );
  assert.equal(
    (await product.plan({ files: main(""), destroy: true, version: "opentofu-1.11.5" })).text,
    `No changes. No objects need to be destroyed.

Either you have not created any objects yet or the existing objects were
already deleted outside of OpenTofu.
`,
  );
});

test("a plan that only changes outputs has no legend", async () => {
  assert.equal(
    (await product.plan({ files: main('output "a" { value = 1 }') })).text,
    `Changes to Outputs:
  + a = 1

You can apply this plan to save these new output values to the Terraform
state, without changing any real infrastructure.
`,
  );
});

test("the legend lists the symbols in use, and each change knows its lines", async () => {
  const { text, changes } = await after(
    resource("a") + resource("b") + resource("c"),
    resource("a", "input = 1") + resource("b", "triggers_replace = 1"),
  );
  const opening = `Terraform used the selected providers to generate the following execution
plan. Resource actions are indicated with the following symbols:
  ~ update in-place
  - destroy
-/+ destroy and then create replacement

Terraform will perform the following actions:
`;
  assert.equal(text.slice(0, opening.length), opening);
  assert.equal(changes.length, 3);
  for (const { address, lines } of changes) {
    const own = text.split("\n").slice(lines[0] - 1, lines[1]);
    assert.ok(own[0].startsWith(`  # ${address} `) && own.at(-1) === "    }" && !own.includes(""), own.join("\n"));
  }
});

test("OpenTofu names itself and counts what it forgets", async () => {
  const removed = "removed {\n  from = terraform_data.a\n  lifecycle { destroy = false }\n}\n";
  const { text } = await after(resource("a"), removed, { version: "opentofu-1.11.5" });
  assert.match(text, /^ {2}\. forget\n\nOpenTofu will perform/m);
  assert.match(text, /^ {2}# terraform_data.a will be removed from the OpenTofu state but will not be destroyed$/m);
  assert.match(text, /^Plan: 0 to add, 0 to change, 0 to destroy, 1 to forget\.$/m);
});

for (const wrap of ["S", "[S]", "{ a = S }", "jsonencode({ a = S })", '"a\\n${S}"', "toset([S])"]) {
  test(`a secret in ${wrap} is never printed, nor is the copy that Terraform leaves unmarked`, async () => {
    const holding = (secret) => resource("a", `input = ${wrap.replace("S", `sensitive("${secret}")`)}`);
    for (const next of [holding("hunter3"), resource("a", "input = 1"), ""]) {
      const { text } = await after(holding("hunter2"), next);
      assert.match(text, /\(sensitive value\)/);
      assert.doesNotMatch(text, /hunter/);
    }
  });
}
