// Where things are, and how to run other programs.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Tools and built modules are kept outside the checkout, so that every clone shares them. */
export const CACHE =
  process.env.KNOWNAFTER_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "knownafter");

const WINDOWS = process.platform === "win32";

/** Progress goes to stderr, because `npm pack --json` owns stdout while `prepare` runs. */
export function say(message: string): void {
  console.error(`▸ ${message}`);
}

export function fail(message: string): never {
  console.error(`error: ${message}`);
  process.exit(1);
}

export function findProgram(name: string, path = process.env.PATH ?? ""): string | undefined {
  const names = WINDOWS ? [`${name}.exe`, `${name}.cmd`] : [name];
  return path
    .split(delimiter)
    .flatMap((folder) => names.map((file) => join(folder, file)))
    .find(existsSync);
}

/** Runs a program in the checkout, and ends this process if it fails. */
export function run(name: string, args: string[], env: NodeJS.ProcessEnv = {}): void {
  const program = findProgram(name, env.PATH) ?? name;
  // Windows starts a .cmd file only through a shell, which needs every word quoted.
  const shell = program.endsWith(".cmd");
  const quote = (word: string) => (shell ? `"${word}"` : word);
  const { status, error } = spawnSync(quote(program), args.map(quote), {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdio: ["ignore", 2, 2],
    shell,
  });
  if (error) fail(`could not start ${name}: ${error.message}`);
  if (status !== 0) fail(`${name} ${args[0] ?? ""} failed`);
}

/** Runs the command of an npm development dependency. */
export function runDependency(name: string, args: string[]): void {
  run(name, args, { PATH: [join(ROOT, "node_modules/.bin"), process.env.PATH].join(delimiter) });
}

/** What a program prints, or nothing if it is missing or fails. */
export function output(name: string, args: string[]): string | undefined {
  const { status, stdout } = spawnSync(name, args, { cwd: ROOT, encoding: "utf8", maxBuffer: 64 << 20 });
  return status === 0 ? stdout.trim() : undefined;
}

/** A folder in the cache that `fill` makes once. One left half made by an interrupted run is made again. */
export function cached(name: string, fill: (folder: string) => void): string {
  const folder = join(CACHE, name);
  const marker = join(folder, ".complete");
  if (existsSync(marker)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, ".."), { recursive: true });
  fill(folder);
  writeFileSync(marker, "");
  return folder;
}

/** Every file below a folder of the checkout, as sorted paths from the checkout's root. */
export function filesBelow(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? filesBelow(`${folder}/${entry.name}`) : [`${folder}/${entry.name}`]))
    .sort();
}
