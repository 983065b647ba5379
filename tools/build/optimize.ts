// Makes the compiled module smaller and quicker. docs/performance.md gives what each step is worth.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { run } from "../setup/shell.ts";
import { arranged } from "./arrange.ts";

/** These go with `opt-level = "z"`. */
export const RUST_FLAGS = [
  // Values move sixteen bytes at a time.
  "-Ctarget-feature=+simd128",
  // Left at its default, "z" makes a call of every step of an iterator, and planning takes half as long again.
  "-Cllvm-args=-inline-threshold=35",
  // Small frames have the same few offsets, which compress well.
  "-Cllvm-args=-inline-max-stacksize=48",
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

/** With KNOWNAFTER_NAMES set, the module keeps the names of its functions, for profiles and stack traces. */
export const KEEPS_NAMES = Boolean(process.env.KNOWNAFTER_NAMES);

export function optimize(module: string, PATH: string): void {
  const textFile = `${module}.wat`;
  run("wasm-opt", [module, ...PASSES, "--emit-text", "-o", textFile], { PATH });
  writeFileSync(textFile, rewritten(readFileSync(textFile, "utf8")));
  const output = ["--quiet", "--optimize-level=2", "--generate-stack-ir", "--optimize-stack-ir"];
  run("wasm-opt", [textFile, ...FEATURES, ...output, ...(KEEPS_NAMES ? ["-g"] : []), "-o", module], { PATH });
  rmSync(textFile);
}

/** Takes and gives a module in the text format. */
function rewritten(module: string): string {
  const start = module.search(/^ \(func /m);
  const code = module.slice(start).replaceAll("(memory.copy", () => "(call $copy_memory");
  const copy = readFileSync(new URL("copy.wat", import.meta.url), "utf8").replaceAll("\r", "");
  const functions = (code.replaceAll("\r", "") + copy).match(/^ \(func [\s\S]*?^ \)\n/gm) ?? [];
  return `${module.slice(0, start)}${arranged(functions).join("")})\n`;
}
