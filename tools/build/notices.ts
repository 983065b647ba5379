// The licences of the code that is compiled or bundled into the package, which those licences ask us to pass on.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fail, output, ROOT } from "../setup/shell.ts";

interface Dependency {
  name: string;
  version: string;
  license: string | null;
  folder: string;
}

/** The crates in the wasm module. Macros run at compile time and leave nothing of their own in it. */
export function crateNotices(): string {
  const platform = "wasm32-unknown-unknown";
  const tree = output("cargo", ["tree", "--target", platform, "--edges", "normal,no-proc-macro", "--prefix", "none"]);
  const metadata = output("cargo", ["metadata", "--format-version", "1", "--filter-platform", platform]);
  if (!tree || !metadata) fail("cargo could not list the engine's dependencies");
  const linked = new Set(
    tree
      .split("\n")
      .slice(1)
      .map((line) => line.split(" ", 2).join(" ")),
  );
  const packages: (Dependency & { manifest_path: string })[] = JSON.parse(metadata).packages;
  return notices(
    packages
      .filter(({ name, version }) => linked.has(`${name} v${version}`))
      .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) })),
  );
}

/** The npm packages that hold these bundled files. */
export function packageNotices(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  return notices(
    [...folders].sort().map((path) => {
      const folder = join(ROOT, path);
      return { ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")), folder };
    }),
  );
}

/** Of a choice between MIT and another licence, MIT is taken. */
function notices(dependencies: Dependency[]): string {
  const entries = dependencies.map(({ name, version, license, folder }) => {
    const files = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^(licen[cs]e|copying)/i.test(entry.name))
      .map((entry) => entry.name);
    const mit = license?.includes("AND") ? [] : files.filter((file) => /mit/i.test(file));
    const texts = (mit.length > 0 ? mit : files).map((file) => readFileSync(join(folder, file), "utf8").trim());
    return [`==== ${name} ${version} (${license}) ====`, ...texts, ""].join("\n\n");
  });
  return entries.join("");
}
