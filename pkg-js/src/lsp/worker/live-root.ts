/** A deployment that is kept open, and in step with the editor and the disk. */
import { basename, resolve } from "pathe";
import { requestFrom } from "../../cli/request.ts";
import type { Checkout } from "../../disk/checkout.ts";
import { Root } from "../../folder/root.ts";
import { CONFIGURATION } from "../../folder/root-files.ts";
import { encodeFile } from "../../folder/text.ts";
import { check, hints } from "../../node.ts";
import { moduleCache } from "../../remote/cache-folder.ts";
import type { CheckResult, Files, HintsResult, Input, Outcome } from "../../types.ts";
import type { Deployment } from "../shared.ts";
import { type Base, baseOf, filesOfHead } from "./base.ts";
import type { Editor } from "./editor.ts";
import { WatchedTree } from "./watched-tree.ts";

/** An answer, with the texts that its locations are in. */
export type Answer<Result> = Result & { texts: Files };

interface Opened {
  /** What it was opened for. */
  key: string;
  checkout: Checkout;
  tree: WatchedTree;
  root: Root;
  base: Base;
  /** Of each of the root's files, its path without links. One from the cache of modules has none. */
  paths: Map<string, string | undefined>;
}

export class LiveRoot {
  readonly editor: Editor;
  /** The last answers on text that was not broken. */
  readonly lastWhole: { hints?: Answer<HintsResult>; check?: Answer<CheckResult> } = {};
  readonly #report: (paths: string[]) => void;
  /** For each path, whether the change was on the disk. */
  readonly #changes = new Map<string, boolean>();
  #tree: WatchedTree | undefined;
  #opened: Opened | undefined;
  #hints: Answer<HintsResult> | undefined;
  #check: (Answer<CheckResult> & { fixes: boolean }) | undefined;
  #lacksModules = false;

  /** `report` is told of changes on the disk. They count once they come back through `noteChanges`. */
  constructor(editor: Editor, report: (paths: string[]) => void) {
    this.editor = editor;
    this.#report = report;
  }

  get #current(): Opened {
    if (!this.#opened) throw new Error("The root is not open.");
    return this.#opened;
  }

  get root(): Root {
    return this.#current.root;
  }

  get base(): Base {
    return this.#current.base;
  }

  get checkout(): Checkout {
    return this.#current.checkout;
  }

  noteChanges(edited: string[], onDisk: string[]): void {
    for (const path of edited) if (!this.#changes.has(path)) this.#changes.set(path, false);
    for (const path of onDisk) this.#changes.set(path, true);
  }

  close(): void {
    this.#tree?.close();
  }

  /** Opening a root costs several plans, so an edit to a file that it has only replaces that text. */
  async catchUp(deployment: Deployment): Promise<void> {
    const key = JSON.stringify([deployment, this.editor.allowed]);
    const changes = [...this.#changes];
    this.#changes.clear();
    if (this.#opened?.key !== key) return this.#open(deployment, key);
    let [mustOpen, base]: [boolean, Base | undefined] = [false, this.base];
    for (const [path, isOnDisk] of changes) {
      if ((await this.#replace(path, isOnDisk)) || !(await this.#current.tree.dependsOn(path))) continue;
      mustOpen = true;
      if (isOnDisk) base = undefined;
    }
    if (mustOpen) await this.#open(deployment, key, base);
  }

  /** Tells whether that was enough. */
  async #replace(path: string, isOnDisk: boolean): Promise<boolean> {
    // The base takes what git ignores from the disk, such as many a variables file. And a module may have been downloaded.
    if (isOnDisk && (!CONFIGURATION.test(basename(path)) || (this.#lacksModules && moduleCache()))) return false;
    // A Terragrunt file decides which other units are simulated.
    if (this.root.unit && path.endsWith(".hcl")) return false;
    const files = this.filesAt(path);
    const bytes = files.length > 0 && (await this.#current.tree.read(path).catch(() => undefined));
    if (!bytes) return false;
    const text = encodeFile(bytes);
    for (const file of files.filter((file) => this.root.files.all[file] !== text)) {
      this.root.files.add({ [file]: text });
      this.#hints = this.#check = undefined;
    }
    return true;
  }

  async #open(deployment: Deployment, key: string, knownBase?: Base): Promise<void> {
    this.close();
    this.#opened = this.#hints = this.#check = undefined;
    const { top, folder, environment, asModule } = deployment;
    const checkout = this.editor.checkout(top);
    const tree = new WatchedTree(this.editor.withBuffers(checkout.disk), this.#report);
    this.#tree = tree;
    for (const path of filesOfHead(checkout)) tree.watch(path);
    const repository = checkout.repository.withTree(tree);
    const input = { asModule, missingVariables: "stand-in" as const };
    const request = await requestFrom(this.editor.args, repository, folder, {
      environment,
      input,
      standInForPipeline: true,
    });
    const root = await Root.open(repository, folder, request);
    // The outputs of other units are worked out together with the base.
    const base = knownBase && !root.unit?.usedDependencies.length ? knownBase : await baseOf(checkout, root);
    Object.assign(root.options, { state: base.state, unknownWorkspace: base.unknownWorkspace });
    this.#opened = { key, checkout, tree, root, base, paths: new Map() };
    await this.#locateFiles();
  }

  async #locateFiles(): Promise<void> {
    const { root, tree, paths } = this.#current;
    for (const file of Object.keys(root.files.used).filter((file) => !paths.has(file))) {
      const path = await tree.realPath(resolve(root.folder, file));
      paths.set(file, path);
      if (path) tree.watch(path);
    }
  }

  /** The names that the engine has for a file. Links may give it several. */
  filesAt(path: string): string[] {
    return [...this.#current.paths].flatMap(([file, each]) => (each === path ? file : []));
  }

  pathOf(file: string): string | undefined {
    return this.#current.paths.get(file);
  }

  async ask<Result extends Outcome>(verb: (input: Input) => Promise<Result>): Promise<Answer<Result>> {
    const result = await this.root.ask(verb);
    await this.#locateFiles();
    this.#lacksModules ||= result.diagnostics.some(({ summary }) => summary === "Module not installed");
    return Object.assign(result, { texts: { ...this.root.files.all } });
  }

  async hints(): Promise<Answer<HintsResult>> {
    this.#hints ??= await this.ask(hints);
    if (!this.#hints.broken) this.lastWhole.hints = this.#hints;
    return this.#hints;
  }

  /** Proving fixes takes several times as long, so it waits until they are asked for. */
  async check(fixes: boolean): Promise<Answer<CheckResult>> {
    if (!this.#check || (fixes && !this.#check.fixes))
      this.#check = { ...(await this.ask((input) => check(input, { fixes }))), fixes };
    return this.#check;
  }
}
