// What each guided example says must be what the engine does.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as api from "knownafter";
import { source } from "./source.mjs";

const { EXAMPLES } = await source("www/src/gallery/index.ts");
const { scenarioOf } = await source("www/src/gallery/example.ts");
const { falseClaims } = await source("pkg-js/src/views/model/expect.ts");

const example = (id) => scenarioOf(EXAMPLES.find((it) => it.id === id));

for (const { id, steps } of EXAMPLES) {
  test(`the claims of ${id} hold`, async () => {
    const failures = [];
    for (const [index, { expect }] of steps.entries()) {
      assert.notEqual(expect.length, 0);
      failures.push(...(await falseClaims(api, example(id), index, expect)));
    }
    assert.deepEqual(failures, []);
  });
}

/** The edits that the notes invite: example, step, file, old text, new text, and what is promised. */
const INVITED = [
  ["needless-replacement", 1, "main.tf", /(?<=^(.*\n){10}).*depends_on.*\n/, "", ["terraform_data.server unchanged"]],
  ["perpetual-diff", 3, "app.py", "hello", "bye", ["terraform_data.function replace"]],
  [
    "three-reads",
    1,
    "main.tf",
    "{}",
    "{ length = 3 }",
    ["data.external.now plan", "data.external.unknown apply", "data.external.told apply"],
  ],
];

for (const [id, index, file, from, to, claims] of INVITED) {
  test(`the edit that ${id} invites does what it promises`, async () => {
    const scenario = example(id);
    const { files } = scenario.steps[index];
    scenario.steps[index] = { files: { ...files, [file]: files[file].replace(from, to) } };
    assert.deepEqual(await falseClaims(api, scenario, index, claims), []);
  });
}
