import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const folder = new URL("../providers/", import.meta.url);

test("every provider pack is at most 250 kB gzipped", () => {
  const packs = readdirSync(folder).filter((name) => name.endsWith(".pack"));
  assert.ok(packs.some((name) => name.startsWith("aws-")));
  for (const name of packs) {
    const size = gzipSync(readFileSync(new URL(name, folder))).length;
    assert.ok(size <= 250_000, `${name} is ${size} bytes`);
  }
});
