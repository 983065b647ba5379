// Whatever an expression gives as known while an input is unknown, it gives for every value of that input.
// Terraform allows one rare exception that these seeds do not reach: an unknown can decide the type or the marks of
// an untaken result, and those pass to the taken one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { plan } from "knownafter";
import { tsImport } from "tsx/esm/api";
import { outputBlock, PRELUDE } from "../conformance/case.mjs";
import { planned } from "../conformance/compare.mjs";

const { generateExpression } = await tsImport("../../tools/differential/expressions/generate.ts", import.meta.url);

const UNKNOWN = planned(null, true);

/**
 * Terraform itself breaks the rule for a set with an unknown element, which is iterated before its order is settled,
 * and for `formatlist` over two lists, where the second falls behind at each unknown in the first.
 */
const EXEMPT = /toset\((?!\[("\w*"(, )?)*\]\))|setunion|setproduct|formatlist\("%s-|set\((any|string|number)/;

/** What each unknown local of the prelude turns out to be, in three different applies. */
const OUTCOMES = {
  u_string: ['"a"', '""', '"1"'],
  u_number: ["0", "1", "-2.5"],
  u_bool: ["true", "false", "true"],
  u_list: ['tolist(["a"])', "compact([])", 'tolist(["b", "", "b"])'],
  u_set: ['toset(["a"])', "toset(compact([]))", 'toset(["b", "1"])'],
  u_map: ['tomap({ a = "a" })', "zipmap(compact([]), compact([]))", 'tomap({ a = "1", b = "" })'],
  u_any: ['{ name = "a", size = 1 }', '[{ name = "b", size = 2 }]', '"a"'],
};
const PRELUDES = [0, 1, 2].map((at) =>
  PRELUDE.replace(/(u_\w+) +=.*/g, (_, name) => `${name} = ${OUTCOMES[name][at]}`),
);

/** Nothing if the plan fails: an unknown input may well turn out to be unusable. */
async function plannedValue(expression, prelude) {
  const files = { "prelude.tf": prelude, "main.tf": outputBlock("it", { expression, sensitive: true }) };
  const { diagnostics, json } = await plan({ files });
  if (diagnostics.some(({ severity }) => severity === "error")) return undefined;
  return planned(json.output_changes.it.after, json.output_changes.it.after_unknown);
}

/** `later` with the parts hidden that were unknown `earlier`. */
function masked(later, earlier) {
  if (earlier === UNKNOWN) return UNKNOWN;
  if (later === null || typeof later !== "object") return later;
  if (Array.isArray(later)) return later.map((item, at) => masked(item, earlier?.[at]));
  return Object.fromEntries(Object.entries(later).map(([key, item]) => [key, masked(item, earlier?.[key])]));
}

test("what is known with an unknown input is the same for every value of that input", async () => {
  let compared = 0;
  for (let seed = 0; seed < 1500; seed++) {
    const expression = generateExpression(`property ${seed}`, { wellTyped: true });
    if (!expression.includes("local.u_") || EXEMPT.test(expression)) continue;
    const earlier = await plannedValue(expression, PRELUDE);
    if (earlier === undefined || earlier === UNKNOWN) continue;
    for (const prelude of PRELUDES) {
      const later = await plannedValue(expression, prelude);
      if (later === undefined) continue;
      assert.deepEqual(masked(later, earlier), earlier, expression);
      compared += 1;
    }
  }
  assert.ok(compared > 300, `only ${compared} comparisons were made`);
});
