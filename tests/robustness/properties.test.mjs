import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { apply, check, plan } from "knownafter";
import { answers } from "./answers.mjs";
import { Dice, steps } from "./scenarios.mjs";

const failed = ({ diagnostics }) => diagnostics.some(({ severity }) => severity === "error");

test("an input gives the same bytes again, and on a fresh engine that meets the inputs in another order", async () => {
  const seen = [];
  for await (const { name, input } of steps(10)) {
    const first = JSON.stringify(await answers(input));
    assert.equal(JSON.stringify(await answers(input)), first, name);
    seen.push({ name, input, first });
  }
  const worker = new Worker(new URL("answers.mjs", import.meta.url), { workerData: seen.map(({ input }) => input) });
  const [fresh] = await once(worker, "message");
  for (const [at, { name, first }] of seen.entries()) {
    if (fresh[at] !== first) assert.deepEqual(JSON.parse(fresh[at]), JSON.parse(first), name);
    assert.equal(fresh[at], first, name);
  }
  assert.ok(seen.length > 50);
});

/** Deals the top-level blocks of each folder out to three files, in a random order. */
function shuffled(files, dice) {
  const shuffle = (items) =>
    items
      .map((item) => [dice.below(1e9), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  const dealt = {};
  for (const [path, text] of shuffle(Object.entries(files))) {
    if (!path.endsWith(".tf") || path.includes("override") || !text.includes("{") || /<<|\/\*/.test(text)) {
      dealt[path] = text;
      continue;
    }
    for (const block of shuffle(text.split(/^(?=[a-z]+(?: +"?[\w-]+"?)* *\{)/m))) {
      const target = path.replace(/[^/]+$/, `dealt-${dice.below(3)}.tf`);
      dealt[target] = `${dealt[target] ?? ""}${block}\n`;
    }
  }
  return dealt;
}

/** What must not rest on where a block stands. Line numbers may, and so may which of two equal causes is named. */
async function meaning(input) {
  const { text, json, dataSources, assumptions, diagnostics } = await plan(input);
  const { findings } = await check(input);
  const { state, diagnostics: problems } = await apply(input);
  return {
    text,
    changes: json?.resource_changes,
    outputs: json?.output_changes,
    reads: dataSources.map(({ address, readDuringPlan }) => [address, readDuringPlan]),
    assumed: assumptions.map(({ address, decision }) => `${address} ${decision}`).sort(),
    problems: [...new Set(diagnostics.map(({ summary }) => summary))].sort(),
    found: [...new Set(findings.flatMap(({ rule, affected }) => affected.map((one) => `${rule} ${one}`)))].sort(),
    state: problems.length === 0 && state,
  };
}

test("the order of files and of blocks changes nothing", async () => {
  let compared = 0;
  for await (const { name, input, applied } of steps(25)) {
    if (failed(applied)) continue;
    const files = shuffled(input.files, new Dice(name));
    assert.deepEqual(await meaning({ ...input, files }), await meaning(input), name);
    compared += 1;
  }
  assert.ok(compared > 100, `only ${compared} steps could be applied`);
});

/** Whether `actual` has every part of `after` that is not `unknown`. An element of a set may have moved. */
function keeps(after, unknown, actual, isRead) {
  // A read may fill in a default for an argument that is unset.
  if (unknown === true || (isRead && after === null)) return true;
  // A state wraps a value of any type together with its type.
  if (actual?.type && "value" in actual && keeps(after, unknown, actual.value, isRead)) return true;
  if (after === null || typeof after !== "object") return after === (actual ?? null);
  if (actual === null || typeof actual !== "object") return false;
  if (!Array.isArray(after))
    return Object.keys(after).every((key) => keeps(after[key], unknown?.[key], actual[key], isRead));
  if (!Array.isArray(actual)) return false;
  if (JSON.stringify(unknown ?? null).includes("true"))
    return after.every((item, at) => actual.some((other) => keeps(item, unknown[at], other, isRead)));
  return after.length === actual.length && after.every((item, at) => keeps(item, undefined, actual[at], isRead));
}

function objectsOf(state) {
  const objects = new Map();
  for (const { module, mode, type, name, instances } of state.resources) {
    const block = [module, mode === "data" && "data", type, name].filter(Boolean).join(".");
    for (const { index_key: key, attributes } of instances)
      objects.set(key === undefined ? block : `${block}[${JSON.stringify(key)}]`, attributes);
  }
  return objects;
}

test("what a plan calls known is unchanged after apply", async () => {
  let compared = 0;
  for await (const { name, input, applied } of steps(60)) {
    // A targeted apply may leave out part of its plan, and before 0.14 a plan can rest on a stale read.
    if (failed(applied) || input.targets.length > 0 || input.destroy || /^0\.1[123]/.test(input.version)) continue;
    const { json } = await plan(input);
    const state = JSON.parse(applied.state);
    const objects = objectsOf(state);
    const pairs = [
      ...(json.resource_changes ?? []).map(({ address, change }) => [address, change, objects.get(address)]),
      ...Object.entries(json.output_changes ?? {}).map(([key, change]) => [key, change, state.outputs[key]?.value]),
    ];
    for (const [address, { after, after_unknown: unknown }, actual] of pairs) {
      const isRead = /(^|\.)data\./.test(address);
      // The read of a check block may fail and leave nothing.
      if (after === null || (isRead && !actual && applied.diagnostics.length > 0)) continue;
      const both = `${JSON.stringify(after)} became ${JSON.stringify(actual)}`;
      assert.ok(keeps(after, unknown, actual, isRead), `${name}, ${address}: ${both}`);
      compared += 1;
    }
  }
  assert.ok(compared > 1000, `only ${compared} objects were compared`);
});
