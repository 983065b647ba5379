/** One scenario being worked on: what is on view, and the plan that follows each edit. */
import { batch, computed, effect, signal } from "@preact/signals";
import { isBroken, mostTelling, type Report } from "../../common/report.ts";
import { messageOf } from "../../common/words.ts";
import type { Explanation, Files, Location } from "../../types.ts";
import type { Engine } from "./engine-client.ts";
import { type Base, type Replayed, Replayer } from "./replay.ts";
import { currentStep, orderedPaths, overlayBetween, type Scenario, type Step, textOf } from "./scenario.ts";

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

export class Session {
  readonly engine: Engine;
  readonly replayer: Replayer;
  readonly scenario = signal<Scenario>({ steps: [{ files: {} }], current: 0 });
  readonly imported = signal<Imported>({});
  readonly step = computed(() => currentStep(this.scenario.value));
  readonly earlierFiles = computed(() => this.scenario.value.steps[this.scenario.value.current - 1]?.files);

  /** Counts the moves to another step or scenario, as against edits to this one. */
  readonly visit = signal(0);

  readonly #chosenFile = signal("");
  readonly file = computed(() => {
    const { files } = this.step.value;
    return Object.hasOwn(files, this.#chosenFile.value) ? this.#chosenFile.value : (orderedPaths(files)[0] ?? "");
  });
  /** The source that the editor was last asked to show. */
  readonly revealed = signal<Location | undefined>(undefined);

  readonly latest = signal<Run | undefined>(undefined);
  /** The latest run, or the last good one while the source is broken. */
  readonly shown = signal<Run | undefined>(undefined);
  /** Why the engine gave no answer. */
  readonly failure = signal<string | undefined>(undefined);
  readonly busy = signal(false);
  readonly stale = computed(() => this.shown.value !== this.latest.value || this.failure.value !== undefined);

  readonly selection = signal<Selection | undefined>(undefined);
  readonly explanation = computed((): Explanation | undefined => {
    const explanations = this.shown.value?.report.explanations ?? [];
    const chosen = this.selection.value?.address;
    return mostTelling(chosen ? explanations.filter(({ address }) => address === chosen) : explanations);
  });

  /** Steps that were edited after the next one was made from them. */
  readonly #diverged = new WeakSet<Step>();
  /** Whether the run on view is of this step and release, and so worth keeping while the source is broken. */
  #comparable = false;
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

  open(scenario: Scenario, imported: Imported = {}): void {
    batch(() => {
      this.imported.value = imported;
      this.#chosenFile.value = "";
      this.#move(scenario);
    });
  }

  goTo(current: number): void {
    this.#move({ ...this.scenario.value, current });
  }

  update(changes: Partial<Scenario>): void {
    this.#comparable = false;
    this.scenario.value = { ...this.scenario.value, ...changes };
  }

  editStep(changes: Partial<Step>): void {
    const scenario = this.scenario.value;
    const step = { ...this.step.value, ...changes };
    this.#diverged.add(step);
    this.scenario.value = { ...scenario, steps: scenario.steps.with(scenario.current, step) };
  }

  writeFiles(files: Files): void {
    this.editStep({ files: { ...this.step.value.files, ...files } });
  }

  /** Goes on to the next step. After an edit the old continuation no longer follows, so a new one takes its place. */
  apply(): { droppedSteps: number } {
    const { steps, current } = this.scenario.value;
    const later = steps.length - current - 1;
    if (later > 0 && !this.#diverged.has(this.step.value)) {
      this.goTo(current + 1);
      return { droppedSteps: 0 };
    }
    this.#diverged.delete(this.step.value);
    const history = [...steps.slice(0, current + 1), { files: this.step.value.files }];
    this.#move({ ...this.scenario.value, steps: history, current: current + 1 });
    return { droppedSteps: later };
  }

  openFile(path: string): void {
    this.#chosenFile.value = path;
  }

  hasSource(location: Location | undefined): location is Location {
    return location !== undefined && textOf(this.step.value.files, location.file) !== undefined;
  }

  reveal(location: Location): void {
    batch(() => {
      this.openFile(location.file);
      this.revealed.value = { ...location };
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
      const broken = isBroken(outcome.report);
      if (broken && this.#comparable) return;
      this.shown.value = outcome;
      this.#comparable = !broken;
      const { changes, dataSources, explanations, graph } = outcome.report;
      const chosen = this.selection.value?.address;
      const listed = (items: { address: string }[]) => items.some(({ address }) => address === chosen);
      if (chosen && ![changes, dataSources, explanations, graph.nodes].some(listed)) this.selection.value = undefined;
    });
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
