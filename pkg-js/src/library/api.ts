/** The package's functions, the same on every host: check the arguments, and ask the engine. */
import type {
  Api,
  CompareOptions,
  ExplainInput,
  FixOptions,
  Input,
  Outcome,
  PlanResult,
  VariableArgument,
} from "../types.ts";
import type { Engine } from "./engine.ts";
import { anything, asJson, fields, flag, listOf, oneOf, recordOf, type Shape, text } from "./shapes.ts";

const files = recordOf(text);

const variableArgument: Shape = (value, name) => {
  const kind = oneOf("var", "var-file", "env");
  return (value as VariableArgument | undefined)?.kind === "var-file"
    ? fields({ kind, path: text }, "path")(value, name)
    : fields({ kind, name: text, text }, "kind", "name", "text")(value, name);
};

const planInput = fields<Input>(
  {
    files,
    state: text,
    version: text,
    variables: asJson(recordOf(anything)),
    variableArguments: listOf(variableArgument),
    missingVariables: oneOf("error", "stand-in"),
    dataResults: asJson(recordOf(recordOf(anything))),
    providerSchemas: text,
    workspace: text,
    targets: listOf(text),
    replace: listOf(text),
    destroy: flag,
    refresh: flag,
  },
  "files",
);
const explainInput = fields<ExplainInput>({ plan: text, files }, "plan");
const fixOptions = fields<FixOptions>({ giveUpOrdering: flag });
const compareOptions = fields<CompareOptions>({ versions: listOf(text), deployed: listOf(files) });

/** The parts of a plan that the engine renders only when one of their fields is first read. */
const LAZY_PARTS: Record<string, (keyof PlanResult)[]> = {
  json: ["json"],
  explanations: ["explanations", "graph"],
  rootCauses: ["rootCauses"],
};

/** Loads the configuration and plans nothing. For the folder loader, which wants only `missingFiles`. */
export const load = (engine: Engine, input: Input): Promise<Outcome> => engine.call("load", planInput(input, "input"));

export function createApi(engine: Engine): Api {
  const ask = <Result>(verb: string, input: Input, more?: object) =>
    engine.call<Result>(verb, { ...planInput(input, "input"), ...more });

  return {
    async plan(input) {
      const request = planInput(input, "input");
      const result = await engine.call<PlanResult>("plan", { ...request, include: ["text"] });
      for (const [part, keys] of Object.entries(LAZY_PARTS)) {
        defineLazily(result, keys, () => engine.callAgain("plan", { ...request, include: [part] }));
      }
      return result;
    },
    apply: async (input) => ask("apply", input),
    why: async (input, address) => ask("why", input, { address: text(address, "address") }),
    evaluate: async (input, expression, moduleAddress) =>
      ask("evaluate", input, {
        expression: text(expression, "expression"),
        address: moduleAddress === undefined ? undefined : text(moduleAddress, "moduleAddress"),
      }),
    explain: async (input) => engine.call("explain", explainInput(input, "input")),
    check: async (input) => ask("check", input),
    fix: async (input, options = {}) => ask("fix", input, fixOptions(options, "options")),
    compare: async (input, options = {}) => ask("compare", input, compareOptions(options, "options")),
    schema: async (resourceType) => engine.call("schema", { address: text(resourceType, "resourceType") }),
    types: async (provider) => engine.call("types", { address: text(provider, "provider") }),
    about: async () => engine.call("about", {}),
  };
}

/** The fields are enumerable and writable, so copying, cloning and JSON.stringify see plain data. */
function defineLazily<T extends object>(target: T, keys: (keyof T)[], compute: () => T): void {
  let computed: T | undefined;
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
