// The routine that the build puts in place of `memory.copy`, against what that instruction does.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";

const { run } = await tsImport("../../tools/setup/shell.ts", import.meta.url);
const { wasmToolsPath } = await tsImport("../../tools/setup/wasm-tools.ts", import.meta.url);

test("every short copy is right, however its two ranges overlap", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "copy-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const [text, binary] = ["copy.wat", "copy.wasm"].map((name) => join(folder, name));
  const routine = readFileSync(new URL("../../tools/build/copy.wat", import.meta.url), "utf8");
  writeFileSync(text, `(module (memory (export "memory") 1) ${routine} (export "copy" (func $copy_memory)))`);
  run("wasm-opt", [text, "--quiet", "--enable-simd", "--enable-bulk-memory", "-o", binary], { PATH: wasmToolsPath() });
  const { copy, memory } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(binary))).exports;

  const bytes = new Uint8Array(memory.buffer, 0, 250);
  const start = Uint8Array.from(bytes.keys());
  for (let length = 0; length <= 70; length++) {
    for (let to = 0; to <= 160; to++) {
      bytes.set(start);
      copy(to, 80, length);
      assert.deepEqual(bytes, start.slice().copyWithin(to, 80, 80 + length), `${length} bytes to ${to}`);
    }
  }
});
