// Links and saved work are stored formats. FUZZ_SECONDS=600 runs the fuzzer for long; FUZZ_SEED picks another seed.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { source } from "./source.mjs";

const { fromFragment, toFragment } = await source("pkg-js/src/views/model/link.ts");
const { FormatError, fromStored, toStored } = await source("pkg-js/src/views/model/stored.ts");

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8").trim();
const packed = (content) => `#v1=${deflateSync(content).toString("base64url")}`;
const plain = (value) => JSON.parse(JSON.stringify(value));

const MAIN = 'resource "terraform_data" "café" {}\r\n';
const VERSION_1 = {
  title: "Saved by 0.1",
  release: "1.5.7",
  pins: { "data.external.a": { result: { k: "v" } } },
  missingVariables: "stand-in",
  current: 1,
  steps: [
    { title: "One", note: "A `note`.", files: { "main.tf": MAIN, "m/gone.txt": "x" } },
    {
      flags: { targets: [], replace: ["terraform_data.café"], destroy: false, refresh: true },
      files: { "main.tf": MAIN },
    },
  ],
};

test("version 1 reads as it always has", async () => {
  assert.deepEqual(plain(await fromFragment(fixture("link-v1.txt"))), VERSION_1);
  assert.deepEqual(plain(fromStored(fixture("work-v1.txt").replace(/^\d+ /, ""))), VERSION_1);
});

test("a scenario comes back from its link, even with a file named __proto__", async () => {
  const odd = {
    ...VERSION_1,
    steps: [...VERSION_1.steps, { files: JSON.parse('{"__proto__": "a", "constructor": ""}') }],
  };
  assert.deepEqual(plain(await fromFragment(await toFragment(odd))), odd);
});

test("a link cut at any place is refused", async () => {
  const link = fixture("link-v1.txt");
  for (let length = 0; length < link.length; length++)
    await assert.rejects(fromFragment(link.slice(0, length)), FormatError);
});

test("a newer version and anything past a limit are refused by name", async () => {
  const steps = (count, files) => JSON.stringify({ v: 1, current: 0, steps: Array(count).fill({ files }) });
  const manyFiles = Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [n, ""]));
  await assert.rejects(fromFragment("#v2=abc"), /newer knownafter/);
  await assert.rejects(fromFragment(packed('{"v":2}')), /newer knownafter/);
  await assert.rejects(fromFragment(packed(Buffer.alloc(64 << 20, " "))), /more than 8 MB/);
  await assert.rejects(fromFragment(packed(steps(201, {}))), /more than 200 steps/);
  await assert.rejects(fromFragment(packed(steps(1, manyFiles))), /5000 files/);
  const deep = `{"v":1,"current":0,"steps":[{"files":{}}],"pins":{"a":{"b":${"[".repeat(1e5)}${"]".repeat(1e5)}}}}`;
  await assert.rejects(fromFragment(packed(deep)), FormatError);
  await assert.rejects(toFragment({ current: 0, steps: [{ files: { a: "x".repeat(9 << 20) } }] }), /more than 8 MB/);
});

test("any link gives a sound scenario or a plain refusal", async (t) => {
  let seed = Number(process.env.FUZZ_SEED ?? 1);
  const below = (limit) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * limit);
  };
  const pick = (items) => items[below(items.length)];
  const ODD = [
    null,
    true,
    -1,
    0.5,
    1,
    1e99,
    "",
    "length",
    "\ud800",
    [],
    [null],
    {},
    { files: {} },
    JSON.parse('{"__proto__":{}}'),
  ];
  const reshape = (value) => {
    if (below(14) === 0) return pick(ODD);
    if (Array.isArray(value)) return value.flatMap((item) => Array(pick([1, 1, 1, 0, 2])).fill(reshape(item)));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, item]) => (below(20) ? [[key, reshape(item)]] : [])),
    );
  };
  const splice = (text) => {
    const at = below(text.length);
    return (
      text.slice(0, at) +
      pick(["", '"', "{", "]", "\\", "%", "=", "A", "é", text.slice(below(at), at)]) +
      text.slice(at + below(4))
    );
  };
  const json = toStored(VERSION_1);
  const makers = [
    () => packed(JSON.stringify(reshape(JSON.parse(json)))),
    () => packed(splice(json)),
    () => splice(fixture("link-v1.txt")),
  ];

  const deadline = Date.now() + 1000 * Number(process.env.FUZZ_SECONDS ?? 0);
  let [runs, opened] = [0, 0];
  for (; runs < 1200 || Date.now() < deadline; runs++) {
    const link = pick(makers)();
    const scenario = await fromFragment(link).catch((error) =>
      assert.ok(error instanceof FormatError, `${link}: ${error}`),
    );
    if (!scenario) continue;
    opened += 1;
    assert.ok(scenario.steps[scenario.current], link);
    for (const { files } of scenario.steps)
      for (const text of Object.values(files)) assert.equal(typeof text, "string", link);
    assert.deepEqual(plain(fromStored(toStored(scenario))), plain(scenario), link);
  }
  t.diagnostic(`${runs} links, of which ${opened} opened`);
  assert.ok(opened > runs / 20 && opened < runs);
});
