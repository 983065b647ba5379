// `npm test`: the Rust tests, then every tests/**/*.test.mjs on the built package.
// `npm test -- PATH...` runs only the JavaScript tests whose path starts with one of those.
import { parseArgs } from "node:util";
import { chromiumPath } from "../setup/chromium.ts";
import { fail, filesBelow, run, say } from "../setup/shell.ts";
import { BUILD_OPTIONS, buildAll } from "./build.ts";

const { values, positionals: prefixes } = parseArgs({ options: BUILD_OPTIONS, allowPositionals: true });
const everything = prefixes.length === 0;
const tests = filesBelow("tests").filter(
  (path) => path.endsWith(".test.mjs") && (everything || prefixes.some((prefix) => path.startsWith(prefix))),
);
if (tests.length === 0) fail(`no test file is under ${prefixes.join(" or ")}`);

await buildAll(values);
if (everything) {
  say("Running the Rust tests");
  run("cargo", ["test", "--locked", "--quiet"]);
}
const KNOWNAFTER_CHROMIUM = await chromiumPath();
say("Running the package and browser tests");
run(process.execPath, ["--test", "--test-reporter=spec", ...tests], { KNOWNAFTER_CHROMIUM });
