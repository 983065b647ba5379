import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  worker: { format: "es" },
  build: {
    target: "es2022",
    // The first releases with light-dark(), which the palette needs as it is written.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // A small provider pack would otherwise be inlined into the worker, and be downloaded by everyone.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "licences.md" },
    // What the first plan needs comes in one file, and is not found piece by piece.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "playground", tags: ["$initial"] }] } } },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
  },
});
