/** The package's functions, the same on every host: check the arguments, and ask the engine. */
import type { FolderEngine } from "../folder/repository.ts";
import type { Api, Input, ObjectsResult, PlanJsonResult, PlanResult } from "../types.ts";
import { VERBS } from "./checks.generated.ts";
import type { Engine } from "./engine.ts";
import type { Shape } from "./shapes.ts";

type Verb = keyof typeof VERBS;
type Arguments<V extends Verb> = Partial<Record<keyof (typeof VERBS)[V], unknown>>;

/** A checked copy of a verb's arguments. */
function checked<V extends Verb>(verb: V, given: Record<string, unknown> & Arguments<V>): object {
  const shapes = Object.entries<Shape>(VERBS[verb]);
  return Object.fromEntries(shapes.map(([name, shape]) => [name, shape(given[name], name)]));
}

/** The parts of a plan that the engine renders only when one of their fields is first read. */
const LAZY_PARTS: Record<string, (keyof PlanResult)[]> = {
  explanations: ["explanations", "graph", "ineffectiveEdits", "hints"],
  rootCauses: ["rootCauses"],
};

export const folderEngine = (engine: Engine): FolderEngine => ({
  load: (input) => engine.call("load", checked("load", { input })),
  outline: (files) => engine.call("outline", { files }),
  settings: (text, paths) => engine.call("settings", { text, paths }),
  edits: (before, after) => engine.call("edits", { before, after }),
  renderUnit: createApi(engine).renderUnit,
  unitOutputs: (input, asChange) => engine.call("unitOutputs", checked("unitOutputs", { input, asChange })),
  evaluate: createApi(engine).evaluate,
  symbols: (files, file) => engine.call("symbols", { files, file }),
  about: () => engine.call("about", {}),
});

/** What the playground needs besides the API. */
export interface InternalApi extends FolderEngine {
  /** The objects of the input's state. */
  objects(input: Input): Promise<ObjectsResult>;
}

export const internalApi = (engine: Engine): InternalApi => ({
  ...folderEngine(engine),
  objects: (input) => engine.call("objects", checked("objects", { input })),
});

export function createApi(engine: Engine): Api {
  const ask = async <V extends Verb, Result>(verb: V, given: Arguments<V>) =>
    engine.call<Result>(verb, checked(verb, given));

  return {
    async plan(input) {
      const request = checked("plan", { input });
      const result = await engine.call<PlanResult>("plan", { ...request, include: ["text"] });
      const part = (name: string) =>
        engine.callAgain<PlanResult & PlanJsonResult>("plan", { ...request, include: [name] });
      for (const [name, keys] of Object.entries(LAZY_PARTS)) defineLazily(result, keys, () => part(name));
      defineLazily(result, ["json"], () => ({ json: JSON.parse(part("json").jsonText) }));
      return result;
    },
    planJson: async (input) => engine.call("plan", { ...checked("plan", { input }), include: ["json"] }),
    apply: (input) => ask("apply", { input }),
    deploy: (input) => ask("deploy", { input }),
    why: (input, address) => ask("why", { input, address }),
    evaluate: (input, expression, moduleAddress) => ask("evaluate", { input, expression, moduleAddress }),
    explain: (input) => ask("explain", { input }),
    check: (input, options) => ask("check", { input, options }),
    fix: (input, options) => ask("fix", { input, options }),
    compare: (input, options) => ask("compare", { input, options }),
    variables: (input, folder) => ask("variables", { input, folder }),
    setVariable: (input, name, text) => ask("setVariable", { input, name, text }),
    symbols: (files, file) => ask("symbols", { files, file }),
    complete: (input, file, position) => ask("complete", { input, file, position }),
    valueAt: (input, file, position) => ask("valueAt", { input, file, position }),
    hints: (input) => ask("hints", { input }),
    silence: (files, file, position, rule) => ask("silence", { files, file, position, rule }),
    redact: (steps) => ask("redact", { steps }),
    renderUnit: (input) => ask("renderUnit", { input }),
    schema: (resourceType, options) => ask("schema", { resourceType, options }),
    types: (provider, options) => ask("types", { provider, options }),
    about: () => ask("about", {}),
  };
}

/** The fields are enumerable and writable, so copying, cloning and JSON.stringify see plain data. */
function defineLazily<T extends object>(target: T, keys: (keyof T)[], compute: () => Partial<T>): void {
  let computed: Partial<T> | undefined;
  for (const key of keys) {
    const set = (value: unknown) => Reflect.defineProperty(target, key, { value, writable: true });
    const get = () => {
      computed ??= compute();
      set(computed[key]);
      return computed[key];
    };
    Object.defineProperty(target, key, { get, set, enumerable: true, configurable: true });
  }
}
