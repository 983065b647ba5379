// Compiles the crate into pkg-js/wasm, unless the same sources were compiled before.
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { CACHE, cached, filesBelow, ROOT, run, say } from "../setup/shell.ts";
import { wasmToolsPath } from "../setup/wasm-tools.ts";
import { crateNotices } from "./notices.ts";

export const WASM_FOLDER = join(ROOT, "pkg-js/wasm");
export const MODULE_FILE = "knownafter_bg.wasm";
export const NOTICES_FILE = "THIRD-PARTY-LICENSES.txt";
const BUILDS_KEPT = 12;

/** With KNOWNAFTER_NAMES set, the module keeps the names of its functions, for profiles and stack traces. */
const KEEPS_NAMES = Boolean(process.env.KNOWNAFTER_NAMES);

/** Optimised enough to be usable, and incremental. */
const QUICK_PROFILE = {
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "1",
  CARGO_PROFILE_RELEASE_LTO: "off",
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "256",
  CARGO_PROFILE_RELEASE_INCREMENTAL: "true",
  CARGO_TARGET_DIR: join(ROOT, "target/quick"),
};

export function buildWasm(dev: boolean): void {
  const built = cached(`builds/${sourceDigest()}${dev ? "-dev" : KEEPS_NAMES ? "-named" : ""}`, (folder) => {
    forgetOldBuilds();
    compile(folder, dev);
  });
  useWasm(built);
}

/** Takes a module that wasm-pack has already written to `folder`. */
export function useWasm(folder: string): void {
  for (const file of [MODULE_FILE, "knownafter.js", NOTICES_FILE]) cpSync(join(folder, file), join(WASM_FOLDER, file));
}

function compile(folder: string, dev: boolean): void {
  const PATH = wasmToolsPath();
  say(`Compiling the engine${dev ? " (development build)" : ""}`);
  // The no-modules glue keeps its state in one closure, so the library can make a fresh one after a crash.
  const options = [
    "--mode",
    "no-install",
    "--release",
    "--target",
    "no-modules",
    "--no-opt",
    "--no-pack",
    "--no-typescript",
  ];
  // Panic messages name source files; the builder's home folder has no place in a published module.
  const hidden = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`;
  const env = { PATH, CARGO_ENCODED_RUSTFLAGS: hidden, ...(dev && QUICK_PROFILE) };
  const crate = dev ? "." : "tools/build/module";
  run("wasm-pack", ["--quiet", "build", ...options, "--out-dir", folder, "--out-name", "knownafter", crate], env);
  writeFileSync(join(folder, NOTICES_FILE), crateNotices());
  if (dev) return;
  say("Optimising the engine");
  const module = join(folder, MODULE_FILE);
  // In the order of their names, like functions stand together, and the module compresses better.
  run("wasm-opt", [module, "-Os", "--reorder-functions-by-name", ...(KEEPS_NAMES ? ["-g"] : []), "-o", module], {
    PATH,
  });
}

function sourceDigest(): string {
  const digest = createHash("sha256");
  const folders = ["src", "providers", "tools/build/module"];
  for (const path of ["Cargo.toml", "Cargo.lock", "tools/build/wasm.ts", ...folders.flatMap(filesBelow)]) {
    digest.update(`${path}\0`).update(readFileSync(join(ROOT, path)));
  }
  return digest.digest("hex").slice(0, 16);
}

function forgetOldBuilds(): void {
  const builds = readdirSync(join(CACHE, "builds")).map((name) => join(CACHE, "builds", name));
  builds.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const old of builds.slice(BUILDS_KEPT)) rmSync(old, { recursive: true });
}
