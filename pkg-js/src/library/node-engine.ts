/** The engine in Node, which reads its assets from the package's folder. */
import { readFileSync } from "node:fs";
import { type Host, WasmEngine } from "./engine.ts";

const asset = (file: string) => readFileSync(new URL(`assets/${file}`, import.meta.url));

export const packageAssets: Host = {
  compile: async (file) => new WebAssembly.Module(asset(file)),
  readText: async (file) => asset(file).toString(),
};

export const engine = new WasmEngine(packageAssets);
