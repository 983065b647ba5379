// What each guided example says must be what the engine does.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as api from "knownafter";
import { source } from "./source.mjs";

const { EXAMPLES } = await source("www/src/gallery/index.ts");
const { scenarioOf } = await source("www/src/gallery/example.ts");
const { falseClaims } = await source("pkg-js/src/views/model/expect.ts");
const { Replayer } = await source("pkg-js/src/views/model/replay.ts");
const { sceneOf } = await source("pkg-js/src/views/picture/scene.ts");
const { verdictOf } = await source("pkg-js/src/common/report.ts");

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

const WAITS = /^1 read waits for apply\.$/;
const REPLACES = /^1 read waits for apply, which causes 1 replacement\.$/;
const changes = (count) => new RegExp(`^No read waits for apply, and ${count} resources? (will change|changes)\\.$`);

/** The headline above each step's picture. */
const HEADLINES = {
  "needless-replacement": [WAITS, REPLACES, changes(1)],
  "early-read": [/fails: Read local file/, WAITS, REPLACES, changes(1)],
  "second-apply": [WAITS, changes(1), changes(1), changes(2)],
  "perpetual-diff": [WAITS, REPLACES, REPLACES, changes("no")],
  "unknown-for-each": [changes(1), changes(2), /fails: Invalid for_each/, changes(1)],
  "aws-module-depends-on": [WAITS, /causes 1 replacement and 1 update/, changes(2)],
  "aws-policy-document": [WAITS, /causes 1 update/, changes(1)],
  "azure-location": [WAITS, REPLACES, changes(1)],
  "google-project-number": [WAITS, REPLACES, changes(1)],
  "stand-ins": [changes(4)],
  "competing-owners": [changes(1), changes(1), changes(1)],
  "index-shift": [changes(3), changes(3)],
  "moving-lookup": [changes(1), changes("no")],
  "three-reads": [/^2 reads wait for apply\.$/, changes("no")],
  "depends-on-in-0-12": [WAITS, REPLACES],
  "dotted-key-in-0-11": [/fails: .*does not have attribute/, WAITS],
  "terraform-or-opentofu": [WAITS],
  "check-block": [WAITS, /^No read waits for apply, but 1 read is repeated/],
};

/** The lanes in which a claim's address is drawn. */
const LANES = { plan: ["plan"], "plan and apply": ["plan", "apply"], unchanged: [] };

for (const { id, steps } of EXAMPLES) {
  test(`the headlines and lanes of ${id} agree with its notes`, async () => {
    for (const [index, { expect }] of steps.entries()) {
      const plan = await api.plan((await new Replayer(api).upTo(example(id), index)).input);
      assert.match(verdictOf(plan), HEADLINES[id][index]);
      const { linked, loose } = sceneOf(plan, []);
      for (const claim of expect.filter((claim) => !/^(on|no|error|finding) /.test(claim))) {
        const [, address, outcome] = /^(\S+) (.*)$/.exec(claim);
        const lanes = [...linked, ...loose].filter((card) => card.addresses.includes(address)).map((it) => it.phase);
        assert.deepEqual(lanes, LANES[outcome] ?? ["apply"], `step ${index + 1}: ${claim}`);
      }
    }
  });
}

/** The oldest release with an example's features, if that is not 0.12, the first with today's syntax. */
const OLDEST = {
  "early-read": "0.13",
  "aws-module-depends-on": "0.13",
  "terraform-or-opentofu": "0.13",
  "dotted-key-in-0-11": "0.11",
  "check-block": "1.5",
};

test("every example runs on each release that has its features", async () => {
  const { releases } = await api.about();
  for (const { id } of EXAMPLES) {
    const oldest = releases.findIndex((release) => release.startsWith(`${OLDEST[id] ?? "0.12"}.`));
    for (const version of releases.slice(oldest)) {
      for (const { files } of example(id).steps) {
        const { diagnostics } = await api.plan({ files, version });
        // These are failures of read timing, which is what the examples are about.
        const others = diagnostics.filter(
          ({ severity, summary }) =>
            severity === "error" && !/Read local file|for_each|not have attribute/.test(summary),
        );
        assert.deepEqual(others, [], `${id} on ${version}`);
      }
    }
  }
});

const OLD_SYNTAX = /first HCL syntax/;
const ALWAYS_DEFERRED = /depends_on is deferred in every plan/;
const REFRESH = [/read again during plan/, /read in a refresh phase/];
const MENTION = [/A refreshed result is kept/, /mentions a resource with a pending change/];
const MODULE_ARGUMENTS = /A module block takes count, for_each and depends_on/;

/** Every rule that the Releases tab names, on the step that an example opens on. */
const RULES = {
  "needless-replacement": [OLD_SYNTAX, ALWAYS_DEFERRED, ...REFRESH],
  "early-read": [OLD_SYNTAX, ...REFRESH],
  "second-apply": [OLD_SYNTAX, REFRESH[0]],
  "perpetual-diff": [OLD_SYNTAX, ALWAYS_DEFERRED, ...REFRESH],
  "unknown-for-each": [OLD_SYNTAX, /A resource takes for_each/],
  "aws-module-depends-on": [OLD_SYNTAX, MODULE_ARGUMENTS, REFRESH[1]],
  "aws-policy-document": [OLD_SYNTAX, ...MENTION],
  "azure-location": [OLD_SYNTAX, ...MENTION],
  "google-project-number": [OLD_SYNTAX, ALWAYS_DEFERRED, ...REFRESH],
  "stand-ins": [OLD_SYNTAX],
  "competing-owners": [OLD_SYNTAX],
  "index-shift": [OLD_SYNTAX],
  "moving-lookup": [OLD_SYNTAX],
  "three-reads": [OLD_SYNTAX],
  "depends-on-in-0-12": [OLD_SYNTAX, ALWAYS_DEFERRED],
  "dotted-key-in-0-11": [/map\.key fails/],
  "terraform-or-opentofu": [OLD_SYNTAX, MODULE_ARGUMENTS, REFRESH[1], /An index in depends_on is dropped/],
  "check-block": [OLD_SYNTAX, /There are import and check blocks/],
};

for (const { id } of EXAMPLES) {
  test(`the releases differ on ${id} by the rules that it is about`, async () => {
    const { steps, current } = example(id);
    const deployed = steps.slice(0, current).map(({ files }) => files);
    const { differences } = await api.compare({ files: steps[current].files }, { deployed });
    const named = differences
      .flatMap(({ rules }) => rules)
      .map((rule) => RULES[id].find((it) => it.test(rule)) ?? rule);
    assert.deepEqual(new Set(named), new Set(RULES[id]));
  });
}

/** The edits that the notes invite: example, step, file, old text, new text, and what is promised. */
const INVITED = [
  ["needless-replacement", 1, "main.tf", /(?<=^(.*\n){10}).*depends_on.*\n/, "", ["null_resource.server unchanged"]],
  ["perpetual-diff", 3, "app.py", "hello", "bye", ["null_resource.function replace"]],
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
