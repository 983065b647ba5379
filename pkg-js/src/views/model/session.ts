/** One scenario being worked on: what is on view, the changes that can be undone, and the plan that follows each edit. */
import { batch, computed, effect, signal } from "@preact/signals";
import { failed, isBroken, mostRelevant, type Report } from "../../common/report.ts";
import { messageOf } from "../../common/words.ts";
import type { Explanation, Files, Location } from "../../types.ts";
import type { Engine } from "./engine-client.ts";
import { History } from "./history.ts";
import { type Base, type Replayed, Replayer } from "./replay.ts";
import {
  currentStep,
  type Flags,
  type Overlay,
  orderedPaths,
  overlayBetween,
  type Scenario,
  textOf,
  withEdits,
  withRename,
} from "./scenario.ts";
import { MOST_STEPS } from "./stored.ts";
import { linesAreNew, locationOfEdit } from "./text.ts";

/** What came from a person's real infrastructure. It is kept out of `Scenario` so that it cannot be saved or shared. */
export interface Imported {
  base?: Base;
  /** The output of `terraform show -json`, which is explained in place of a simulated plan. */
  plan?: string;
}

export interface Run extends Replayed {
  report: Report;
}

export interface Selection {
  address: string;
  attribute?: string;
}

/** All that undo brings back. */
interface Snapshot {
  scenario: Scenario;
  imported: Imported;
  file: string;
}

export class Session {
  readonly engine: Engine;
  readonly replayer: Replayer;
  readonly scenario = signal<Scenario>({ steps: [{ files: {} }], current: 0 });
  readonly imported = signal<Imported>({});
  readonly step = computed(() => currentStep(this.scenario.value));
  readonly earlierFiles = computed(() => this.scenario.value.steps[this.scenario.value.current - 1]?.files);

  readonly history = new History<Snapshot>();

  /** Counts the scenarios that have been opened. */
  readonly openings = signal(0);
  /** Counts the moves to another step or scenario, as against edits to this one. */
  readonly visit = signal(0);

  readonly #chosenFile = signal("");
  readonly file = computed(() => {
    const { files } = this.step.value;
    return Object.hasOwn(files, this.#chosenFile.value) ? this.#chosenFile.value : (orderedPaths(files)[0] ?? "");
  });
  /** The source that the editor was last asked to highlight, or only to put its cursor after. */
  readonly revealed = signal<{ location: Location; highlight: boolean } | undefined>(undefined);

  readonly latest = signal<Run | undefined>(undefined);
  /** The latest run, or the last good one while the source is broken. */
  readonly shown = signal<Run | undefined>(undefined);
  /** Why the engine gave no answer. */
  readonly failure = signal<string | undefined>(undefined);
  readonly busy = signal(false);
  readonly stale = computed(() => this.shown.value !== this.latest.value || this.failure.value !== undefined);
  readonly canApply = computed(() => {
    const report = this.latest.value?.report;
    const simulated = this.imported.value.plan === undefined && this.failure.value === undefined;
    return report !== undefined && simulated && !failed(report) && this.scenario.value.current + 1 < MOST_STEPS;
  });

  readonly selection = signal<Selection | undefined>(undefined);
  readonly explanation = computed((): Explanation | undefined => {
    const { explanations = [], ineffectiveEdits = [], changes = [] } = this.shown.value?.report ?? {};
    const chosen = this.selection.value?.address;
    if (!chosen && changes.length === 0 && ineffectiveEdits[0]) return ineffectiveEdits[0];
    return mostRelevant(chosen ? explanations.filter(({ address }) => address === chosen) : explanations);
  });

  /** Whether the run on view is a good plan of this step and release, and so worth keeping while the source is broken. */
  #comparable = false;
  readonly #editing = new Set<Promise<string | undefined>>();
  #requests = 0;
  #running: Promise<void> | undefined;

  constructor(engine: Engine, scenario: Scenario, imported: Imported = {}) {
    this.engine = engine;
    this.replayer = new Replayer(engine);
    this.open(scenario, imported);
    effect(() => {
      this.scenario.value;
      this.imported.value;
      queueMicrotask(() => this.replan());
    });
  }

  /** Starts other work, with nothing to undo. */
  open(scenario: Scenario, imported: Imported = {}): void {
    batch(() => {
      this.history.clear();
      this.openings.value += 1;
      this.imported.value = imported;
      this.#chosenFile.value = "";
      this.#move(scenario);
    });
  }

  goTo(current: number): void {
    this.#move({ ...this.scenario.value, current });
  }

  /** Puts another scenario in place of this one, as a change that can be undone. */
  replace(label: string, scenario: Scenario, imported = this.imported.value): void {
    this.#change(label, () => {
      this.imported.value = imported;
      this.#move(scenario);
    });
  }

  update(label: string, changes: Partial<Scenario>): void {
    this.#comparable = false;
    this.#change(label, () => this.#set(changes));
  }

  setFlags(changes: Flags): void {
    const { steps, current } = this.scenario.value;
    const step = { ...this.step.value, flags: { ...this.step.value.flags, ...changes } };
    this.#change("Change a flag", () => this.#set({ steps: steps.with(current, step) }));
  }

  /** `group` is as `HistoryEntry.group`. `step` is by default the one on view. */
  writeFiles(label: string, edits: Overlay, { group, step }: { group?: object; step?: number } = {}): void {
    const { steps, current } = this.scenario.value;
    const files = steps[step ?? current]?.files;
    if (Object.entries(edits).every(([path, text]) => text === (textOf(files, path) ?? null))) return;
    this.#change(label, () => this.#set({ steps: withEdits(steps, step ?? current, edits) }), group);
  }

  /** Makes `apply` wait for an edit that the engine is still working out, and give up if that ends in a refusal. */
  beforeApply(editing: Promise<string | undefined>): Promise<string | undefined> {
    this.#editing.add(editing);
    return editing.finally(() => this.#editing.delete(editing));
  }

  /** Writes files, and shows the first place that changes. */
  writeAndReveal(label: string, files: Files): void {
    const before = this.step.value.files;
    const path = Object.hasOwn(files, this.file.value) ? this.file.value : Object.keys(files)[0];
    batch(() => {
      if (path) this.reveal(locationOfEdit(path, textOf(before, path), files[path] ?? ""));
      this.writeFiles(label, files);
    });
  }

  addFile(path: string): void {
    const { steps, current } = this.scenario.value;
    this.#change(`Add ${path}`, () => {
      this.#set({ steps: withEdits(steps, current, { [path]: "" }) });
      this.openFile(path);
    });
  }

  renameFile(from: string, to: string): void {
    const { steps, current } = this.scenario.value;
    this.#change(`Rename ${from}`, () => {
      this.#set({ steps: withRename(steps, current, from, to) });
      this.openFile(to);
    });
  }

  /** Goes on to the next step, which is made if there is none. It waits for the plan, and does nothing if that fails. */
  async apply(): Promise<void> {
    const visit = this.visit.value;
    if ((await Promise.all(this.#editing)).some((refusal) => refusal !== undefined)) return;
    await this.settled();
    if (!this.canApply.value || visit !== this.visit.value) return;
    const scenario = this.scenario.value;
    const current = scenario.current + 1;
    const steps =
      current < scenario.steps.length ? scenario.steps : [...scenario.steps, { files: this.step.value.files }];
    this.replace("Apply", { ...scenario, steps, current });
  }

  /** Keeps the files on view, and forgets the other steps and the state. */
  reset(): void {
    const { state: _, ...base } = this.imported.value.base ?? {};
    this.replace("Reset", { ...this.scenario.value, steps: [{ files: this.step.value.files }], current: 0 }, { base });
  }

  undo(): void {
    batch(() => {
      const entry = this.history.undo();
      if (entry) this.#restore(entry.before, entry.after);
    });
  }

  redo(): void {
    batch(() => {
      const entry = this.history.redo();
      if (entry) this.#restore(entry.after, entry.before);
    });
  }

  openFile(path: string): void {
    this.#chosenFile.value = path;
  }

  hasSource(location: Location | undefined): location is Location {
    return location !== undefined && textOf(this.step.value.files, location.file) !== undefined;
  }

  /** Whether this step edits the lines of a location. */
  isEdited(location: Location | undefined): boolean {
    const earlier = this.earlierFiles.value;
    return (
      !!earlier &&
      !!location &&
      linesAreNew(location, textOf(earlier, location.file), textOf(this.step.value.files, location.file))
    );
  }

  reveal(location: Location, highlight = true): void {
    batch(() => {
      this.openFile(location.file);
      this.revealed.value = { location, highlight };
    });
  }

  /** Resolves once the scenario as it is now has been planned. */
  async settled(): Promise<void> {
    await Promise.resolve();
    await this.#running;
  }

  /** One plan runs at a time; edits made meanwhile are folded into the next. */
  replan(): void {
    this.#requests += 1;
    if (!this.busy.value) this.#running = this.#catchUp();
  }

  async #catchUp(): Promise<void> {
    this.busy.value = true;
    for (let served = 0; served !== this.#requests; ) {
      served = this.#requests;
      const outcome = await this.#run().catch(messageOf);
      if (served === this.#requests) this.#show(outcome);
    }
    this.busy.value = false;
  }

  async #run(): Promise<Run> {
    const scenario = this.scenario.value;
    const { base, plan } = this.imported.value;
    const replayed = await this.replayer.upTo(scenario, scenario.current, base);
    const { files } = replayed.input;
    if (plan === undefined) return { ...replayed, report: await this.engine.plan(replayed.input) };
    const hasSource = Object.values(files).some((text) => text.trim());
    return { ...replayed, report: await this.engine.explain(hasSource ? { plan, files } : { plan }) };
  }

  #show(outcome: Run | string): void {
    batch(() => {
      this.failure.value = typeof outcome === "string" ? outcome : undefined;
      if (typeof outcome === "string") {
        if (!this.#comparable) this.shown.value = this.latest.value = undefined;
        return;
      }
      this.latest.value = outcome;
      if (this.#comparable && isBroken(outcome.report)) return;
      this.shown.value = outcome;
      this.#comparable = !failed(outcome.report);
      const { changes, dataSources, explanations, graph } = outcome.report;
      const chosen = this.selection.value?.address;
      const listed = (items: { address: string }[]) => items.some(({ address }) => address === chosen);
      if (chosen && ![changes, dataSources, explanations, graph.nodes].some(listed)) this.selection.value = undefined;
    });
  }

  #set(changes: Partial<Scenario>): void {
    this.scenario.value = { ...this.scenario.value, ...changes };
  }

  #snapshot(): Snapshot {
    return { scenario: this.scenario.value, imported: this.imported.value, file: this.file.value };
  }

  #change(label: string, make: () => void, group?: object): void {
    batch(() => {
      const before = this.#snapshot();
      make();
      this.history.record({ label, before, after: this.#snapshot(), group });
    });
  }

  /** Goes back to where a change was made, so that nothing is undone out of sight. */
  #restore({ scenario, imported, file }: Snapshot, from: Snapshot): void {
    const now = this.scenario.value;
    const samePlace = now.current === scenario.current && now.release === scenario.release;
    if (samePlace && imported === this.imported.value) this.scenario.value = scenario;
    else this.#move(scenario);
    this.imported.value = imported;
    this.openFile(file);
    const before = textOf(from.scenario.steps[scenario.current]?.files, file);
    const after = textOf(this.step.value.files, file);
    if (before !== undefined && after !== undefined && before !== after)
      this.reveal(locationOfEdit(file, before, after), false);
  }

  /** Shows another step, opening the file that it edits. */
  #move(scenario: Scenario): void {
    this.#comparable = false;
    batch(() => {
      this.scenario.value = scenario;
      this.visit.value += 1;
      this.selection.value = undefined;
      const { files } = this.step.value;
      const edited = Object.keys(overlayBetween(this.earlierFiles.value ?? files, files));
      const [first] = edited.filter((path) => Object.hasOwn(files, path));
      if (first && !edited.includes(this.#chosenFile.value)) this.openFile(first);
    });
  }
}
