// Finds or installs what turns the crate into a wasm module.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cached, fail, findProgram, output, ROOT, run, say } from "./shell.ts";

const TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";
const WASM_PACK = "0.14.0";
const BINARYEN = "121";

/** A PATH on which cargo has the wasm target, and wasm-pack, wasm-bindgen and wasm-opt are found. */
export function wasmToolsPath(): string {
  if (!findProgram("cargo")) fail("Rust is needed to build knownafter. Install it from https://rustup.rs");
  const folders = findProgram("micromamba") ? fromConda() : fromRustup();
  return [wasmBindgen(), ...folders, process.env.PATH].join(delimiter);
}

function fromConda(): string[] {
  const prefix = cached(`conda-rust-${CONDA_RUST}`, (folder) => {
    say("Installing Rust for wasm, wasm-pack and wasm-opt from conda-forge");
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`, `wasm-pack=${WASM_PACK}`];
    run("micromamba", ["create", "-y", "-q", "-p", folder, "-c", "conda-forge", ...packages, `binaryen=${BINARYEN}`]);
    stopUpdateCheck(folder);
  });
  return [join(prefix, "bin")];
}

function fromRustup(): string[] {
  if (!existsSync(output("rustc", ["--print", "target-libdir", "--target", TARGET]) ?? "")) {
    if (!findProgram("rustup"))
      fail(`Rust lacks the ${TARGET} target, and neither rustup nor micromamba is here to add it`);
    say(`Adding the ${TARGET} target`);
    run("rustup", ["target", "add", TARGET]);
  }
  const wasmPack = cached(`wasm-pack-${WASM_PACK}`, (folder) => {
    cargoInstall("wasm-pack", WASM_PACK, "wasm-pack", folder);
    stopUpdateCheck(folder);
  });
  const binaryen = cached(`binaryen-${BINARYEN}`, (folder) => {
    say("Installing wasm-opt");
    run("npm", ["install", "--prefix", folder, "--global=false", "--ignore-scripts", `binaryen@${BINARYEN}`]);
  });
  return [join(wasmPack, "bin"), join(binaryen, "node_modules/.bin")];
}

/** The command's version must equal the crate's, so the lock file decides it. */
function wasmBindgen(): string {
  const version = readFileSync(join(ROOT, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/)?.[1];
  if (!version) fail("Cargo.lock does not name wasm-bindgen");
  const root = cached(`wasm-bindgen-${version}`, (folder) =>
    cargoInstall("wasm-bindgen-cli", version, "wasm-bindgen", folder),
  );
  return join(root, "bin");
}

function cargoInstall(crate: string, version: string, binary: string, folder: string): void {
  say(`Compiling ${crate} ${version} (a few minutes, once)`);
  // These tools run for a second or two, so a quick compile is worth more than quick code.
  const quick = { CARGO_PROFILE_RELEASE_OPT_LEVEL: "1", CARGO_PROFILE_RELEASE_LTO: "off" };
  run(
    "cargo",
    ["install", "--quiet", "--locked", crate, "--version", version, "--bin", binary, "--root", folder],
    quick,
  );
}

/** wasm-pack asks crates.io for a newer version of itself unless this file exists. */
function stopUpdateCheck(prefix: string): void {
  writeFileSync(join(prefix, "bin/wasm-pack.stamp"), "");
}
