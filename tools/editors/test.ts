// `npm run test:editors`: the language server in Neovim, and the extension in code-server. It needs Linux.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BUILD_OPTIONS, buildAll } from "../build/build.ts";
import { chromiumPath } from "../setup/chromium.ts";
import { CACHE, cached, fail, findProgram, run, say } from "../setup/shell.ts";
import { packExtension } from "./extension.ts";

const CLIENTS = ["nvim=0.12", "code-server=4.114"];

const programs = cached(`editors-${CLIENTS.join("-").replaceAll("=", "-")}`, (folder) => {
  if (!findProgram("micromamba")) fail("this needs micromamba, to install Neovim and code-server from conda-forge");
  say("Installing Neovim and code-server from conda-forge");
  run("micromamba", ["create", "-y", "-q", "-p", folder, "-c", "conda-forge", ...CLIENTS]);
});
await buildAll(parseArgs({ options: BUILD_OPTIONS }).values);
const screenshots = join(CACHE, "editor-screenshots");
run(process.execPath, ["--test-reporter=spec", "tests/editors/clients.mjs"], {
  EDITOR_PROGRAMS: join(programs, "bin"),
  EDITOR_VSIX: await packExtension(),
  EDITOR_SCREENSHOTS: screenshots,
  KNOWNAFTER_CHROMIUM: await chromiumPath(),
});
say(`The screenshots are in ${screenshots}`);
