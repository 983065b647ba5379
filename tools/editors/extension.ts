// Packs editors/vscode, with the built command and the playground, into a .vsix.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { packageNotices } from "../build/notices.ts";
import { NOTICES_FILE } from "../build/wasm.ts";
import { cached, ROOT, run, say } from "../setup/shell.ts";

/** The last that runs on Node 20. It brings a great many packages, so only those who pack the extension install it. */
const VSCE = "3.9.2";
const SOURCE = join(ROOT, "editors/vscode");
const SERVER_FILES = /^(dist|assets|cli.*\.js|lsp.*\.js|.*\.(wasm|pack|overlay))$/;

export async function packExtension(): Promise<string> {
  const vsce = cached(`vsce-${VSCE}`, (folder) => {
    say("Installing vsce");
    run("npm", ["install", "--prefix", folder, "--global=false", "--ignore-scripts", `@vscode/vsce@${VSCE}`]);
  });
  say("Packing the extension");
  const stage = mkdtempSync(join(tmpdir(), "knownafter-vsix-"));
  const text = (...path: string[]) => readFileSync(join(...path), "utf8");
  try {
    const { metafile } = await build({
      absWorkingDir: ROOT,
      entryPoints: [join(SOURCE, "extension.ts")],
      outfile: join(stage, "extension.cjs"),
      bundle: true,
      platform: "node",
      external: ["vscode"],
      metafile: true,
    });
    const filter = (path: string) => SERVER_FILES.test(basename(path));
    cpSync(join(ROOT, "pkg-js/dist"), join(stage, "server/pkg-js/dist"), { recursive: true, filter });
    cpSync(join(ROOT, "www/dist"), join(stage, "server/www/dist"), { recursive: true });
    const { version } = JSON.parse(text(ROOT, "package.json"));
    const files = {
      "package.json": JSON.stringify({ ...JSON.parse(text(SOURCE, "package.json")), version }, null, 2),
      "server/package.json": JSON.stringify({ type: "module" }),
      "README.md": text(SOURCE, "README.md"),
      "LICENSE.txt": `${text(ROOT, "LICENSE-MIT")}\nOr, at your choice:\n\n${text(ROOT, "LICENSE-APACHE")}`,
      [NOTICES_FILE]: text(ROOT, "pkg-js/dist", NOTICES_FILE) + packageNotices(Object.keys(metafile.inputs)),
      ".vscodeignore": "",
    };
    for (const [name, content] of Object.entries(files)) writeFileSync(join(stage, name), content);

    const packagePath = join(SOURCE, `knownafter-${version}.vsix`);
    const { createVSIX } = createRequire(join(vsce, "package.json"))("@vscode/vsce");
    await createVSIX({ cwd: stage, packagePath, dependencies: false, allowMissingRepository: true });
    return packagePath;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
