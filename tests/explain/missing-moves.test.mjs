// Which destroyed objects are the ones that a plan creates elsewhere, and their twins that are not.
import assert from "node:assert/strict";
import { test } from "node:test";
import { product } from "../conformance/product.mjs";
import { MOVES, NO_MOVES } from "./moves.mjs";
import { edited } from "./support.mjs";

const movesIn = ({ changes }) =>
  changes.flatMap((it) => (it.createdAgainAt ? `${it.address} ${it.createdAgainAt}` : []));

for (const { name, files, moves } of MOVES) {
  test(`a move is seen, in a simulated plan and in a JSON one: ${name}`, async () => {
    const input = await edited(files);
    const plan = await product.plan(input);
    assert.deepEqual(movesIn(plan), moves);
    assert.deepEqual(movesIn(await product.explain({ plan: JSON.stringify(plan.json), files: input.files })), moves);
  });
}

for (const { name, files } of NO_MOVES) {
  test(`no move is seen: ${name}`, async () => {
    const plan = await product.plan(await edited(files));
    assert.ok(plan.changes.length > 0);
    assert.deepEqual(movesIn(plan), []);
  });
}

test("why says so at both ends", async () => {
  const input = await edited('resource "terraform_data" "«old|new»" { triggers_replace = "a" }');
  const sentence = async (name) =>
    (await product.why(input, `terraform_data.${name}`)).explanations[0].chain[0].message;
  assert.match(await sentence("old"), /The same object is created at terraform_data.new: a `moved` block/);
  assert.match(await sentence("new"), /The same object is destroyed at terraform_data.old/);
});

test("each of thousands of objects finds its own", async () => {
  const { changes } = await product.plan(
    await edited(`locals { names = [for i in range(1000) : "n\${i}"] }
      resource "terraform_data" "a" {
        «count = 1000|for_each = toset(local.names)»
        triggers_replace = «local.names[count.index]|each.key»
      }
      resource "terraform_data" "b" {
        «count = 1000|for_each = terraform_data.a»
        triggers_replace = «terraform_data.a[count.index]|each.value».id
      }`),
  );
  const moves = movesIn({ changes });
  assert.equal(moves.filter((move) => /^(\S+)\[(\d+)\] \1\["n\2"\]$/.test(move)).length, 2000);
});
