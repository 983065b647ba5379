// Brings a recorded step and the product's result to the same shape, one shape for each score.
import { isDeepStrictEqual } from "node:util";
import { planBody, stableErrors } from "./case.mjs";

export function firstDifference(expected, actual, path = "") {
  if (expected && actual && typeof expected === "object" && typeof actual === "object") {
    const key = Object.keys({ ...expected, ...actual }).find((k) => !isDeepStrictEqual(expected[k], actual[k]));
    if (key !== undefined) return firstDifference(expected[key], actual[key], `${path}/${key}`);
  }
  return `at ${path || "/"}: terraform ${JSON.stringify(expected)}, product ${JSON.stringify(actual)}`;
}

/** One tree from `after`, `after_unknown` and `after_sensitive`, so that equivalent spellings compare equal. */
export function planned(value, unknown, sensitive, { unordered = false } = {}) {
  if (sensitive === true) return { "(sensitive)": planned(value, unknown, false, { unordered }) };
  if (unknown === true) return "(known after apply)";
  if (value === null || typeof value !== "object") return value ?? null;
  const child = (key) => planned(value[key], unknown?.[key], sensitive?.[key], { unordered });
  if (!Array.isArray(value))
    return Object.fromEntries(
      Object.keys({ ...value, ...unknown })
        .sort()
        .map((key) => [key, child(key)]),
    );
  const items = value.map((_, i) => child(i));
  // Terraform orders a set of nested blocks by an internal hash.
  return unordered && value.every((item) => typeof item === "object") ? sortedByJson(items) : items;
}
const sortedByJson = (items) =>
  items
    .map((item) => JSON.stringify(item))
    .sort()
    .map((item) => JSON.parse(item));

/** The product's result in the shape of a recorded step. */
export function asStep({ diagnostics, json, text, dataSources }) {
  const errors = diagnostics.filter((d) => d.severity === "error").map((d) => d.summary);
  if (errors.length > 0) return { errors: stableErrors(errors) };
  return {
    changes: (json.resource_changes ?? []).filter(
      (c) => c.change.actions[0] !== "no-op" || c.previous_address || c.change.importing,
    ),
    outputs: json.output_changes,
    readDuringPlan: dataSources
      .filter((d) => d.readDuringPlan)
      .map((d) => d.address)
      .sort(),
    text: planBody(text),
  };
}

export function decisions(step, version) {
  if (step.errors) return "the plan fails";
  const reason = (change) => (version.startsWith("0.") ? "" : ` ${change.action_reason ?? ""}`);
  const describe = (c) =>
    `${c.change.actions}${reason(c)}${c.previous_address ? ` from ${c.previous_address}` : ""}`.trim();
  // 0.11 logs a read without its module path.
  const logged = (address) => (version.startsWith("0.11") ? address.replace(/^.*\.data\./, "data.") : address);
  return {
    changes: Object.fromEntries(step.changes.map((c) => [c.address, describe(c)])),
    readDuringPlan: [...new Set(step.readDuringPlan.map(logged))].sort(),
  };
}

/** A syntax error needs the right place and a clear message, not the words of Terraform's parser. */
const PARSER_SUMMARIES = new RegExp(
  "^(Invalid (expression|character|escape sequence|multi-line string|number literal|legacy index syntax|'for' expression|template control keyword)|" +
    "Missing (newline after argument|(item|attribute|key/value) separator|closing parenthesis|false expression in conditional)|" +
    "Unclosed configuration block|Unterminated template string|Unexpected (end of template|endif directive)|Unsupported operator|" +
    "Extra characters after interpolation expression|Argument or block definition required|Attribute redefined)$",
);
export const errorKind = (summary) => (PARSER_SUMMARIES.test(summary) ? "Invalid syntax" : summary);

export function values(step) {
  if (step.errors) return stableErrors(step.errors.map(errorKind));
  const tree = (c, how) => planned(c.after, c.after_unknown, c.after_sensitive, how);
  const instance = ({ change }) => ({
    after: tree(change, { unordered: true }),
    replace: sortedByJson(change.replace_paths ?? []),
  });
  return {
    resources: Object.fromEntries(step.changes.map((c) => [c.address, instance(c)])),
    outputs: Object.fromEntries(
      Object.entries(step.outputs ?? {}).map(([name, c]) => [name, { actions: c.actions, after: tree(c) }]),
    ),
  };
}

export function inputFor({ files, args }, version) {
  const flag = (name) => args.filter((arg) => arg.startsWith(`-${name}=`)).map((arg) => arg.slice(name.length + 2));
  return {
    files,
    version,
    targets: flag("target"),
    replace: flag("replace"),
    destroy: args.includes("-destroy"),
    refresh: !args.includes("-refresh=false"),
  };
}

export const rootCause = ({ explanations }, address) =>
  explanations.find((e) => e.address === address)?.chain.at(-1)?.address;
