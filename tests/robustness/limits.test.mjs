import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, check, compare, evaluate, explain, fix, plan, why } from "knownafter";
import { holder, main, output, series, stateOf, times } from "./build.mjs";
import { DEEP_SHAPES, LONG_CHAINS } from "./large.mjs";
import { TOO_LARGE, TOO_LARGE_PLANS } from "./too-large.mjs";

/** Each gives an outcome. Copying a plan's result renders all of its parts. */
const VERBS = {
  plan: async (input) => ({ ...(await plan(input)) }),
  apply,
  check,
  fix,
  compare: async (input) => (await compare(input, { versions: [input.version ?? "1.15", "1.5"] })).releases[0],
  evaluate: (input) => evaluate(input, "1"),
  why: (input) => why(input, "terraform_data.a"),
};
const NAMES = Object.keys(VERBS);

/** With EVERY_VERB=1 each input goes through all of them. Otherwise the inputs take turns, which is much quicker. */
const verbsFor = (position) => (process.env.EVERY_VERB ? NAMES : [NAMES[position % NAMES.length]]);
const errors = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error");

async function assertRefused(outcome, limit, verb) {
  const problems = errors(outcome).map(({ summary, detail }) => `${summary}: ${detail}`.slice(0, 300));
  assert.match(problems[0] ?? "no error", new RegExp(limit), verb);
  assert.match((await plan(main(holder("a", "1")))).text, /1 to add/, "the next call");
}

for (const [position, [name, [limit, make, onlyVerb]]] of Object.entries(TOO_LARGE).entries()) {
  test(`refused: ${name}`, async () => {
    const input = make();
    for (const verb of onlyVerb ? [onlyVerb] : verbsFor(position))
      await assertRefused(await VERBS[verb](input), limit, verb);
  });
}

for (const [name, [limit, make]] of Object.entries(TOO_LARGE_PLANS)) {
  test(`refused by explain: ${name}`, async () => assertRefused(await explain(make()), limit));
}

test("refused by evaluate: a value too long to print", async () => {
  const wide = '[for i in range(1000) : [for j in range(1000) : format("%200s", "")]]';
  await assertRefused(await evaluate(output("1"), wide), "in one plan|steps of evaluation");
});

test("an apply that meets a limit keeps the state that it was given", async () => {
  const { state } = await apply(main(holder("a", "1")));
  const applied = await apply(main(`${holder("a", "2")}resource "random_id" "a" { byte_length = 1e9 }`, { state }));
  await assertRefused(applied, "in one random result");
  assert.deepEqual(JSON.parse(applied.state).resources, JSON.parse(state).resources);
});

test("thousands of mistakes among thousands of names are each reported", async () => {
  const mistakes = times(10_000, (at) => `e${at} = local.w${at}`);
  assert.equal(errors(await plan(main(`${series(10_000, "1", "X")}locals {\n${mistakes}\n}`))).length, 10_000);
  assert.ok(errors(await plan(output(`[${times(40_000, (at) => `"a" + ${at}`, ",")}]`))).length >= 1000);
});

test("hints stop after many mistakes, and come back with the next call", async () => {
  const mistakes = `${series(5000, "1", "X")}locals {\n${times(5000, (at) => `e${at} = local.vv${at}`)}\n}`;
  const hinted = errors(await plan(main(mistakes))).filter(({ detail }) => detail.includes("Did you mean"));
  assert.ok(hinted.length > 0 && hinted.length < 5000, `${hinted.length} hints`);
  assert.match(errors(await plan(main("locals {\nname = 1\nother = local.nme\n}")))[0].detail, /Did you mean "name"/);
});

test("thousands of moved and removed blocks, targets and replacements each take effect", async () => {
  const address = (name, key) => `terraform_data.${name}[${key}]`;
  const gone = times(5000, (at) => holder(`gone${at}`, "1"));
  const { state } = await apply(main(holder("a", "1", "count = 5000") + gone));
  const source =
    holder("a", "1", `for_each = {${times(5000, (at) => `k${at} = 1`)}}`) +
    times(5000, (at) => `moved {\nfrom = ${address("a", at)}\nto = ${address("a", `"k${at}"`)}\n}\n`) +
    times(4000, (at) => `removed {\nfrom = terraform_data.gone${at}\nlifecycle { destroy = false }\n}`);
  const replace = times(3000, (at) => address("a", `"k${at}"`)).split("\n");
  const targets = ["terraform_data.a", ...times(4500, (at) => `terraform_data.gone${at}`).split("\n")];
  const { changes, diagnostics } = await plan(main(source, { state, replace, targets }));
  assert.deepEqual(errors({ diagnostics }), []);
  const counts = ["", "-/+", ".", "-"].map((symbol) => changes.filter((change) => change.symbol === symbol).length);
  assert.deepEqual(counts, [2000, 3000, 4000, 500]);
});

test("an index in the billions in a state is only an instance to destroy", async () => {
  const state = stateOf('{"index_key":2000000000,"attributes":{"id":"a"}}')
    .replace("terraform_data", "null_resource")
    .replace("terraform.io/builtin/terraform", "registry.terraform.io/hashicorp/null");
  const source = 'resource "null_resource" "a" { count = 1 }\noutput "a" { value = null_resource.a }';
  assert.match((await plan(main(source, { state, version: "0.13" }))).text, /1 to add, 0 to change, 1 to destroy/);
});

test("a place far into a long line is counted in UTF-16 units", async () => {
  const before = `locals { a = ["${"é😀a".repeat(500)}", `;
  const [{ location }] = errors(await plan(main(`# é\n${before}local.b] }`)));
  assert.deepEqual(location.start, { line: 2, column: before.length + 1 });
});

for (const [name, make] of Object.entries(LONG_CHAINS)) {
  test(`planned: ${name}`, async () => {
    const input = make();
    const planned = await plan(input);
    assert.deepEqual(errors(planned), []);
    assert.equal(planned.explanations.length, planned.changes.length);
    for (const verb of process.env.EVERY_VERB ? NAMES : []) assert.deepEqual(errors(await VERBS[verb](input)), []);
  });
}

for (const [position, [name, make]] of Object.entries(DEEP_SHAPES).entries()) {
  test(`planned, applied and planned again: ${name}`, async () => {
    const input = make(250);
    const [planned, applied] = [await VERBS.plan(input), await apply(input)];
    // The type beside a value in a state is twice as deep as the value.
    const stored = make(120);
    const again = await VERBS.plan({ ...stored, state: (make.length ? await apply(stored) : applied).state });
    assert.deepEqual([planned, applied, again].flatMap(errors), []);
    assert.deepEqual([planned.hasChanges, again.hasChanges], [true, false]);
    for (const verb of verbsFor(position).filter((verb) => verb !== "why"))
      assert.deepEqual(errors(await VERBS[verb](input)), [], verb);
  });
}
