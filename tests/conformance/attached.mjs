// A quicker workspace for configurations that need only the null provider: one provider process serves every run,
// and the list of modules is written without `init`.
import { spawn } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { ENV, REFERENCES, Workspace } from "./workspace.mjs";

/** Starts the provider. Gives the process, and a function that makes a workspace for a release. */
export async function attachNullProvider() {
  const plugins = join(REFERENCES, "plugins/0.12");
  const program = readdirSync(plugins).find((name) => name.startsWith("terraform-provider-null"));
  const provider = spawn(join(plugins, program), ["-debug"], { env: ENV, stdio: ["ignore", "pipe", "ignore"] });
  for await (const line of createInterface({ input: provider.stdout })) {
    const settings = line.match(/TF_REATTACH_PROVIDERS='(.*)'/)?.[1];
    if (!settings) continue;
    // 0.12 refuses a provider that it has not installed.
    const open = (version) =>
      version.startsWith("0.12") ? new Workspace(version) : new AttachedWorkspace(version, settings);
    return { provider, open };
  }
  throw new Error("the null provider did not start");
}

class AttachedWorkspace extends Workspace {
  constructor(version, settings) {
    const registry = version.startsWith("opentofu") ? "registry.opentofu.org" : "registry.terraform.io";
    // The runs are so short that collecting garbage only costs time.
    super(version, { TF_REATTACH_PROVIDERS: settings.replace("registry.terraform.io", registry), GOGC: "off" });
  }

  /** Each module must be called by the name of its folder, from the folder above. */
  init() {
    const Modules = [...new Set(Object.keys(this.files).map(dirname))].map((Dir) =>
      Dir === "."
        ? { Key: "", Source: "", Dir }
        : { Key: Dir.replaceAll("/", "."), Source: `./${Dir.split("/").at(-1)}`, Dir },
    );
    mkdirSync(join(this.dir, ".terraform/modules"), { recursive: true });
    writeFileSync(join(this.dir, ".terraform/modules/modules.json"), JSON.stringify({ Modules }));
    return { ok: true, out: "", err: "" };
  }
}
