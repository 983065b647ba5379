/** Everything that goes into or comes out of knownafter. All of it is plain, JSON-safe data. */
import type * as engine from "./types.generated.ts";

export type * from "./types.generated.ts";

/** What every result has. */
export type Outcome = Omit<engine.LoadResult, "uninstalled">;

/**
 * Path to text. Paths are relative to the root module and use `/`: `main.tf`, `modules/a/main.tf`, `../shared/x.tpl`.
 * A file that is not UTF-8, such as a zip given to `filesha256`, is `"\0base64:"` followed by its bytes in Base64.
 */
export type Files = Record<string, string>;

export interface PlanResult extends Omit<engine.PlanResult, "jsonText"> {
  /**
   * As `terraform show -json` prints it. Like Terraform's, it holds sensitive values.
   * JavaScript rounds a number of more than about 15 digits; `planJson` keeps them all.
   */
  json: object;
}

export type PlanJsonResult = Outcome & Pick<engine.PlanResult, "jsonText">;

/** The package's functions. Each rejects only on misuse or an engine crash. */
export interface Api {
  plan(input: engine.Input): Promise<PlanResult>;
  /** Only the JSON plan, as text. */
  planJson(input: engine.Input): Promise<PlanJsonResult>;
  /** Plans, then simulates the apply. */
  apply(input: engine.Input): Promise<engine.ApplyResult>;
  /**
   * Simulates the state of a configuration that is in use. It applies in rounds, as the configuration grew, so a
   * `for_each` over an id, an `import` by reference or an early read does not stop it.
   */
  deploy(input: engine.Input): Promise<engine.ApplyResult>;
  why(input: engine.Input, address: string): Promise<engine.WhyResult>;
  /** `moduleAddress` names a module instance, such as `module.a["x"]`, or a file in it. Default: the root. */
  evaluate(input: engine.Input, expression: string, moduleAddress?: string): Promise<engine.EvaluateResult>;
  explain(input: engine.ExplainInput): Promise<engine.ExplainResult>;
  check(input: engine.Input, options?: engine.CheckOptions): Promise<engine.CheckResult>;
  fix(input: engine.Input, options?: engine.FixOptions): Promise<engine.FixResult>;
  compare(input: engine.Input, options?: engine.CompareOptions): Promise<engine.CompareResult>;
  /** Of the root module, or of the called one in `folder`. */
  variables(input: engine.Input, folder?: string): Promise<engine.VariablesResult>;
  /** Gives the edited variables file. Without `text`, takes the value out. */
  setVariable(input: engine.Input, name: string, text?: string): Promise<engine.SetVariableResult>;
  symbols(files: engine.Input["files"], file: string): Promise<engine.SymbolsResult>;
  complete(input: engine.Input, file: string, position: engine.Position): Promise<engine.CompleteResult>;
  valueAt(input: engine.Input, file: string, position: engine.Position): Promise<engine.ValueAtResult>;
  /** What the plan does to each block. It goes around a broken block, where `plan` would stop. */
  hints(input: engine.Input): Promise<engine.HintsResult>;
  /** Gives the file with a comment that silences the finding of a rule which starts at the position. */
  silence(
    files: Files,
    file: string,
    position: engine.Position,
    rule: engine.FindingRule,
  ): Promise<engine.SilenceResult>;
  /** The steps of one history, with made-up values in place of the literals that reach something sensitive. */
  redact(steps: engine.Input[]): Promise<engine.RedactResult>;
  /** What the files of a Terragrunt unit come to, as `terragrunt render` tells. */
  renderUnit(input: engine.Input): Promise<engine.UnitResult>;
  /** `aws_instance` or `data.aws_vpc`. Rejects if no pack has the type. */
  schema(resourceType: string, options?: engine.SchemaOptions): Promise<engine.SchemaResult>;
  types(provider: string, options?: engine.SchemaOptions): Promise<engine.TypesResult>;
  about(): Promise<engine.About>;
}

export interface Settings {
  /** The URL of a folder that holds a copy of the package's `pkg-js/dist/assets`. */
  assets: string;
}
