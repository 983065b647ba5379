// Seeded damage that keeps an input's structure, so that it gets past the parser. The fuzzers in fuzz/ go further.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, check, explain, plan } from "knownafter";
import { Dice, steps } from "./scenarios.mjs";

const ODD_JSON = [
  null,
  true,
  -1,
  0.5,
  2 ** 31,
  2 ** 32,
  2 ** 63,
  "",
  "é",
  "a.b",
  "module.a",
  [],
  [null],
  [[0]],
  {},
  { a: {} },
];
const ODD_WORDS = [
  ...[
    "null",
    "true",
    "-1",
    "0.5",
    "4294967296",
    "9223372036854775807",
    '""',
    '"é😀"',
    "[]",
    "{}",
    "[null]",
    "toset([])",
  ],
  ...["self", "count.index", "each.value", "uuid()", "sensitive(1)", 'split(",", uuid())', "jsondecode(uuid())"],
];

function partsOf(value) {
  if (value === null || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([key, part]) => [[value, key], ...partsOf(part)]);
}

/** Replaces, removes or repeats a few parts. */
function damagedJson(text, dice) {
  const root = JSON.parse(text);
  const parts = partsOf(root);
  for (let left = 1 + dice.below(4); left > 0; left--) {
    const [[holder, key], [other, otherKey]] = [dice.pick(parts), dice.pick(parts)];
    const choices = [ODD_JSON[dice.below(ODD_JSON.length)], other[otherKey], undefined];
    if (Array.isArray(holder) && dice.percent(40)) holder.push(structuredClone(holder[key]));
    else holder[key] = structuredClone(choices[dice.below(choices.length)]);
  }
  return JSON.stringify(root);
}

/** Gives an argument or two an odd value, or that of another. */
function damagedFiles(files, dice) {
  const path = dice.pick(Object.keys(files));
  const lines = files[path].split("\n");
  const value = /(?<== )[^{[(<]+$/;
  const values = lines.flatMap((line) => line.match(value) ?? []);
  const chance = 200 / Math.max(values.length, 2);
  const other = () => dice.pick(dice.percent(60) ? ODD_WORDS : values);
  return {
    ...files,
    [path]: lines.map((line) => (dice.percent(chance) ? line.replace(value, other) : line)).join("\n"),
  };
}

test("a damaged configuration, state or real plan gives a result", async () => {
  const outcomes = { accepted: 0, refused: 0 };
  for await (const { name, input } of steps(12)) {
    const dice = new Dice(name);
    const { json } = await plan(input);
    for (let round = 0; round < 3; round++) {
      const files = damagedFiles(input.files, dice);
      const state = input.state && damagedJson(input.state, dice);
      const attempts = [
        ...[plan, apply].flatMap((verb) => [{ files }, { state }].map((damage) => [verb, { ...input, ...damage }])),
        [check, { ...input, files, state }],
        ...(json ? [input.files, files, {}] : []).map((files) => [
          explain,
          { plan: damagedJson(JSON.stringify(json), dice), files },
        ]),
      ];
      for (const [verb, damaged] of attempts) {
        const { diagnostics } = await verb(damaged)
          .then((result) => ({ ...result }))
          .catch((error) => assert.fail(`${name}: ${error.message}\n${JSON.stringify(damaged)}`));
        outcomes[diagnostics.some(({ severity }) => severity === "error") ? "refused" : "accepted"] += 1;
      }
    }
  }
  assert.ok(outcomes.accepted > 500 && outcomes.refused > 100, JSON.stringify(outcomes));
});
