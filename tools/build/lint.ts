// `npm run lint`: the formatters, the linters and the type checker. `-- --js` leaves Rust out.
import { parseArgs } from "node:util";
import { run, runDependency, say } from "../setup/shell.ts";
import { wasmToolsPath } from "../setup/wasm-tools.ts";

const { values } = parseArgs({ options: { js: { type: "boolean" } } });

say("Biome");
runDependency("biome", ["check", "--error-on-warnings"]);
say("tsc");
runDependency("tsc", ["--project", "tsconfig.json"]);

const CRATES = ["Cargo.toml", "tools/build/module/Cargo.toml", "tools/probe/Cargo.toml"];
for (const manifest of values.js ? [] : CRATES) {
  say(`rustfmt and clippy on ${manifest}`);
  run("cargo", ["fmt", "--check", "--manifest-path", manifest]);
  run("cargo", ["clippy", "--quiet", "--locked", "--all-targets", "--manifest-path", manifest, "--", "-D", "warnings"]);
}

if (!values.js) {
  say("clippy for wasm, the only target that has src/wasm and the allocator");
  const forWasm = [
    "--lib",
    "--package=knownafter",
    "--package=knownafter-module",
    "--target",
    "wasm32-unknown-unknown",
  ];
  run("cargo", ["clippy", "--quiet", "--locked", ...forWasm, "--", "-D", "warnings"], { PATH: wasmToolsPath() });

  // It has no lock file, since one would have to follow every change to the engine's.
  say("rustfmt and clippy on fuzz/Cargo.toml");
  const manifest = ["--manifest-path", "fuzz/Cargo.toml"];
  run("cargo", ["fmt", "--check", ...manifest]);
  run("cargo", ["clippy", "--quiet", "--no-default-features", ...manifest, "--", "-D", "warnings"]);
}
