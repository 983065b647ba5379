#!/usr/bin/env node
// Runs cases (*.txtar) and expression tables (*.expr) through real Terraform and writes what it did beside them.
// Usage: record.mjs [--null-only] PATH...    Needs install-references. Runs in a network namespace that has only loopback.
// --null-only is quicker, for cases that keep to the limits in attached.mjs.
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { attachNullProvider } from "./attached.mjs";
import { CURRENT, findFiles, outputBlock, PRELUDE, planBody, readCase, readExpressions, recordingOf } from "./case.mjs";
import { errorsIn, isolateFromNetwork, readsLoggedIn, startMoto, Workspace } from "./workspace.mjs";

/** Terraform 0.11 has no JSON plan, so its actions are read from the symbols. */
function changesInLegacyText(text) {
  const actions = { "+": ["create"], "~": ["update"], "-": ["delete"], "-/+": ["delete", "create"], "<=": ["read"] };
  const body = text.split("will perform the following actions:")[1] ?? "";
  return [...body.matchAll(/^ {0,2}(-\/\+|<=|[+~-]) (\S+)/gm)].map(([, symbol, address]) => ({
    address,
    change: { actions: actions[symbol] },
  }));
}

function dataResultsIn(module = {}) {
  const own = (module.resources ?? []).filter((resource) => resource.mode === "data");
  // Before 0.13, a resource's own address field leaves out its module and index.
  const address = ({ type, name, index }) =>
    `${module.address ? `${module.address}.` : ""}data.${type}.${name}${index === undefined ? "" : `[${JSON.stringify(index)}]`}`;
  return Object.assign(
    Object.fromEntries(own.map((r) => [address(r), r.values])),
    ...(module.child_modules ?? []).map(dataResultsIn),
  );
}

function recordStep(workspace, { files, args }, { usesAws, keepPlan }) {
  const legacy = workspace.version.startsWith("0.11");
  const step = { priorState: legacy ? undefined : workspace.state() };
  const edited = JSON.stringify(files) !== JSON.stringify(workspace.files);
  workspace.write(files);
  const init = edited ? workspace.init() : { ok: true };
  const plan = init.ok ? workspace.run("plan", "-no-color", "-input=false", "-out=tfplan", ...args) : init;
  if (!plan.ok) return { ...step, errors: errorsIn(plan), errorText: plan.err };

  step.readDuringPlan = readsLoggedIn(plan);
  step.text = planBody(plan.out);
  if (legacy) {
    step.changes = changesInLegacyText(plan.out);
  } else {
    const json = JSON.parse(workspace.run("show", "-json", "tfplan").out);
    const results = dataResultsIn(json.prior_state?.values?.root_module);
    for (const { mode, address, change } of json.resource_changes ?? []) {
      // A listed read with nothing unknown has already been done: in a check block, or silently by 0.13.
      if (mode !== "data" || !change.after || JSON.stringify(change.after_unknown ?? {}).includes(":true")) continue;
      results[address] = change.after;
      step.readDuringPlan = [...new Set([...step.readDuringPlan, address])].sort();
    }
    step.dataResults = results;
    step.changes = (json.resource_changes ?? [])
      .filter(({ change, previous_address }) => change.actions[0] !== "no-op" || previous_address || change.importing)
      .map(({ address, previous_address, action_reason, change: { before, before_sensitive, ...change } }) => ({
        address,
        previous_address,
        action_reason,
        change,
      }));
    step.outputs = json.output_changes;
    if (keepPlan) step.planJson = json;
  }

  const apply = workspace.run("apply", "-no-color", "-input=false", "tfplan");
  if (!apply.ok) step.applyErrors = errorsIn(apply);
  // The AWS provider fills in attributes on its first refresh; settle that so it is not mistaken for a change.
  else if (usesAws && !workspace.version.startsWith("0."))
    workspace.run("apply", "-refresh-only", "-auto-approve", "-input=false");
  return step;
}

const SYMBOLS = {
  create: "+",
  update: "~",
  delete: "-",
  read: "<=",
  "delete,create": "-/+",
  "create,delete": "+/-",
  forget: ".",
  "no-op": "=",
};
function summary(step) {
  if (step.errors) return `ERROR ${step.errors.join("; ")}`;
  const changes =
    step.changes.map(({ address, change }) => `${SYMBOLS[change.actions] ?? change.actions} ${address}`).join(", ") ||
    "no changes";
  return `${changes} | read at plan: ${step.readDuringPlan.join(", ") || "-"}${step.applyErrors ? ` | APPLY FAILED ${step.applyErrors.join("; ")}` : ""}`;
}

async function recordCase(path, open = (version) => new Workspace(version)) {
  const { steps, versions, usesAws, keepsJson, whys } = readCase(path);
  const recording = {};
  console.log(path);
  for (const version of versions) {
    const moto = usesAws ? await startMoto() : undefined;
    const workspace = open(version);
    recording[version] = [];
    try {
      for (const [index, step] of steps.entries()) {
        const last = recording[version].at(-1);
        // A half-finished apply leaves a state that depends on timing, and a failed plan would only fail again.
        if (last?.applyErrors || (last?.errors && index === steps.length - 1)) break;
        const keepPlan = version === CURRENT && (keepsJson || whys.some((why) => why.step === index + 1));
        recording[version].push(recordStep(workspace, step, { usesAws, keepPlan }));
        console.log(`  ${version} step ${index + 1}: ${summary(recording[version].at(-1))}`);
      }
    } finally {
      workspace.remove();
      if (moto) await new Promise((done) => moto.once("exit", done).kill());
    }
  }
  writeFileSync(recordingOf(path), `${JSON.stringify(recording)}\n`);
}

/** Plans all expressions as outputs, one to a file, and drops those that fail until the rest succeed. */
function recordExpressions(path) {
  const rows = readExpressions(path).map((expression) => ({ expression }));
  const workspace = new Workspace(CURRENT);
  for (;;) {
    const outputs = rows.flatMap((row, i) => (row.error ? [] : [[`${i}.tf`, outputBlock(`o${i}`, row)]]));
    workspace.write({ "prelude.tf": PRELUDE, ...Object.fromEntries(outputs) });
    const plan = workspace.run("plan", "-json", "-input=false", "-out=tfplan");
    if (plan.ok) break;
    const failures = plan.out
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).diagnostic)
      .filter((d) => d?.severity === "error" && rows[parseInt(d.range?.filename, 10)]);
    if (failures.length === 0) throw new Error(`${path}: ${plan.out}${plan.err}`);
    for (const { range, summary } of failures) {
      const row = rows[parseInt(range.filename, 10)];
      if (summary === "Output refers to sensitive values") row.sensitive = true;
      else row.error ??= summary;
    }
  }
  const json = JSON.parse(workspace.run("show", "-json", "tfplan").out);
  for (const [i, row] of rows.entries()) {
    if (row.error) continue;
    const { after, after_unknown } = json.output_changes[`o${i}`];
    Object.assign(row, { after, after_unknown, type: json.planned_values.outputs?.[`o${i}`]?.type });
  }
  workspace.remove();
  writeFileSync(recordingOf(path), `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]\n`);
  console.log(`${path}: ${rows.length} expressions, ${rows.filter((row) => row.error).length} of them errors`);
}

isolateFromNetwork();
const { values: options, positionals: paths } = parseArgs({
  allowPositionals: true,
  options: { "null-only": { type: "boolean" } },
});
for (const path of findFiles(paths, ".expr")) recordExpressions(path);
const attached = options["null-only"] ? await attachNullProvider() : undefined;
try {
  for (const path of findFiles(paths, ".txtar")) await recordCase(path, attached?.open);
} finally {
  attached?.provider.kill("SIGINT");
}
