// Makes the compiled module smaller and quicker. docs/performance.md gives what each step is worth.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { fail, run } from "../setup/shell.ts";
import { arranged } from "./arrange.ts";

/** These go with `opt-level = "z"`. */
export const RUST_FLAGS = [
  // Values move sixteen bytes at a time.
  "-Ctarget-feature=+simd128",
  // Left at its default, "z" makes a call of every step of an iterator, and planning takes half as long again.
  "-Cllvm-args=-inline-threshold=35",
  // These trade code for registers, which an engine assigns anew anyway.
  "-Cllvm-args=-disable-machine-licm -disable-licm-promotion -disable-lsr -enable-pre=false -enable-load-pre=false",
];

const FEATURES = [
  "bulk-memory",
  "bulk-memory-opt",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
  "simd",
].map((feature) => `--enable-${feature}`);

const PASSES = [
  "-O2",
  // Inlining makes the module compress worse, and so do alignment hints, which engines have no use for.
  "--skip-pass=inlining-optimizing",
  "--skip-pass=dae-optimizing",
  "--dealign",
  // The lowest addresses are the far end of the stack.
  "--low-memory-unused",
];

/** With `keepNames`, profiles and stack traces show the names of functions. */
export function optimize(module: string, PATH: string, keepNames = false): void {
  const textFile = `${module}.wat`;
  run("wasm-opt", [module, ...PASSES, "--emit-text", "-o", textFile], { PATH });
  const text = readFileSync(textFile, "utf8");
  const functions = text.match(/^ \(func [\s\S]*?^ \)\n/gm) ?? [];
  const start = text.search(/^ \(func /m);
  writeFileSync(textFile, `${text.slice(0, start)}${arranged(functions.map(withQuickCopies(text))).join("")})\n`);
  const output = [
    "--quiet",
    "--generate-stack-ir",
    "--optimize-stack-ir",
    "--optimize-level=2",
    ...(keepNames ? ["-g"] : []),
  ];
  run("wasm-opt", [textFile, ...FEATURES, ...output, "-o", module], { PATH });
  rmSync(textFile);
}

/** Sends every `memory.copy` through `copy_memory` in src/wasm/bytes.rs. rustc has no stable switch for that. */
function withQuickCopies(module: string): (text: string) => string {
  const name = module.match(/\(export "copy_memory" \(func (\S+)\)\)/)?.[1] ?? fail("copy_memory is not exported");
  return (text) => {
    if (!text.startsWith(` (func ${name} `)) return text.replaceAll("(memory.copy", () => `(call ${name}`);
    return /\((global\.get|call) /.test(text) ? fail("copy_memory would overwrite its callers' stack frames") : text;
  };
}
