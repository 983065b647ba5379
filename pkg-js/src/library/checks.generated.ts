// Generated from the Rust types in src/api by `npm run build -- --dev`. Do not edit.
import * as is from "./shapes.ts";

const Input = (): is.Shape =>
  is.fields({
    files: is.recordOf(is.text),
    state: is.text,
    version: is.text,
    variables: is.asJson(is.recordOf(Json())),
    variableArguments: is.listOf(VariableArgument()),
    missingVariables: MissingVariables(),
    dataResults: is.asJson(is.recordOf(is.recordOf(is.anything))),
    pinFiles: is.listOf(is.text),
    providerSchemas: is.text,
    workspace: is.text,
    unknownWorkspace: is.flag,
    unknownDefaults: is.flag,
    targets: is.listOf(is.text),
    replace: is.listOf(is.text),
    destroy: is.flag,
    refresh: is.flag,
    asModule: is.flag,
    ruleLevels: is.fields({
    "apply-fails": RuleLevel(),
    "competing-owners": RuleLevel(),
    "early-read": RuleLevel(),
    "index-shift": RuleLevel(),
    "missing-move": RuleLevel(),
    "moving-lookup": RuleLevel(),
    "needless-change": RuleLevel(),
    "perpetual-diff": RuleLevel(),
    "second-apply": RuleLevel(),
    "unknown-expansion": RuleLevel(),
    "unknown-provider": RuleLevel(),
  }),
    terragrunt: UnitOptions(),
  }, "files");

const Json = (): is.Shape =>
  is.anything;

const VariableArgument = (): is.Shape =>
  is.byKind({ "var": is.fields({
    kind: is.oneOf("var"),
    name: is.text,
    text: is.text,
  }, "kind", "name", "text"), "var-file": is.fields({
    kind: is.oneOf("var-file"),
    path: is.text,
  }, "kind", "path"), "env": is.fields({
    kind: is.oneOf("env"),
    name: is.text,
    text: is.text,
  }, "kind", "name", "text") });

const MissingVariables = (): is.Shape =>
  is.oneOf("error", "stand-in");

const RuleLevel = (): is.Shape =>
  is.oneOf("error", "warning", "note", "off");

const UnitOptions = (): is.Shape =>
  is.fields({
    folder: is.text,
    top: is.text,
    outsideGit: is.flag,
    environment: is.recordOf(is.text),
    download: is.text,
    outputs: is.recordOf(is.text),
    dependenciesApplied: is.flag,
  }, "folder", "top");

const ExplainInput = (): is.Shape =>
  is.fields({
    plan: is.text,
    files: is.recordOf(is.text),
  }, "plan");

const CheckOptions = (): is.Shape =>
  is.fields({
    fixes: is.flag,
    fixNotes: is.flag,
  });

const FixOptions = (): is.Shape =>
  is.fields({
    giveUpOrdering: is.flag,
    notes: is.flag,
    generated: is.flag,
    rules: is.listOf(FindingRule()),
    finding: FindingLine(),
  });

const FindingRule = (): is.Shape =>
  is.oneOf("unknown-expansion", "apply-fails", "missing-move", "early-read", "competing-owners", "perpetual-diff", "needless-change", "moving-lookup", "index-shift", "unknown-provider", "second-apply");

const FindingLine = (): is.Shape =>
  is.fields({
    file: is.text,
    line: is.count,
  }, "file", "line");

const CompareOptions = (): is.Shape =>
  is.fields({
    versions: is.listOf(is.text),
    deployed: is.listOf(is.recordOf(is.text)),
    inRounds: is.flag,
  });

const Position = (): is.Shape =>
  is.fields({
    line: is.count,
    column: is.count,
  }, "line", "column");

const SchemaOptions = (): is.Shape =>
  is.fields({
    providerVersion: is.text,
  });

/** Each verb's arguments. */
export const VERBS = {
  plan: { input: Input(), include: is.optional(is.listOf(is.oneOf("json", "text", "explanations", "rootCauses"))) },
  apply: { input: Input() },
  deploy: { input: Input() },
  why: { input: Input(), address: is.text },
  evaluate: { input: Input(), expression: is.text, moduleAddress: is.optional(is.text) },
  explain: { input: ExplainInput() },
  check: { input: Input(), options: is.optional(CheckOptions()) },
  fix: { input: Input(), options: is.optional(FixOptions()) },
  compare: { input: Input(), options: is.optional(CompareOptions()) },
  load: { input: Input() },
  objects: { input: Input() },
  variables: { input: Input(), folder: is.optional(is.text) },
  setVariable: { input: Input(), name: is.text, text: is.optional(is.text) },
  symbols: { files: is.recordOf(is.text), file: is.text },
  complete: { input: Input(), file: is.text, position: Position() },
  valueAt: { input: Input(), file: is.text, position: Position() },
  hints: { input: Input() },
  silence: { files: is.recordOf(is.text), file: is.text, position: Position(), rule: FindingRule() },
  redact: { steps: is.listOf(Input()) },
  outline: { files: is.recordOf(is.text) },
  settings: { text: is.text, paths: is.listOf(is.text) },
  edits: { before: is.recordOf(is.text), after: is.recordOf(is.text) },
  renderUnit: { input: Input() },
  unitOutputs: { input: Input(), asChange: is.flag },
  schema: { resourceType: is.text, options: is.optional(SchemaOptions()) },
  types: { provider: is.text, options: is.optional(SchemaOptions()) },
  about: {  },
};
