// Every recorded case and expression table, through the built package.
import assert from "node:assert/strict";
import { relative } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { findFiles } from "./case.mjs";
import { product } from "./product.mjs";
import { scoreProduct } from "./score.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));

for (const path of [...findFiles([here], ".expr"), ...findFiles([here], ".txtar")]) {
  test(relative(here, path), async () => {
    const { tallies, differences } = await scoreProduct(product, [path]);
    assert.notDeepEqual(tallies, {}, "nothing was checked");
    assert.deepEqual(differences, []);
  });
}
