/** Works out a step's input by applying the steps before it. States are derived, so none is ever stored or shared. */
import type { Api, ApplyResult, Input, UnitOptions } from "../../types.ts";
import type { Scenario, Step } from "./scenario.ts";

/** What a scenario starts from besides its own steps, such as an imported state. */
export type Base = Omit<Input, "files">;

export interface Replayed {
  input: Input;
  /** One for each earlier step. */
  applied: ApplyResult[];
}

const SHARED_INPUTS = ["state", "version", "dataResults", "missingVariables", "workspace"] as const;

/** Parts a whole input into what may be saved and shared, and what must stay in the tab. */
export function fromInput(title: string, input: Input): { scenario: Scenario; imported: { base: Base } } {
  const {
    files,
    version,
    dataResults,
    missingVariables,
    workspace,
    asModule,
    targets,
    replace,
    destroy,
    refresh,
    ...base
  } = input;
  const varFiles = input.variableArguments?.flatMap((argument) => (argument.kind === "var-file" ? argument.path : []));
  const steps = [{ files, flags: { targets, replace, destroy, refresh } }];
  return {
    scenario: {
      title,
      release: version,
      pins: dataResults,
      missingVariables,
      varFiles,
      workspace,
      asModule,
      ...(input.terragrunt && { terragrunt: portable(input.terragrunt) }),
      steps,
      current: 0,
    },
    imported: { base },
  };
}

function portable({ folder, top, download }: UnitOptions): Scenario["terragrunt"] {
  const [neutral, below] = ["/repository", folder.slice(top.replace(/\/$/, "").length)];
  return { top: neutral, folder: neutral + below, download };
}

/** The input of one step, before any other is applied. */
export function inputOf(scenario: Scenario, { files, flags }: Step, base?: Base): Input {
  // The base's list has the same files, in their place among the -var flags.
  const variables = base?.variableArguments ?? scenario.varFiles?.map((path) => ({ kind: "var-file" as const, path }));
  return {
    ...base,
    ...flags,
    files,
    version: scenario.release,
    dataResults: scenario.pins,
    missingVariables: scenario.missingVariables,
    workspace: scenario.workspace,
    asModule: scenario.asModule,
    // The base's also has what other units and the environment give.
    terragrunt: base?.terragrunt ?? scenario.terragrunt,
    variableArguments: variables?.filter((it) => it.kind !== "var-file" || Object.hasOwn(files, it.path)),
  };
}

export class Replayer {
  readonly #engine: Pick<Api, "apply">;
  readonly #applied = new WeakMap<Step, { input: Input; base?: Base; result: ApplyResult }>();

  constructor(engine: Pick<Api, "apply">) {
    this.#engine = engine;
  }

  async upTo(scenario: Scenario, index: number, base?: Base): Promise<Replayed> {
    const applied: ApplyResult[] = [];
    const next = (step: Step): Input => ({
      ...inputOf(scenario, step, base),
      state: applied.at(-1)?.state || base?.state,
    });
    for (const step of scenario.steps.slice(0, index)) applied.push(await this.#apply(step, next(step), base));
    return { input: next(scenario.steps[index] ?? { files: {} }), applied };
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
