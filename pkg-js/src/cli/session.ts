/** One folder and the flags that apply to it, as input for the engine; and telling the user what was used. */

import { basename, relative, resolve } from "node:path";
import { failed } from "../common/report.ts";
import { releaseName } from "../common/words.ts";
import { Folder } from "../folder/open.ts";
import { Project } from "../folder/project.ts";
import { InputError, withSlashes } from "../folder/tree.ts";
import { apply } from "../node.ts";
import type { Diagnostic, Files, Input, Outcome, VariableArgument } from "../types.ts";
import { nameOf, readText } from "./files.ts";
import type { Arguments } from "./flags.ts";
import { diagnosticsText } from "./print/diagnostics.ts";
import { Source } from "./print/source.ts";
import { dim, print, printProblem, progress } from "./terminal.ts";

const PULL_STATE = "Write it again from cmd.exe or a POSIX shell: terraform state pull > state.json";

/** Where a command differs from `plan`. */
interface Habits {
  /** Folders that may be read besides those of `-allow`. */
  allow?: string[];
  mayBeEmpty?: boolean;
  missingVariables?: Input["missingVariables"];
}

export class Session {
  readonly folder: Folder;
  readonly options: Omit<Input, "files"> = {};
  readonly #args: Arguments;
  /** The variable and pin files that flags name. */
  readonly #namedFiles: Files = {};
  #releaseNote = "";
  #stateNote = "no state";

  static async open(args: Arguments, path = ".", habits: Habits = {}): Promise<Session> {
    const session = new Session(args, new Folder(path, [...args.all("allow"), ...(habits.allow ?? [])]));
    if (!habits.mayBeEmpty) session.folder.requireConfiguration();
    session.options.missingVariables = habits.missingVariables;
    await session.#readFlags();
    await session.folder.project.readModules(session.options);
    return session;
  }

  private constructor(args: Arguments, folder: Folder) {
    this.#args = args;
    this.folder = folder;
  }

  async #readFlags(): Promise<void> {
    const { options, folder } = this;
    const args = this.#args;
    const [release, pinned] = [args.value("release"), folder.pinnedRelease()];
    options.version = release ?? pinned?.version ?? "auto";
    if (!release && pinned) this.#releaseNote = ` (from ${pinned.name})`;
    options.workspace = args.value("workspace") ?? (process.env.TF_WORKSPACE || folder.workspace());
    options.missingVariables =
      (args.value("missing-variables") as Input["missingVariables"]) ?? options.missingVariables;
    options.variableArguments = await this.#readVariables();
    options.targets = args.all("target");
    options.replace = args.all("replace");
    options.destroy = args.has("destroy");
    options.refresh = args.value("refresh") !== "false";
    for (const path of args.all("pins")) {
      // The engine takes pins from every test file that it is given, so only the named ones are.
      if (path.endsWith(".hcl"))
        this.#namedFiles[`${basename(path, ".hcl").replace(/\.tfmock$/, "")}.tfmock.hcl`] = await readText(path);
      else options.dataResults = { ...options.dataResults, ...(await readPins(path)) };
    }
    const schemas = args.value("provider-schemas");
    if (schemas) options.providerSchemas = await readText(schemas);
    Object.assign(folder.project.files, this.#namedFiles);
  }

  async #readVariables(): Promise<VariableArgument[]> {
    const variables: VariableArgument[] = Object.entries(process.env)
      .filter(([name]) => name.startsWith("TF_VAR_"))
      .map(([name, text = ""]) => ({ kind: "env", name: name.slice("TF_VAR_".length), text }));
    for (const { name: flag, value = "" } of this.#args.flags) {
      if (flag === "var") {
        const equals = value.indexOf("=");
        // The text is left out of the message, since it may be a secret.
        if (equals < 1) throw new InputError("-var needs a name, an equals sign and a value: -var='NAME=VALUE'");
        variables.push({ kind: "var", name: value.slice(0, equals), text: value.slice(equals + 1) });
      } else if (flag === "var-file") {
        const path = withSlashes(relative(this.folder.path, resolve(value)));
        this.#namedFiles[path] = await readText(value);
        variables.push({ kind: "var-file", path });
      }
    }
    return variables;
  }

  /** Starts from the state that `-base` simulates, else the named one, else the folder's own. */
  async withState(path = this.#args.value("state")): Promise<this> {
    const base = this.#args.value("base");
    if (base && path) throw new InputError("-base simulates a state, so it cannot be given together with one.");
    const local = base || path ? undefined : this.folder.localState(this.options.workspace ?? "default");
    if (base) {
      this.options.state = (await this.deploy(base))?.state;
      this.#stateNote = `on a simulated deployment of ${base}`;
    } else if (path || local) {
      this.options.state = path ? await readText(path, PULL_STATE) : local?.text;
      this.#stateNote = `state from ${path ? nameOf(path) : local?.name}`;
    }
    return this;
  }

  /** Applies a revision of the folder to nothing. Gives nothing if the folder is newer than the revision. */
  async deploy(name: string): Promise<{ files: Files; state: string } | undefined> {
    progress(`Simulating a deployment of ${name}`);
    const { path, boundary, disk } = this.folder;
    const { Revision } = await import("../folder/revision.ts");
    const revision = new Revision(boundary, name, disk);
    const project = new Project(path, revision);
    if (!project.hasConfiguration) return undefined;
    for (const [file, text] of Object.entries(this.#namedFiles)) {
      project.files[file] = revision.read(resolve(path, file))?.toString() ?? text;
    }
    // A change may add a variable and the -var for it, which the revision must not be refused for.
    const declares = (variable: string) => Object.values(project.files).some((text) => text.includes(variable));
    const variableArguments = this.options.variableArguments?.filter(
      (each) => each.kind !== "var" || declares(each.name),
    );
    const options = { ...this.options, variableArguments, targets: [], replace: [], destroy: false };
    await project.readModules(options);
    const result = await project.settle((files) => apply({ ...options, files }));
    if (!failed(result)) return { files: project.files, state: result.state };
    printProblem(diagnosticsText(result.diagnostics, this.source(result, project.files)));
    throw new InputError(`${name} could not be deployed in simulation. The errors above are in that revision.`);
  }

  /** Calls a verb, reading from the folder whatever it turns out to need. */
  ask<Result extends Pick<Outcome, "missingFiles">>(
    doing: string,
    verb: (input: Input) => Promise<Result>,
  ): Promise<Result> {
    progress(doing);
    return this.folder.project.settle((files) => verb({ ...this.options, files }));
  }

  source(outcome: Pick<Outcome, "secrets">, files = this.folder.project.files): Source {
    // The engine looks for secrets in variable files by their ending, so one with another is never quoted.
    const quotable = ([path]: [string, string]) => !(path in this.#namedFiles) || /\.tfvars(\.json)?$/.test(path);
    return new Source(this.folder.path, Object.fromEntries(Object.entries(files).filter(quotable)), outcome.secrets);
  }

  /** The engine's, and one for each thing that it was not allowed to read. */
  diagnostics(outcome: Pick<Outcome, "diagnostics">): Diagnostic[] {
    return [...refusals(this.folder), ...outcome.diagnostics];
  }

  /** The first line of a result: what was simulated, and on what. */
  printHeader(outcome: Outcome): void {
    const { workspace } = this.options;
    const notes = [
      releaseName(outcome.version) + this.#releaseNote,
      workspace !== "default" && `workspace ${workspace}`,
      this.#stateNote,
    ];
    print(`${dim(`Simulating ${notes.filter(Boolean).join(", ")}`)}\n`);
  }

  printDiagnostics(outcome: Outcome): void {
    const text = diagnosticsText(this.diagnostics(outcome), this.source(outcome));
    if (text) printProblem(failed(outcome) ? text : `\n${text}`);
  }
}

export function refusals({ disk, boundary, inRepository }: Folder): Diagnostic[] {
  const limit = inRepository ? `the working tree of ${boundary}` : `${boundary}, which is in no git repository`;
  return [...disk.refused].map((path) => ({
    severity: "warning",
    summary: "Path not read",
    detail: `${path} is outside ${limit}, so it counts as absent. To let it be read, name it or a folder above it with -allow=DIR.`,
    values: [],
  }));
}

async function readPins(path: string): Promise<Record<string, object>> {
  const text = (await readText(path)).trim();
  const refusal = (fault: string) =>
    new InputError(`${path} ${fault}. Pins look like { "data.aws_vpc.main": { "id": "vpc-123" } }.`);
  const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);
  let pins: Record<string, object>;
  try {
    pins = JSON.parse(text);
  } catch {
    throw refusal("is not valid JSON");
  }
  if (!isObject(pins) || !Object.values(pins).every(isObject))
    throw refusal("does not give an object for each address");
  return pins;
}
