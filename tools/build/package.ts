// Bundles pkg-js/src into pkg-js/dist, around the module in pkg-js/wasm.
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { ROOT, runDependency, say } from "../setup/shell.ts";
import { packageNotices } from "./notices.ts";
import { MODULE_FILE, NOTICES_FILE, WASM_FOLDER } from "./wasm.ts";

const DIST = join(ROOT, "pkg-js/dist");
const VITE_INLINE_LIMIT = 4096;

/** Each is written to pkg-js/dist under the name of its entry point. */
const BUNDLES: BuildOptions[] = [
  { entryPoints: { node: "pkg-js/src/node.ts" }, platform: "node" },
  { entryPoints: { "engine-worker": "pkg-js/src/library/engine-worker.ts" }, platform: "node" },
  { entryPoints: { action: "pkg-js/src/action/main.ts" }, platform: "node" },
  { entryPoints: { browser: "pkg-js/src/browser.ts" }, platform: "browser" },
  // Split, so that only the commands which need them load Node's HTTP and process modules.
  { entryPoints: { cli: "pkg-js/src/cli/main.ts" }, platform: "node", splitting: true, chunkNames: "cli-[hash]" },
  {
    entryPoints: { lsp: "pkg-js/src/lsp/main.ts", "lsp-worker": "pkg-js/src/lsp/worker/main.ts" },
    platform: "node",
    // The protocol's library is CommonJS, and requires Node's modules.
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  },
  {
    entryPoints: {
      astro: "pkg-js/src/astro/index.ts",
      "markdown-it": "pkg-js/src/markdown-it/index.ts",
      "markdown-it-worker": "pkg-js/src/markdown-it/worker.ts",
      remark: "pkg-js/src/remark/index.ts",
    },
    platform: "node",
    splitting: true,
    chunkNames: "markdown-[hash]",
  },
  // Split, so that a page downloads the views only when an example nears the screen.
  {
    entryPoints: { embed: "pkg-js/src/embed/index.ts" },
    platform: "browser",
    splitting: true,
    chunkNames: "embed-[hash]",
    loader: { ".css": "text" },
    minify: true,
  },
  { entryPoints: { "embed-worker": "pkg-js/src/views/model/worker.ts" }, platform: "browser", minify: true },
];

export async function buildPackage(): Promise<void> {
  say("Bundling the package");
  rmSync(DIST, { recursive: true, force: true });
  const packs = onDemandPacks();
  for (const pack of packs) cpSync(join(ROOT, "providers", pack), join(DIST, "assets", pack));
  cpSync(join(WASM_FOLDER, MODULE_FILE), join(DIST, "assets/knownafter.wasm"));

  const plugins = [generatedModules(packs)];
  const shared: BuildOptions = {
    absWorkingDir: ROOT,
    outdir: DIST,
    bundle: true,
    format: "esm",
    target: "es2022",
    plugins,
  };
  const built = await Promise.all(BUNDLES.map((bundle) => build({ ...shared, ...bundle, metafile: true })));
  const bundled = packageNotices(built.flatMap(({ metafile }) => Object.keys(metafile.inputs)));
  writeFileSync(join(DIST, NOTICES_FILE), readFileSync(join(WASM_FOLDER, NOTICES_FILE), "utf8") + bundled);
  // Before version 8, Vite's development server moves a `.js` dependency into its cache, away from the worker and the
  // engine. It leaves a `.jsx` one where it is, so package.json gives this file to development builds.
  writeFileSync(join(DIST, "embed-unbundled.jsx"), 'import "./embed.js";\n');
  chmodSync(join(DIST, "cli.js"), 0o755);
  runDependency("tsc", ["--project", "pkg-js/tsconfig.json"]);
}

/** The packs and overlays that load on demand. The rest are inside the engine. */
function onDemandPacks(): string[] {
  return readdirSync(join(ROOT, "providers")).filter((file) => /\.(pack|overlay)$/.test(file));
}

/** The modules that pkg-js/src/generated.d.ts declares. */
function generatedModules(packs: string[]): Plugin {
  const isSmall = (file: string) => statSync(join(DIST, "assets", file)).size < VITE_INLINE_LIMIT;
  const glue = readFileSync(join(WASM_FOLDER, "knownafter.js"), "utf8");
  // Bundlers find and copy an asset only when its URL is written out in exactly this form.
  // Without the query, Vite would put every small file into the app's first download.
  const urls = ["knownafter.wasm", ...packs].map(
    (file) => `"${file}": () => new URL("./assets/${file}${isSmall(file) ? "?no-inline" : ""}", import.meta.url)`,
  );
  const sources: Record<string, string> = {
    "generated:bindings": `export function createBindings() {\n${glue}\nreturn wasm_bindgen;\n}`,
    "generated:assets": `export const ASSET_URLS = { ${urls.join(",\n")} };`,
  };
  return {
    name: "generated",
    setup(bundler) {
      bundler.onResolve({ filter: /^generated:/ }, ({ path }) => ({ path, namespace: "generated" }));
      bundler.onLoad({ filter: /./, namespace: "generated" }, ({ path }) => ({ contents: sources[path] ?? "" }));
    },
  };
}
