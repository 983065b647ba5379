// Generated from the Rust types in src/api by `npm run build -- --dev`. Do not edit.

export interface About {
  /** This package's version. */
  engine: string;
  /** One of each minor release, oldest first. */
  releases: string[];
  defaultRelease: string;
  providers: string[];
  functions: string[];
}

export interface ActionCount {
  symbol: PlanSymbol;
  count: number;
}

export interface AppliedFix {
  rule: FindingRule;
  title: string;
  givesUp: string[];
}

/** The state after a simulated apply. */
export interface ApplyResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /**
   * The simulated state in format 4. If the plan failed it is the state that was given, or empty; if the apply did,
   * it holds what was done.
   */
  state: string;
  /** The state's objects for display, with sensitive values hidden. */
  objects: StoredObject[];
}

/** An argument or a nested block of a resource. */
export interface ArgumentFacts {
  /** With the blocks around it, such as `root_block_device.volume_size`. */
  name: string;
  /** Of its name. */
  location: Location;
  /** For a block, it is about adding or removing one. */
  forcesReplacement: Replacement;
  isBlock: boolean;
  /** `ignore_changes` covers all of it. */
  ignored: boolean;
}

/** A decision that rests on a value which only a real run could tell. */
export interface Assumption {
  /** What the decision is about. */
  address: string;
  decision: Decision;
  message: string;
  location?: Location;
  standIns: StandIn[];
}

export interface AttributeFacts {
  /** A type constraint, or `block`. */
  type: string;
  required: boolean;
  optional: boolean;
  computed: boolean;
  sensitive: boolean;
  deprecated: boolean;
  forcesReplacement: Replacement;
  default?: Json;
}

/** Where a root module keeps its state. */
export interface Backend {
  /** The label of the `backend` block, or `cloud`. */
  kind: string;
  path?: string;
  workspaceDir?: string;
  /** The one workspace that a `cloud` block names. */
  workspace?: string;
}

export interface CauseEdge {
  from: string;
  to: string;
  kind: EdgeKind;
  /** A few words, such as `depends_on` or the argument's name. */
  label: string;
}

/** Who holds back or disturbs whom. Only instances on a path that matters are in it. */
export interface CauseGraph {
  nodes: CauseNode[];
  edges: CauseEdge[];
}

export interface CauseNode {
  address: string;
  kind: "resource" | "data";
  symbol: PlanSymbol;
  /** When a data source is read, or a resource changes. */
  phase: "plan" | "apply";
  onlyBecauseDeferred: boolean;
  location?: Location;
}

/** An instance that the plan lists. */
export interface Change {
  address: string;
  /** Empty for a bare move or import. */
  symbol: PlanSymbol;
  /** Terraform's `action_reason`. */
  reason?: string;
  /** The header of its block, if that is still in the configuration. */
  location?: Location;
  /** Listed as an update, but the provider may replace it: one sentence for each argument in doubt. */
  mayBeReplaced?: string[];
  /** The object is destroyed here, and the plan creates the same one, or one just like it, at this address. */
  createdAgainAt?: string;
  /** Its first and last line in `PlanResult.text`, 1-based. */
  lines?: [number, number];
  /** The top-level arguments whose planned value holds a stand-in. */
  standIns?: string[];
}

export interface CheckOptions {
  /** With `false` no fix is tried, which is several times quicker where there are findings. Default: `true`. */
  fixes?: boolean;
  /** With `false` none is tried for notes. Default: `true`. */
  fixNotes?: boolean;
}

/** The traps in a configuration. */
export interface CheckResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /** The most harmful first. */
  findings: Finding[];
}

export interface CompareOptions {
  /**
   * Default: of the releases that `required_version` allows, the oldest, the newest, and those between which read
   * timing changed.
   */
  versions?: string[];
  /** Earlier revisions of the files, which each release deploys in order before it plans `files`. */
  deployed?: Record<string, string>[];
  /** Deploy each as `deploy` does, rather than by one `apply`. */
  inRounds?: boolean;
}

export interface CompareResult {
  releases: ReleasePlan[];
  differences: ReleaseDifference[];
}

export interface CompleteResult {
  /** An item replaces the text from here to the position that was asked about. */
  from: Position;
  /** Not yet narrowed to those that match that text. */
  items: Completion[];
}

export interface Completion {
  /** The text to put in. */
  label: string;
  kind: CompletionKind;
  /** Such as its type, and whether changing it forces replacement. */
  detail?: string;
  /** Of an argument. */
  required?: boolean;
  /** What the labels of a block stand for, such as `type` and `name`. */
  labels?: string[];
}

/** A `provider` is the start of its types, such as `aws_`: ask again once it is typed. */
export type CompletionKind =
  | "block"
  | "argument"
  | "type"
  | "provider"
  | "reference"
  | "attribute"
  | "function"
  | "keyword";

export interface DataSource {
  address: string;
  readDuringPlan: boolean;
  /** Read during apply. Up to 0.13, and in a `check` block, both can be true. */
  readDuringApply: boolean;
  /** Why, in one sentence. */
  reason: string;
  location?: Location;
}

export type Decision =
  /** How many instances there are, or their keys. */
  | "instances"
  /** Whether an object changes. */
  | "action"
  /** Whether a value is unknown, and so when a data source is read. */
  | "timing"
  /** Whether a condition holds. */
  | "condition"
  /** Which module, files or inputs a Terragrunt unit has. */
  | "configuration";

/** An error or a warning, with its place in lines and columns. */
export interface Diagnostic {
  severity: Severity;
  /** Terraform's own summary line where it has one. */
  summary: string;
  detail: string;
  location?: Location;
  /** The instance that was being planned. */
  address?: string;
  /** The values involved, such as `var.size is "large"`. */
  values: string[];
  /** How it came about, such as each edge of a cycle, or the way that a sensitive mark took. */
  causes?: DiagnosticCause[];
  /** What to do about it. */
  advice?: string;
}

export interface DiagnosticCause {
  /** One plain sentence. */
  message: string;
  location?: Location;
}

export type EdgeKind =
  /** A pending change defers a read. */
  | "holds-back"
  /** An argument is unknown. */
  | "unknown"
  /** An argument has a new value. */
  | "value"
  /** `replace_triggered_by` names what changes. */
  | "trigger";

/** A block or a local value that was added, edited or removed. */
export interface EditedBlock {
  /**
   * The block's type, such as `resource` or `backend`; `local`; `lock` for a provider in the lock file, and
   * `required_provider` for one in `required_providers`.
   */
  kind: string;
  /** Its labels or its name, joined by dots. */
  name: string;
  /** Absent if it is new. */
  before?: Location;
  /** Absent if it is gone. */
  after?: Location;
}

/** The blocks that differ between two revisions of one folder's files. */
export interface Edits {
  blocks: EditedBlock[];
}

/** What a plan means for an instance, whether it is a resource or a data source. */
export type Effect =
  | "deferred-read"
  | "plan-read"
  | "create"
  | "update"
  | "replace"
  | "delete"
  | "forget"
  | "no-change"
  /** The plan fails, because a `count` or `for_each` is not known until apply. */
  | "unknown-expansion";

/** An `environment` block. Its paths start at the root module. */
export interface EnvironmentSettings {
  name: string;
  varFiles: string[];
  workspace?: string;
  pins: string[];
}

/** The value of an expression. */
export interface EvaluateResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /** As `terraform console` prints it, with sensitive values hidden. Absent after an error. */
  text?: string;
  /** With `null` for the unknown and the sensitive parts. */
  value?: Json;
  /** As a type constraint, such as `list(string)`. */
  type?: string;
  /** Of the value or any part of it. */
  unknown: boolean;
  sensitive: boolean;
  standIn: boolean;
  /** Where the unknown part came from. */
  chain: Link[];
}

export interface ExplainInput {
  /** The output of `terraform show -json` or `tofu show -json` for a saved plan. */
  plan: string;
  /** The configuration that it was made from. Without it, chains go as far as the plan's own references allow. */
  files?: Record<string, string>;
}

/** A real plan, and its causes. */
export interface ExplainResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  explanations: Explanation[];
  /** The most harmful first. */
  rootCauses: RootCause[];
  graph: CauseGraph;
  /** The instances that stay as they are although their block says something else, as with `ignore_changes`. */
  ineffectiveEdits: Explanation[];
  /** One for each resource block, data block and module call. */
  hints: Hint[];
  /** The real plan, rendered as text. */
  text: string;
  changes: Change[];
  dataSources: DataSource[];
}

export interface Explained {
  explanations: Explanation[];
  /** The most harmful first. */
  rootCauses: RootCause[];
  graph: CauseGraph;
  /** The instances that stay as they are although their block says something else, as with `ignore_changes`. */
  ineffectiveEdits: Explanation[];
  /** One for each resource block, data block and module call. */
  hints: Hint[];
}

export interface Explanation {
  address: string;
  effect: Effect;
  /** From the effect back to the root cause. The last link is the instance whose own change started it. */
  chain: Link[];
  /** The change exists only because a read was deferred: the value may well turn out the same. */
  onlyBecauseDeferred: boolean;
  /** Where the chain had to guess, or to stop before a root cause, and why. */
  incomplete?: string;
}

/** A top-level block, a local value, or an argument of a variables file. */
export interface FileSymbol {
  /** The type of the block, such as `resource`, or else `local` or `argument`. */
  kind: string;
  /** Its address, such as `aws_vpc.main`, `var.size` or `output.id`. */
  name: string;
  location: Location;
  /** Of the block's type and labels, or of the name alone. */
  nameLocation: Location;
}

export interface Finding {
  rule: FindingRule;
  severity: FindingSeverity;
  message: string;
  /** What to do about it, whether or not there is a fix. */
  advice: string;
  /** The line to look at. */
  location?: Location;
  /** When it happens, such as "when aws_s3_bucket.logs changes". */
  trigger: string;
  /** The instances that suffer. */
  affected: string[];
  chain: Link[];
  /** The best first. Each was simulated: the finding goes, and no new one comes. */
  fixes: Fix[];
  /** If it has no fix, the reason, as a sentence. */
  whyNoFix?: string;
  /** It has no fix, but there are edits that were not tried. */
  untriedFixes?: boolean;
}

export interface FindingLine {
  file: string;
  line: number;
}

export type FindingRule =
  | "unknown-expansion"
  | "apply-fails"
  | "missing-move"
  | "early-read"
  | "competing-owners"
  | "perpetual-diff"
  | "needless-change"
  | "moving-lookup"
  | "index-shift"
  | "unknown-provider"
  | "second-apply";

export type FindingSeverity =
  /** Something is replaced, or fails. */
  | "error"
  /** Something is updated, or stale. */
  | "warning"
  /** Only noise in the plan. */
  | "note";

export interface Fix {
  kind: string;
  title: string;
  /** The new text of the files that it edits. */
  files: Record<string, string>;
  /** The orderings between resources that it gives up, one sentence each. Such a fix is never applied by default. */
  givesUp: string[];
}

export interface FixOptions {
  /** Also apply the fixes that give up an ordering. */
  giveUpOrdering?: boolean;
  /** Also fix notes. */
  notes?: boolean;
  /** Also edit the files whose first comment says that they are generated. */
  generated?: boolean;
  /** Only the findings of these rules. Default: of all. */
  rules?: FindingRule[];
  /** Only the finding that points at this line, even if it is a note. */
  finding?: FindingLine;
}

/** The edits that remove findings. */
export interface FixResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /** The new text of the edited files, with every applied fix in it. */
  files: Record<string, string>;
  /** A unified diff of those files. */
  diff: string;
  applied: AppliedFix[];
  /** What is still found after the edits. */
  remaining: Finding[];
}

/** What a plan does to a resource block, a data block or a module call, in all instances of its module together. */
export interface Hint {
  /** `resource`, `data` or `module`. */
  kind: LinkKind;
  /** Its address within its module. */
  name: string;
  /** Of its header. */
  location: Location;
  /** Unless an error in it, or in something that it needs, kept the plan from it. The rest is then incomplete. */
  planned: boolean;
  /** Absent if it is not known, or if the block has one instance and no `count` or `for_each`. */
  instanceCount?: number;
  /** The most severe first. A module call has those of everything inside it. */
  actions: ActionCount[];
  /** The address of an instance with the first of them, or else of a data block's first instance. */
  instance?: string;
  /** Of a data block: why that instance is read when it is. */
  reason?: string;
  /** Of any instance of a data block. */
  readDuringPlan: boolean;
  readDuringApply: boolean;
  /** The provider may replace an instance that is listed as an update. */
  mayBeReplaced: boolean;
  /** A decision about it, or about something inside it, rests on a stand-in. */
  assumed: boolean;
  /** The plan lists something of it as `unseen`. */
  unseen: boolean;
  /** It calls a module that is not installed. */
  notInstalled: boolean;
}

/** What the plan does to each block, as far as the errors in the text allow. */
export interface HintsResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  hints: Hint[];
  /** The text has a mistake that shows without planning, such as a syntax error or a wrong name. */
  broken: boolean;
  /** The `diagnostics` without those mistakes, which other tools report too. */
  planDiagnostics: Diagnostic[];
}

/** A configuration, its state, and what would be given on Terraform's command line. */
export interface Input {
  files: Record<string, string>;
  /** The text of a `terraform.tfstate` in format 4, real or simulated. */
  state?: string;
  /**
   * `"0.12.31"`, `"1.5"`, `"opentofu-1.11.5"`, or `"auto"` for the newest that `required_version` allows,
   * of OpenTofu if the files are its own. `"latest-allowed"`, `"min-required"` and a constraint such as `"~> 1.5"`
   * choose among Terraform's releases, or after `opentofu-` among OpenTofu's.
   * Default: the newest Terraform.
   */
  version?: string;
  /** Values for root variables. They win over every other source. */
  variables?: Record<string, Json>;
  /** Later ones win. */
  variableArguments?: VariableArgument[];
  /**
   * What a required variable with no value is. With `"stand-in"`, so is one whose default fails its validation.
   * Default: `"error"`.
   */
  missingVariables?: MissingVariables;
  /** Instance address to the attributes that reading it gives. A pin never changes when it is read. */
  dataResults?: Record<string, object>;
  /** The test and mock files among `files` to take pins from; later ones win. Default: all of them. */
  pinFiles?: string[];
  /** The output of `terraform providers schema -json`, for providers that have no pack. */
  providerSchemas?: string;
  /** Default: `"default"`. */
  workspace?: string;
  /** `terraform.workspace` is a stand-in, for a configuration whose workspaces are not known. */
  unknownWorkspace?: boolean;
  /** A root variable with no value is a stand-in even if it has a default, for a module whose callers are not known. */
  unknownDefaults?: boolean;
  targets?: string[];
  replace?: string[];
  destroy?: boolean;
  /** Default: `true`. */
  refresh?: boolean;
  /**
   * The files are a module that others call: it may use provider aliases that a caller would pass, and have
   * outputs that only a called module may have.
   */
  asModule?: boolean;
  /** For `check` and `fix`: the severity that each rule's findings get, or `"off"`. */
  ruleLevels?: {
    "apply-fails"?: RuleLevel;
    "competing-owners"?: RuleLevel;
    "early-read"?: RuleLevel;
    "index-shift"?: RuleLevel;
    "missing-move"?: RuleLevel;
    "moving-lookup"?: RuleLevel;
    "needless-change"?: RuleLevel;
    "perpetual-diff"?: RuleLevel;
    "second-apply"?: RuleLevel;
    "unknown-expansion"?: RuleLevel;
    "unknown-provider"?: RuleLevel;
  };
  /** The files are a Terragrunt unit, with a `terragrunt.hcl` in place of a root module. */
  terragrunt?: UnitOptions;
}

/** A value, as it may be shown. */
export interface InstanceValue {
  /** The instance of the block if the expression uses `each` or `count`, and otherwise of the module. `""` is the root. */
  instance: string;
  /** As `terraform console` prints it, with sensitive values hidden. Absent after an error. */
  text?: string;
  /** With `null` for the unknown and the sensitive parts. */
  value?: Json;
  /** As a type constraint, such as `list(string)`. */
  type?: string;
  /** Of the value or any part of it. */
  unknown: boolean;
  sensitive: boolean;
  standIn: boolean;
  /** Where the unknown part came from. */
  chain: Link[];
}

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** One step from an effect towards its cause. */
export interface Link {
  /** An instance, or a named value such as `module.a.var.name`. */
  address: string;
  kind: LinkKind;
  /** One plain sentence. */
  message: string;
  location?: Location;
  /**
   * On a last link whose argument changes: the variables and locals that the new value is made from, the furthest
   * first. The edit was to one of them, or to the argument itself.
   */
  madeFrom?: NamedSource[];
}

export type LinkKind =
  | "resource"
  | "data"
  | "variable"
  | "local"
  | "output"
  | "module"
  | "provider"
  | "function";

/** What a configuration needs, as far as shows without planning. */
export interface LoadResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  uninstalled: UninstalledModule[];
}

/** `end` is just past the last character. */
export interface Location {
  file: string;
  start: Position;
  end: Position;
}

export type MissingVariables =
  | "error"
  | "stand-in";

/** A variable, a local or an output, and where it gets its value. */
export interface NamedSource {
  address: string;
  location: Location;
}

/** The objects of the state that was given. */
export interface ObjectsResult {
  /** For display, with sensitive values hidden. Empty if the state cannot be read. */
  objects: StoredObject[];
}

/** A provider whose version has no pack, so that arguments, defaults and replacements may differ from a real plan's. */
export interface OtherVersion {
  /** Such as `hashicorp/aws`. */
  provider: string;
  /** The lock file's version, or else the constraints. Absent if neither is given, which asks for the newest. */
  asked?: string;
  /** The version that was used, after the provider if that differs too: `5.100.0` or `hashicorp/google 7.33.0`. */
  used: string;
}

/** What the files of one folder declare. */
export interface Outline {
  variables: string[];
  /** Those with no default. */
  requiredVariables: string[];
  /** It has a resource, a data source, a module call or an output. */
  hasObjects: boolean;
  callsModules: boolean;
  /** Some block does not parse, so what it declares is missing here. */
  hasSyntaxErrors: boolean;
  /** The folders that it calls, by their paths from it. */
  localModules: string[];
  /** It expects provider configurations that only a caller can pass. */
  needsProviders: boolean;
  /** Its files or its lock file are OpenTofu's. */
  isOpenTofu: boolean;
  backend?: Backend;
  workspaceUse?: WorkspaceUse;
  /** The variables that its variables files set. Absent if one cannot be parsed. */
  assigned?: string[];
}

/** What would change, when each data source is read, and why. */
export interface PlanResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /** As `terraform plan -no-color` prints it, with no notes of ours. Empty if the plan failed. */
  text: string;
  /** Whether applying would change a resource or an output, or may, because something is `unseen`. */
  hasChanges: boolean;
  changes: Change[];
  /** One for each instance. */
  dataSources: DataSource[];
  assumptions: Assumption[];
  /** What changed, or may have, with an effect that cannot be worked out. With any, the plan is incomplete. */
  unseen: Unseen[];
  explanations: Explanation[];
  /** The most harmful first. */
  rootCauses: RootCause[];
  graph: CauseGraph;
  /** The instances that stay as they are although their block says something else, as with `ignore_changes`. */
  ineffectiveEdits: Explanation[];
  /** One for each resource block, data block and module call. */
  hints: Hint[];
  /** As `terraform show -json` prints it, with every digit of its numbers. It holds sensitive values. */
  jsonText: string;
}

/** What the plan's text shows before an instance. */
export type PlanSymbol =
  | ""
  | "+"
  | "~"
  | "-"
  | "-/+"
  | "+/-"
  | "./+"
  | "+/."
  | "<="
  | ".";

/** A 1-based line, and a 1-based column counted in UTF-16 units. */
export interface Position {
  line: number;
  column: number;
}

export interface RedactResult {
  /** One for each step that was given. Empty if there are diagnostics. */
  steps: RedactedStep[];
  replaced: Replaced[];
  /** Why the secrets cannot all be found, such as a syntax error. With any, share nothing. */
  diagnostics: StepDiagnostic[];
}

/** The parts of a step's input that may hold secrets. */
export interface RedactedStep {
  files: Record<string, string>;
  variables?: object;
  variableArguments: VariableArgument[];
  dataResults?: Record<string, object>;
}

export interface ReleaseDifference {
  /** An instance, or empty when the releases differ in whether or why the plan fails. */
  address: string;
  /** What happens to it, in the order of `releases`. */
  outcomes: string[];
  /**
   * The rules behind the difference, one sentence each, with the releases that have them. For an error that
   * no rule causes, such as a version constraint, what the error says.
   */
  rules: string[];
}

/** The plan that one release makes. */
export interface ReleasePlan {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /** As `terraform plan -no-color` prints it, with no notes of ours. Empty if the plan failed. */
  text: string;
  /** Whether applying would change a resource or an output, or may, because something is `unseen`. */
  hasChanges: boolean;
  changes: Change[];
  /** One for each instance. */
  dataSources: DataSource[];
  assumptions: Assumption[];
  /** What changed, or may have, with an effect that cannot be worked out. With any, the plan is incomplete. */
  unseen: Unseen[];
}

/** The source of a unit, as a module call would give it. */
export interface RemoteSource {
  source: string;
  version?: string;
}

/** One literal that was replaced: in a file, in a pin, or in the value given to a variable. */
export interface Replaced {
  /** Counted from 0. */
  step: number;
  /** In the text as it was given. */
  location?: Location;
  /** The address of the pin. */
  pin?: string;
  variable?: string;
}

export type Replacement =
  | "always"
  | "never"
  | "conditional"
  | "undecided";

/** What a `.knownafter.hcl` says of some paths, and what is wrong with it. */
export interface RepositorySettings {
  roots: RootSettings[];
  /** The paths that `exclude` covers. */
  excluded: string[];
  ruleLevels: {
    "apply-fails"?: RuleLevel;
    "competing-owners"?: RuleLevel;
    "early-read"?: RuleLevel;
    "index-shift"?: RuleLevel;
    "missing-move"?: RuleLevel;
    "moving-lookup"?: RuleLevel;
    "needless-change"?: RuleLevel;
    "perpetual-diff"?: RuleLevel;
    "second-apply"?: RuleLevel;
    "unknown-expansion"?: RuleLevel;
    "unknown-provider"?: RuleLevel;
  };
  diagnostics: Diagnostic[];
}

/** The effects of one root cause. */
export interface RootCause {
  address: string;
  /** Such as "This one line causes 12 replacements." */
  message: string;
  location?: Location;
  effects: string[];
}

/** A `root` block. */
export interface RootSettings {
  pattern: string;
  line: number;
  /** The paths that the pattern matches. */
  folders: string[];
  environments: EnvironmentSettings[];
}

/** The severity that a rule's findings get in place of their own. */
export type RuleLevel =
  | "error"
  | "warning"
  | "note"
  | "off";

export interface SchemaOptions {
  /** A version or a constraint, which picks the nearest pack. The default is the newest. */
  providerVersion?: string;
}

export interface SchemaResult {
  provider: string;
  providerVersion: string;
  deprecated: boolean;
  /** Nested ones have dotted names, such as `root_block_device.volume_size`. */
  attributes: Record<string, AttributeFacts>;
}

/** What every result has. */
export interface SetVariableResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /** The new text of the file that changes. Empty if there is an error. */
  files: Record<string, string>;
}

export type Severity =
  | "error"
  | "warning";

/** The comment that silences a finding. */
export interface SilenceResult {
  /** The new text of the file. Empty if it can have no comment, as in JSON. */
  files: Record<string, string>;
}

export interface StandIn {
  /** The instance that holds it, which `dataResults` can pin if it is a data source; or what else was assumed. */
  address: string;
  attribute?: string;
  /** The made-up value. Absent if it is sensitive. */
  value?: Json;
  /** Where it is written, if no instance holds it. */
  location?: Location;
}

/** An error or a warning, with its place in lines and columns. */
export interface StepDiagnostic {
  /** Counted from 0. */
  step: number;
  severity: Severity;
  /** Terraform's own summary line where it has one. */
  summary: string;
  detail: string;
  location?: Location;
  /** The instance that was being planned. */
  address?: string;
  /** The values involved, such as `var.size is "large"`. */
  values: string[];
  /** How it came about, such as each edge of a cycle, or the way that a sensitive mark took. */
  causes?: DiagnosticCause[];
  /** What to do about it. */
  advice?: string;
}

export interface StoredObject {
  address: string;
  text: string;
}

export interface SymbolsResult {
  /** In source order. */
  symbols: FileSymbol[];
}

/** The types in one provider's pack. */
export interface TypesResult {
  resources: string[];
  dataSources: string[];
  /** Called as `provider::NAME::function()`. */
  functions: string[];
}

/** A call of a registry or git module that is not among the files. */
export interface UninstalledModule {
  /** The names of the calls that lead to it, joined by dots. */
  key: string;
  /** Evaluated, if it is an expression. */
  source: string;
  /** The version constraint. */
  version?: string;
}

/** What a Terragrunt unit needs besides its files. `loadFolder` fills it in. */
export interface UnitOptions {
  /** The absolute path of the folder that holds `terragrunt.hcl`. The paths of `files` start there. */
  folder: string;
  /** The absolute path of the repository's top folder. */
  top: string;
  /** `top` is in no git repository, so a search of the parent folders goes on above it. */
  outsideGit?: boolean;
  /** What `get_env` may read. Any other variable is a stand-in. */
  environment?: Record<string, string>;
  /** The folder among `files` that holds the module of a remote `source`. */
  download?: string;
  /** The simulated outputs of other units, by their folders' paths from this one. The text is the engine's own. */
  outputs?: Record<string, string>;
  /** The other units count as applied although this one has no state, so `mock_outputs` do not replace their outputs. */
  dependenciesApplied?: boolean;
}

export interface UnitOutputsResult {
  missingFiles: string[];
  /** For `UnitOptions.outputs` of the units that depend on this one. */
  outputs: string;
  /** The simulated state, if one was made. */
  state?: string;
}

/** What a unit's Terragrunt files come to. Paths start at the unit's folder. */
export interface UnitResult {
  diagnostics: Diagnostic[];
  missingFiles: string[];
  /** As `terragrunt render` gives them, with `null` for what is sensitive. */
  inputs: Json;
  /** The folder of its module. Absent if the module is not at hand. */
  module?: string;
  remoteSource?: RemoteSource;
  includes: string[];
  /** The folders of the units that its `dependency` blocks name. */
  dependencies: string[];
  /** Those whose outputs it uses. */
  usedDependencies: string[];
  /** `terragrunt run --all plan` leaves it out. */
  excluded: boolean;
  /** The configuration files of the root module that Terraform is run on, generated or not. */
  files: Record<string, string>;
  /** For each of those that is generated, the place that does it. */
  generated: [string, Location][];
  /** The name, the value as JSON and the place of what no plan shows: `remote_state`, `iam_role` and each of `env_vars`. */
  settings: [string, string, Location][];
  outline: Outline;
}

/** Something that changed, or may have, with an effect that cannot be worked out. */
export interface Unseen {
  /** A module instance, a provider block or a resource instance. */
  address: string;
  message: string;
  location?: Location;
}

/** The value of the expression at a position. */
export interface ValueAtResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /** The source text of the expression, or of the name that stands for it. Absent if there is none at the position. */
  expression?: string;
  location?: Location;
  /** It uses the element of a `for` or a `dynamic` block around it, so each value is a list with one for each element. */
  inLoop: boolean;
  /** The first 100 in which it has a value. */
  instances: InstanceValue[];
  /** How many instances there are in all. */
  instanceCount: number;
  /** Present if the position is in an argument of a resource, or on the header of a nested block. */
  argument?: ArgumentFacts;
}

/** Which source of a variable's value wins. `var` and `env` are variable arguments, and `variables` is that option. */
export type ValueSource =
  | "none"
  | "default"
  | "file"
  | "var"
  | "env"
  | "variables";

/** One value for root variables, as Terraform's command line gives them. */
export type VariableArgument =
  /** `-var name=text` */
  | {
      kind: "var";
      name: string;
      text: string;
    }
  /** `-var-file path`; the file must be among `files`. */
  | {
      kind: "var-file";
      path: string;
    }
  /** `TF_VAR_name=text`, which loses to every other source. */
  | {
      kind: "env";
      name: string;
      text: string;
    };

/** A variable, and for one of the root module, the value that it is given. */
export interface VariableFacts {
  name: string;
  /** A type constraint. It is `any` where none is declared. */
  type: string;
  description?: string;
  /** It is sensitive or ephemeral, or its value reaches something that is. `default` and `text` are then left out. */
  sensitive: boolean;
  /** It has no default. */
  required: boolean;
  /** The source text of the default. */
  default?: string;
  /** The given value as `setVariable` takes it. */
  text?: string;
  source: ValueSource;
  /** Where the value is written, if it comes from a file or the default. */
  valueLocation?: Location;
  /** Of the block's header. */
  location: Location | null;
}

/** What every result has. */
export interface VariablesResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /** By file, then by position. */
  variables: VariableFacts[];
}

/** The causes behind one address. */
export interface WhyResult {
  /** The release that was simulated, spelled as `Input.version` takes it. */
  version: string;
  /** The release is newer than any whose binary the planner was checked against, and known only from its changelog. */
  unconfirmed: boolean;
  /** A bad configuration is reported here, not thrown. */
  diagnostics: Diagnostic[];
  /**
   * What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
   * in one, `a/**` all below one.
   */
  missingFiles: string[];
  /**
   * What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
   * did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
   */
  secrets: Location[];
  /** The providers that were planned with the pack of another version. */
  otherVersions?: OtherVersion[];
  /**
   * The explanation of each instance that the address names. It may end in an attribute:
   * `aws_instance.web.subnet_id`. Of a module's instances, only those that change are here.
   */
  explanations: Explanation[];
}

/** How a module uses `terraform.workspace`. */
export interface WorkspaceUse {
  /** The strings that it is compared with. */
  names: string[];
  /** The strings such as `-production` that a part of it is compared with. */
  endings: string[];
  /** The references, such as `local.sizes`, that it is used as a key of. */
  maps: string[];
}
