/** Opens a folder as Terraform would: its files, its workspace, its local state and the release that it asks for. */
import { realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { Project } from "./project.ts";
import { decode } from "./text.ts";
import { Disk, InputError, repositoryOf } from "./tree.ts";

const VERSION_FILES = { ".terraform-version": "", ".opentofu-version": "opentofu-" };

export class Folder {
  readonly path: string;
  /** The repository, or outside one the folder itself. */
  readonly boundary: string;
  readonly inRepository: boolean;
  readonly disk: Disk;
  readonly project: Project;

  /** `allow` names more folders that may be read. */
  constructor(path: string, allow: string[]) {
    for (const each of [path, ...allow]) {
      if (!statSync(each, { throwIfNoEntry: false })) throw new InputError(`${each} does not exist.`);
    }
    if (!statSync(path).isDirectory())
      throw new InputError(`${path} is a file. Give the folder that holds the configuration.`);
    this.path = realpathSync(path);
    const repository = repositoryOf(this.path);
    this.boundary = repository ?? this.path;
    this.inRepository = repository !== undefined;
    this.disk = new Disk([this.boundary, ...allow]);
    this.project = new Project(this.path, this.disk);
  }

  requireConfiguration(advice = " Run this where you run terraform, or name that folder."): void {
    if (this.project.hasConfiguration) return;
    const [outside] = this.disk.refused;
    const reason = outside ? ` One links to ${outside}, which is outside ${this.boundary}.` : advice;
    throw new InputError(`No configuration files: ${this.path} has no .tf, .tf.json or .tofu file.${reason}`);
  }

  /** The one that `terraform workspace select` chose. */
  workspace(): string {
    return this.#text(join(this.path, ".terraform/environment"))?.trim() || "default";
  }

  localState(workspace: string): { name: string; text: string } | undefined {
    const name = workspace === "default" ? "terraform.tfstate" : `terraform.tfstate.d/${workspace}/terraform.tfstate`;
    const text = this.#text(join(this.path, name));
    return text ? { name, text } : undefined;
  }

  /** From the nearest version file. One that says `latest` or the like leaves the choice to `required_version`. */
  pinnedRelease(): { name: string; version: string } | undefined {
    for (let at = this.path; ; at = dirname(at)) {
      for (const [name, prefix] of Object.entries(VERSION_FILES)) {
        const text = this.#text(join(at, name))?.replace(/#.*/g, "").trim();
        if (!text) continue;
        return /^(latest|min-required)/.test(text) ? undefined : { name, version: prefix + text.replace(/^v/, "") };
      }
      if (at === this.boundary) return undefined;
    }
  }

  #text(path: string): string | undefined {
    const bytes = this.disk.read(path);
    return bytes && decode(bytes, path);
  }
}
