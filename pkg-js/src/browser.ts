/** knownafter for browsers and workers. */
import { ASSET_URLS } from "generated:assets";
import { createApi, internalApi } from "./library/api.ts";
import { WasmEngine } from "./library/engine.ts";
import { fields, text } from "./library/shapes.ts";
import type { Api, Settings } from "./types.ts";

export type * from "./types.ts";

let assetsUrl: URL | undefined;

/** Says where the engine and the packs are served, if the bundler does not copy them. Call it before anything else. */
export function configure(settings: Settings): void {
  const { assets } = fields<Settings>({ assets: text }, "assets")(settings, "settings");
  assetsUrl = new URL(String(assets).replace(/\/?$/, "/"), globalThis.location?.href);
}

async function download<T>(file: string, read: (response: Response) => Promise<T>): Promise<T> {
  const url = assetsUrl ? new URL(file, assetsUrl) : ASSET_URLS[file]?.();
  if (!url) throw new Error("the package has no such file");
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await read(response);
  } catch (cause) {
    const advice =
      "If your bundler does not copy assets, serve the package's pkg-js/dist/assets and call configure({ assets })";
    throw new Error(`${url} gave ${(cause as Error).message}. ${advice}`, { cause });
  }
}

/** Compiling while it downloads is allowed only when the server names the type. */
async function compile(response: Response): Promise<WebAssembly.Module> {
  const typed = response.headers.get("content-type") === "application/wasm";
  return typed ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

const engine = new WasmEngine({
  compile: (file) => download(file, compile),
  readText: (file) => download(file, (response) => response.text()),
});

export const {
  plan,
  planJson,
  apply,
  deploy,
  why,
  evaluate,
  explain,
  check,
  fix,
  compare,
  variables,
  setVariable,
  symbols,
  complete,
  valueAt,
  hints,
  silence,
  redact,
  renderUnit,
  schema,
  types,
  about,
}: Api = createApi(engine);

/** @internal For the playground's worker. It is no part of the API, and may change in any release. */
export const internal = internalApi(engine);
