/** One root and the flags that apply to it, as input for the engine; and telling the user what was used. */

import { basename, resolve } from "pathe";
import { failed } from "../common/report.ts";
import { otherVersionText } from "../common/versions.ts";
import { releaseName } from "../common/words.ts";
import { Checkout } from "../disk/checkout.ts";
import { openBase } from "../folder/deploy.ts";
import { readVariablesFiles, VARIABLES_FILE } from "../folder/discovery.ts";
import type { Repository } from "../folder/repository.ts";
import { Root, type RootRequest } from "../folder/root.ts";
import { AUTOMATIC_VARIABLES } from "../folder/root-files.ts";
import { InputError, pathFrom } from "../folder/tree.ts";
import { deploy } from "../node.ts";
import type { Diagnostic, Files, Input, Outcome } from "../types.ts";
import { fetchingStore } from "./fetching.ts";
import { nameOf, readText } from "./files.ts";
import type { Arguments } from "./flags.ts";
import { diagnosticsText } from "./print/diagnostics.ts";
import { type Source, sourceOf } from "./print/source.ts";
import { requestFrom } from "./request.ts";
import { dim, print, printProblem, progress } from "./terminal.ts";

const PULL_STATE = "Write it again from cmd.exe or a POSIX shell: terraform state pull > state.json";

/** Where a command differs from `plan`. Flags win over `input`, and `environment` over `-environment`. */
interface Habits extends Omit<RootRequest, "pins"> {
  mayBeEmpty?: boolean;
  /** In place of the checkout's, with other contents. */
  repository?: Repository;
}

export const openCheckout = (args: Arguments, path = "."): Checkout =>
  new Checkout(path, args.all("allow"), process.env, fetchingStore(args)).allowEnv(args.all("allow-env"));

export class Session {
  readonly checkout: Checkout;
  readonly root: Root;
  readonly #args: Arguments;
  readonly #warnings: Diagnostic[] = [];
  #stateNote = "no state";

  static async open(args: Arguments, path = ".", habits: Habits = {}): Promise<Session> {
    const checkout = openCheckout(args, path);
    return Session.openIn(checkout, checkout.folder, args, habits);
  }

  static async openIn(checkout: Checkout, folder: string, args: Arguments, habits: Habits): Promise<Session> {
    const { repository = checkout.repository, ...own } = habits;
    const root = await Root.open(repository, folder, await requestFrom(args, repository, folder, own));
    if (!habits.mayBeEmpty) checkout.requireConfiguration(root);
    return new Session(args, checkout, root);
  }

  private constructor(args: Arguments, checkout: Checkout, root: Root) {
    this.#args = args;
    this.checkout = checkout;
    this.root = root;
    const out = args.value("out");
    if (out) this.#warn("No plan file written", `Only Terraform can write ${out}, so -out is ignored.`);
  }

  #warn(summary: string, detail: string): void {
    this.#warnings.push({ severity: "warning", summary, detail, values: [] });
  }

  /** Starts from the state that `-base` simulates, else the named one, else the folder's own. */
  async withState(path = this.#args.paths("state", this.root.folder).at(-1)): Promise<this> {
    const { options } = this.root;
    const base = this.#args.value("base");
    if (base && path) throw new InputError("-base simulates a state, so it cannot be given together with one.");
    if (base) {
      options.state = (await this.deploy(base))?.state;
      this.#stateNote = `on a simulated deployment of ${base}`;
    } else if (path) {
      options.state = await readText(path, PULL_STATE);
      // More likely a pull that failed than a wish to start from nothing.
      if (!options.state.trim())
        throw new InputError(`${nameOf(path)} is empty. To plan with no state, leave -state out.`);
      this.#stateNote = `state from ${nameOf(path)}`;
    } else await this.#useLocalState();
    return this;
  }

  async #useLocalState(): Promise<void> {
    const { folder, outline, repository } = this.root;
    const path = await this.root.useLocalState();
    if (path) this.#stateNote = `state from ${pathFrom(folder, path)}`;
    const backend = outline.backend?.kind ?? "local";
    if (backend !== "local" && (await repository.tree.read(resolve(folder, "terraform.tfstate")))?.length) {
      const detail = `The state is in the ${backend} backend. To start from terraform.tfstate instead, name it with -state.`;
      this.#warn("Local state not read", detail);
    }
  }

  /** Applies a revision of the root to nothing. Gives nothing if the root is newer than the revision. */
  async deploy(name: string): Promise<{ files: Files; state: string } | undefined> {
    progress(`Simulating a deployment of ${name}`);
    const { Revision } = await import("../disk/revision.ts");
    const revision = new Revision(this.checkout, name);
    try {
      const { environment } = this.root.request;
      const earlier = await openBase(this.root, revision, environment);
      for (const folder of this.root.unseenDependencies) {
        const detail = `${pathFrom(this.root.folder, folder)} is edited, and not all of its modules are installed. Its outputs, and so this plan, may change in ways that are not shown.`;
        this.#warn("Dependency not seen in full", detail);
      }
      const result = earlier.hasConfiguration ? await earlier.ask(deploy) : undefined;
      const [gap] = revision.takeGaps();
      if (gap) throw new InputError(gap);
      if (!result) return undefined;
      if (failed(result)) {
        printProblem(diagnosticsText(result.diagnostics, sourceOf(earlier, result)));
        throw new InputError(`${name} could not be deployed in simulation. The errors above are in that revision.`);
      }
      await this.#warnOfUnreadVariables(revision.changed, earlier);
      return { files: earlier.files.used, state: result.state };
    } finally {
      revision.close();
    }
  }

  /** Names each changed variables file that could be meant for this root, and that the plan knows nothing of. */
  async #warnOfUnreadVariables(changed: string[], earlier: Root): Promise<void> {
    const candidates = changed.filter((path) => VARIABLES_FILE.test(path));
    if (candidates.length === 0) return;
    const read = { ...(await this.root.realFiles()), ...(await earlier.realFiles()) };
    const declared = new Set([...this.root.outline.variables, ...earlier.outline.variables]);
    for (const path of candidates.filter((path) => !(path in read))) {
      const isAnotherRoots =
        AUTOMATIC_VARIABLES.test(basename(path)) && (await this.root.repository.module(resolve(path, "..")));
      const versions = await Promise.all(
        [this.root, earlier].map((root) => readVariablesFiles(root.repository, [path])),
      );
      if (isAnotherRoots || !versions.flat().some(({ names }) => names?.some((name) => declared.has(name)) ?? true))
        continue;
      const shown = pathFrom(process.cwd(), path);
      this.#warn(
        "Changed variables file not read",
        `${shown} has changed too. To plan with it, add -var-file=${shown}.`,
      );
    }
  }

  /** Calls a verb, reading from the folder whatever it turns out to need. */
  ask<Result extends Pick<Outcome, "missingFiles">>(
    doing: string,
    verb: (input: Input) => Promise<Result>,
  ): Promise<Result> {
    progress(doing);
    return this.root.ask(verb);
  }

  source(outcome: Pick<Outcome, "secrets">): Source {
    return sourceOf(this.root, outcome);
  }

  /** The engine's, and ours about what was not read. */
  diagnostics(outcome: Pick<Outcome, "diagnostics">): Diagnostic[] {
    return [...this.checkout.refusals(), ...this.#warnings, ...outcome.diagnostics];
  }

  /** The first line of a result: what was simulated, and on what. */
  printHeader(outcome: Outcome): void {
    const { options, releaseSource, request } = this.root;
    const notes = [
      releaseName(outcome.version) + (releaseSource ? ` (from ${releaseSource})` : ""),
      outcome.unconfirmed && "which is known from its changelog and confirmed by no binary",
      request.environment?.name && `environment ${request.environment.name}`,
      options.workspace !== "default" && `workspace ${options.workspace}`,
      this.#stateNote,
    ];
    const lines = [
      `Simulating ${notes.filter(Boolean).join(", ")}`,
      ...(outcome.otherVersions ?? []).map(otherVersionText),
    ];
    print(`${dim(lines.join("\n"))}\n`);
  }

  printDiagnostics(outcome: Outcome): void {
    const text = diagnosticsText(this.diagnostics(outcome), this.source(outcome));
    if (text) printProblem(failed(outcome) ? text : `\n${text}`);
  }
}
