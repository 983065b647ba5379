/** The commands. The first argument of each is the URI of an open file. */
import type { ClientCapabilities, Connection } from "vscode-languageserver";
import { servePlayground } from "../cli/server.ts";
import type { FindingLine } from "../types.ts";
import { refusal } from "./queue.ts";
import { COMMANDS, type Deployment } from "./shared.ts";
import type { OpenFile, Workspace } from "./workspace.ts";

export class Commands {
  readonly #connection: Connection;
  readonly #workspace: Workspace;
  readonly #client: ClientCapabilities;
  /** The address of each deployment's playground. */
  readonly #pages = new Map<string, Promise<string>>();

  constructor(connection: Connection, workspace: Workspace, client: ClientCapabilities) {
    this.#connection = connection;
    this.#workspace = workspace;
    this.#client = client;
  }

  async run(command: string, [uri, argument]: unknown[] = []): Promise<unknown> {
    const file = this.#workspace.files.get(String(uri));
    if (!file) throw refusal(`${command} needs the URI of an open file.`);
    const deployment = await file.deployment;
    if (!deployment) throw refusal(file.failure ?? "No root module uses this file.");
    if (command === COMMANDS.chooseRoot) return this.#chooseRoot(file, argument);
    if (command === COMMANDS.showPlan) return this.#showPlan(deployment, argument !== false);
    if (command === COMMANDS.fix) return this.#fix(deployment, argument as FindingLine | undefined);
    if (command !== COMMANDS.roots) throw refusal(`There is no command ${command}.`);
    const all = await this.#workspace.finder.call("deploymentsOf", [file.path]);
    return all.map(({ id, label }) => ({ id, label, chosen: id === deployment.id }));
  }

  /** Asks the user, unless an id or a label is given. */
  async #chooseRoot({ path }: OpenFile, given: unknown): Promise<null> {
    const all = await this.#workspace.finder.call("deploymentsOf", [path]);
    const choices = all.map(({ label }) => ({ title: label }));
    const name =
      given ?? (await this.#connection.window.showInformationMessage("Plan this file in", ...choices))?.title;
    if (name === undefined) return null;
    const deployment = all.find(({ id, label }) => name === id || name === label);
    if (!deployment)
      throw refusal(`This file is not planned in ${name}, but in ${all.map((it) => it.label).join(", ")}.`);
    await this.#workspace.choose(deployment);
    return null;
  }

  async #showPlan(deployment: Deployment, opens: boolean): Promise<{ url: string }> {
    const serving =
      this.#pages.get(deployment.id) ??
      servePlayground(0, {
        read: () => this.#workspace.planner.call("project", [deployment]),
        save: () => Promise.reject(new Error("This plan was opened from an editor, so make the edits there.")),
      });
    this.#pages.set(deployment.id, serving);
    const url = await serving;
    const { window } = this.#connection;
    const canOpen = opens && this.#client.window?.showDocument?.support;
    const isOpen = canOpen && (await window.showDocument({ uri: url, external: true })).success;
    if (opens && !isOpen) window.showInformationMessage(`The plan is at ${url}`);
    return { url };
  }

  async #fix(deployment: Deployment, finding: FindingLine | undefined): Promise<null> {
    const { finder, checker } = this.#workspace;
    const others = await finder.call("sharersOf", [deployment]);
    const edit = await checker.call("safeFixes", [deployment, others, finding], this.#workspace.untilNextChange());
    await this.#connection.workspace.applyEdit({ label: "knownafter fix", edit });
    return null;
  }
}
