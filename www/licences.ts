/** Ships the licences that Vite does not find by itself: the fonts', and those of the engine's crates. */
import { readFileSync } from "node:fs";
import type { Plugin } from "vite";

const LICENCES = {
  "licences/geist.txt": "../node_modules/@fontsource-variable/geist/LICENSE",
  "licences/geist-mono.txt": "../node_modules/@fontsource-variable/geist-mono/LICENSE",
  "licences/engine.txt": "../pkg-js/wasm/THIRD-PARTY-LICENSES.txt",
};

export function otherLicences(): Plugin {
  return {
    name: "other-licences",
    generateBundle() {
      for (const [fileName, path] of Object.entries(LICENCES))
        this.emitFile({ type: "asset", fileName, source: readFileSync(new URL(path, import.meta.url)) });
    },
  };
}
