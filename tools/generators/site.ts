// A site of one generator, made by following its recipe in docs/embedding.md.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { fail, ROOT, run } from "../setup/shell.ts";
import type { Generator } from "./generators.ts";
import { install, NPM_INSTALL } from "./install.ts";
import { home } from "./pages.ts";

const QUIET = {
  ASTRO_TELEMETRY_DISABLED: "1",
  ASTRO_DISABLE_UPDATE_CHECK: "true",
  NO_UPDATE_NOTIFIER: "1",
  npm_config_update_notifier: "false",
  NO_COLOR: "1",
};
const INSTALLED = [".complete", "node_modules", "package.json", "package-lock.json"];
const STALE_MODULES = ["knownafter", ".astro", ".cache", ".vite"];
const START_LIMIT_MS = 120_000;

/** The files that a recipe gives, and the commands that it runs before each build. */
function readRecipe(heading: string): { files: Record<string, string>; commands: string[] } {
  const sections = readFileSync(join(ROOT, "docs/embedding.md"), "utf8").split(/^### /m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`)) ?? fail(`there is no recipe for ${heading}`);
  const files = [...section.matchAll(/^```\w+ file=(\S+)\n([\s\S]*?)^```$/gm)].map(([, path, text]) => [path, text]);
  const commands = /^```sh\n([\s\S]*?)\n```$/m.exec(section)?.[1]?.split("\n") ?? [];
  return { files: Object.fromEntries(files), commands };
}

export class Site {
  readonly generator: Generator;
  readonly folder: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #commands: string[];

  constructor(generator: Generator, tarball: string) {
    const { folder, PATH } = install(generator);
    const { files, commands } = readRecipe(generator.recipe);
    this.generator = generator;
    this.folder = folder;
    // Previewing an earlier site has set NODE_ENV, which would make a dev server serve production code.
    this.#env = { ...process.env, ...QUIET, PATH, NODE_ENV: undefined };
    this.#commands = commands;

    const earlier = readdirSync(folder).filter((entry) => !INSTALLED.includes(entry));
    for (const path of [...earlier, ...STALE_MODULES.map((entry) => `node_modules/${entry}`)])
      rmSync(join(folder, path), { recursive: true, force: true });
    run("npm", [...NPM_INSTALL, "--no-save", "--prefer-offline", "--silent", "--prefix", folder, tarball], this.#env);
    for (const [path, text] of Object.entries({ ...generator.files, ...files })) this.#write(path, text);
    this.#write(join(generator.pages, generator.home ?? "index.md"), home(generator.guideLink));
  }

  #write(path: string, text: string): void {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }

  writeGuide(text: string): void {
    this.#write(join(this.generator.pages, this.generator.guide ?? "guide.md"), text);
  }

  #script(command: string): string[] {
    return ["-ec", [...this.#commands, `exec ${command}`].join("\n")];
  }

  build(): { status: number | null; log: string } {
    const options = { cwd: this.folder, env: this.#env, encoding: "utf8" } as const;
    const { status, stdout, stderr } = spawnSync("sh", this.#script(this.generator.build), options);
    return { status, log: stripVTControlCharacters(stdout + stderr) };
  }

  async withDevServer(use: (url: string) => Promise<void>): Promise<void> {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}/`;
    const command = this.generator.serve.replace("PORT", String(port));
    const server = spawn("sh", this.#script(command), { cwd: this.folder, env: this.#env });
    const ended = once(server, "exit");
    let log = "";
    for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (log += text));
    try {
      const deadline = Date.now() + START_LIMIT_MS;
      while (!(await fetch(url, { headers: { accept: "text/html" } }).catch(() => undefined))?.ok) {
        if (server.exitCode !== null || Date.now() > deadline) throw new Error("The server did not start.");
        await pause(250);
      }
      await use(url);
    } catch (cause) {
      throw new Error(`Under "${command}", which printed:\n${log}`, { cause });
    } finally {
      server.kill();
      await ended;
    }
  }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
