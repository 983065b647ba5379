// `npm run bench -- [SECTION...] [--module FOLDER]... [--repository FOLDER]... [--largest N]`: docs/performance.md has the method.
import { cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { isolateFromNetwork } from "../../tests/conformance/workspace.mjs";
import { fail } from "../setup/shell.ts";
import { besideOnModules, besideOnShapes } from "./beside.ts";
import { command, largePlan, longUse, refusals, scaling, size } from "./growth.ts";
import { VERDICTS } from "./measure.ts";
import { planOnBase, repositories } from "./repositories.ts";

isolateFromNetwork();

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    module: { type: "string", multiple: true },
    repository: { type: "string", multiple: true },
    largest: { type: "string", default: "10000" },
  },
});

/** `calls` comes first, before larger work has grown the engine's memory past any leak. */
const SECTIONS: Record<string, () => unknown> = {
  size,
  calls: longUse,
  modules: () =>
    options.module
      ? besideOnModules(options.module.map((folder) => resolve(folder)))
      : console.log("No --module was given."),
  repositories: () => repositories(options.repository?.map((folder) => resolve(folder)) ?? []),
  shapes: besideOnShapes,
  base: planOnBase,
  command,
  explain: largePlan,
  refusals,
  scaling: () => scaling([1000, 10_000, 100_000].filter((instances) => instances <= Number(options.largest))),
  editor: async () => (await import("./editor.ts")).editor(options.module?.map((folder) => resolve(folder)) ?? []),
  page: async () => (await import("./page.ts")).playground(),
  "page-verbs": async () => (await import("./page.ts")).playgroundVerbs(),
};

console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
  await (SECTIONS[name] ?? fail(`There is no section "${name}". They are: ${Object.keys(SECTIONS).join(", ")}.`))();
}
console.table(VERDICTS);
