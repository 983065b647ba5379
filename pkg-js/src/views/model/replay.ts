/** Works out a step's input by applying the steps before it. States are derived, so none is ever stored or shared. */
import type { Api, ApplyResult, Input } from "../../types.ts";
import type { Scenario, Step } from "./scenario.ts";

/** What a scenario starts from besides its own steps, such as an imported state. */
export type Base = Omit<Input, "files">;

export interface Replayed {
  input: Input;
  /** One for each earlier step. */
  applied: ApplyResult[];
}

const SHARED_INPUTS = ["state", "version", "dataResults", "missingVariables"] as const;

export class Replayer {
  readonly #engine: Pick<Api, "apply">;
  readonly #applied = new WeakMap<Step, { input: Input; base?: Base; result: ApplyResult }>();

  constructor(engine: Pick<Api, "apply">) {
    this.#engine = engine;
  }

  async upTo(scenario: Scenario, index: number, base?: Base): Promise<Replayed> {
    const applied: ApplyResult[] = [];
    const inputOf = (step: Step | undefined): Input => ({
      ...base,
      ...step?.flags,
      files: step?.files ?? {},
      state: applied.at(-1)?.state || base?.state,
      version: scenario.release,
      dataResults: scenario.pins,
      missingVariables: scenario.missingVariables,
    });
    for (const step of scenario.steps.slice(0, index)) applied.push(await this.#apply(step, inputOf(step), base));
    return { input: inputOf(scenario.steps[index]), applied };
  }

  async #apply(step: Step, input: Input, base?: Base): Promise<ApplyResult> {
    const known = this.#applied.get(step);
    const same = (key: keyof Input) => known?.input[key] === input[key];
    if (known && known.base === base && SHARED_INPUTS.every(same)) return known.result;
    const result = await this.#engine.apply(input);
    this.#applied.set(step, { input, base, result });
    return result;
  }
}
