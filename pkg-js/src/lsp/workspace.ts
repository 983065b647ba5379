/** The open files, the deployment that each is planned in, and the work that follows a change. */
import { fileURLToPath } from "node:url";
import { normalize } from "pathe";
import { type Connection, DiagnosticSeverity } from "vscode-languageserver";
import { groupBy } from "../common/groups.ts";
import { messageOf } from "../common/words.ts";
import { withoutLinks } from "../disk/disk.ts";
import { ignore, isStaleError, Queue } from "./queue.ts";
import { type Buffer, type Deployment, FIRST_LINE, type PlacedDiagnostic } from "./shared.ts";

/** Findings take many plans, so they wait for a pause in the typing. */
const PAUSE_MILLISECONDS = 250;

/** Nothing, for a document that is not a file. */
export const pathOf = (uri: string): string | undefined =>
  URL.canParse(uri) && uri.startsWith("file:") ? withoutLinks(normalize(fileURLToPath(uri))) : undefined;

export interface OpenFile extends Buffer {
  path: string;
  /** Nothing, if no root uses the file. */
  deployment: Promise<Deployment | undefined>;
  /** The same, once it is known. */
  chosen?: Deployment;
  /** Why the roots could not be found. */
  failure?: string;
}

export class Workspace {
  /** Answers what is asked while someone types. Searching and checking can take seconds, so each has its own thread. */
  readonly planner: Queue;
  readonly finder: Queue;
  readonly checker: Queue;
  /** By URI. */
  readonly files = new Map<string, OpenFile>();
  readonly folders = new Map<string, string>();

  readonly #connection: Connection;
  readonly #refresh: () => void;
  /** What the user chose, the latest first. */
  #chosen: Deployment[] = [];
  /** By the deployment's id. */
  readonly #found = new Map<string, { errors: PlacedDiagnostic[]; findings: PlacedDiagnostic[] }>();
  /** By URI. */
  #published = new Map<string, PlacedDiagnostic[]>();
  #changes = 0;
  #pause: NodeJS.Timeout | undefined;

  /** `refresh` has the editor ask for its hints again. */
  constructor(connection: Connection, flags: string[], refresh: () => void) {
    this.#connection = connection;
    this.#refresh = refresh;
    const editor = () => ({
      buffers: new Map([...this.files.values()].map(({ path, uri, version, text }) => [path, { uri, version, text }])),
      folders: this.folders,
      inUse: this.#inUse().map(({ id }) => id),
    });
    const host = { flags, editor, changedOnDisk: (paths: string[]) => this.changedOnDisk(paths) };
    this.planner = new Queue(host);
    this.finder = new Queue(host);
    this.checker = new Queue(host);
  }

  edit({ uri, version, text }: Buffer): void {
    const file = this.files.get(uri) ?? this.#open(uri);
    if (!file) return;
    Object.assign(file, { version, text });
    this.changed();
    // Editors wait a little before they ask, and the plan can be ready by then.
    if (file.chosen)
      this.planner.call("planDiagnostics", [file.chosen], this.untilNextChange()).then(this.#refresh, ignore);
  }

  #open(uri: string): OpenFile | undefined {
    const path = pathOf(uri);
    if (!path) return undefined;
    const file: OpenFile = { uri, path, version: 0, text: "", deployment: Promise.resolve(undefined) };
    this.files.set(uri, file);
    file.deployment = this.#assign(file);
    return file;
  }

  close(uri: string): void {
    if (this.files.delete(uri)) this.changed();
  }

  changedOnDisk(paths: string[]): void {
    for (const queue of [this.planner, this.finder, this.checker]) queue.noteChanged(paths);
    this.changed();
  }

  /** Holds for every file that the deployment uses. */
  async choose(deployment: Deployment): Promise<void> {
    this.#chosen = [deployment, ...this.#chosen.filter(({ id }) => id !== deployment.id)];
    for (const file of this.files.values()) file.deployment = this.#assign(file);
    await Promise.all([...this.files.values()].map((file) => file.deployment));
    this.#refresh();
    this.changed();
  }

  changed(): void {
    this.#changes += 1;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#catchUp().catch((error) => this.#logUnlessStale(error)), PAUSE_MILLISECONDS);
  }

  /** Tells whether anything has changed since this call. */
  untilNextChange(): () => boolean {
    const changes = this.#changes;
    return () => changes !== this.#changes;
  }

  published(uri: string): PlacedDiagnostic[] {
    return this.#published.get(uri) ?? [];
  }

  #inUse(): Deployment[] {
    const chosen = [...this.files.values()].flatMap((file) => file.chosen ?? []);
    return groupBy(chosen, ({ id }) => id).map(([first]) => first);
  }

  /** Unless the user chose, a file stays where it is, and a new one goes with those that are open. */
  async #assign(file: OpenFile): Promise<Deployment | undefined> {
    const usual = [...(file.chosen ? [file.chosen] : []), ...this.#inUse()];
    try {
      file.chosen = await this.finder.call("deploymentFor", [file.path, this.#chosen, usual]);
      file.failure = undefined;
    } catch (error) {
      [file.chosen, file.failure] = [undefined, messageOf(error)];
    }
    file.deployment = Promise.resolve(file.chosen);
    return file.chosen;
  }

  async #catchUp(): Promise<void> {
    const isStale = this.untilNextChange();
    for (const file of this.files.values()) {
      await this.#assign(file);
      if (isStale()) return;
    }
    const inUse = this.#inUse();
    for (const id of this.#found.keys()) if (!inUse.some((it) => it.id === id)) this.#found.delete(id);
    const checkable: [Deployment, boolean][] = [];
    for (const deployment of inUse) {
      try {
        const { diagnostics, isBroken } = await this.planner.call("planDiagnostics", [deployment], isStale);
        this.#found.set(deployment.id, {
          errors: diagnostics,
          findings: this.#found.get(deployment.id)?.findings ?? [],
        });
        checkable.push([deployment, isBroken]);
      } catch (error) {
        if (isStaleError(error)) return;
        this.#found.set(deployment.id, { errors: [notPlanned(messageOf(error))], findings: [] });
      }
    }
    this.#refresh();
    this.#publish();
    for (const [deployment, isBroken] of checkable) {
      const findings = await this.checker.call("findings", [deployment, isBroken], isStale);
      this.#found.set(deployment.id, { errors: this.#found.get(deployment.id)?.errors ?? [], findings });
      this.#publish();
    }
  }

  #publish(): void {
    const files = [...this.files.values()];
    const all = files.flatMap(({ uri, failure }) => (failure ? [{ ...notPlanned(failure), uri }] : []));
    for (const [id, { errors, findings }] of this.#found) {
      // A finding says more than the error that it foresees at the same place.
      const foreseen = new Set(findings.filter(({ code }) => code === "unknown-expansion").map(placeOf));
      for (const diagnostic of [...errors.filter((it) => !foreseen.has(placeOf(it))), ...findings]) {
        const uris = diagnostic.uri ? [diagnostic.uri] : files.flatMap((it) => (it.chosen?.id === id ? it.uri : []));
        all.push(...uris.map((uri) => ({ ...diagnostic, uri })));
      }
    }
    const once = groupBy(all, (it) => placeOf(it) + (it.code ?? it.message)).map(([first]) => first);
    const before = this.#published;
    this.#published = new Map(groupBy(once, ({ uri }) => uri).map((group) => [group[0].uri, group]));
    for (const uri of new Set([...before.keys(), ...this.#published.keys()])) {
      if (JSON.stringify(before.get(uri)) === JSON.stringify(this.#published.get(uri))) continue;
      const diagnostics = this.published(uri).map(({ uri: _, ...diagnostic }) => diagnostic);
      this.#connection.sendDiagnostics({ uri, diagnostics });
    }
  }

  #logUnlessStale(error: unknown): void {
    if (!isStaleError(error)) this.#connection.console.error(messageOf(error));
  }
}

const placeOf = ({ uri, range }: PlacedDiagnostic) => JSON.stringify([uri, range]);

const notPlanned = (reason: string): PlacedDiagnostic => ({
  range: FIRST_LINE,
  severity: DiagnosticSeverity.Warning,
  source: "knownafter",
  message: `This file is not planned. ${reason}`,
});
