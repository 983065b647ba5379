/** Cuts the fonts down to ASCII and the weights in use. The whole Latin files load only for text that needs them. */
import { mkdir, readFile, writeFile } from "node:fs/promises";
import subsetFont from "subset-font";
import type { Plugin } from "vite";

const FAMILIES = ["geist", "geist-mono"];
/** As the `unicode-range` in src/styles/fonts.css. */
const CHARACTERS = `${String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index))}\u00a0·×…`;
const FOLDER = new URL("../node_modules/.cache/knownafter-fonts/", import.meta.url);

export function smallFonts(): Plugin {
  return {
    name: "small-fonts",
    async buildStart() {
      await mkdir(FOLDER, { recursive: true });
      for (const family of FAMILIES) {
        const whole = `../node_modules/@fontsource-variable/${family}/files/${family}-latin-wght-normal.woff2`;
        const small = await subsetFont(await readFile(new URL(whole, import.meta.url)), CHARACTERS, {
          targetFormat: "woff2",
          variationAxes: { wght: { min: 400, max: 700 } },
          noLayoutClosure: true,
        });
        await writeFile(new URL(`${family}-ascii.woff2`, FOLDER), small);
      }
    },
  };
}
