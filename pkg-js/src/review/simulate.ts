/** What a change does to one environment of one root. */
import { basename } from "pathe";
import { errorsOf, failed } from "../common/report.ts";
import { openEarlier } from "../folder/deploy.ts";
import type { FoundRoot } from "../folder/discovery.ts";
import type { Environment } from "../folder/environments.ts";
import { Root, type RootRequest } from "../folder/root.ts";
import { STAND_IN } from "../folder/text.ts";
import { InputError } from "../folder/tree.ts";
import { onlyOneHasModule } from "../folder/unit.ts";
import { askLeniently, isWorkspaceGuessed } from "../folder/workspaces.ts";
import type { Api, ApplyResult, Diagnostic, Input, Outcome, PlanResult } from "../types.ts";
import { changedSources } from "./builds.ts";
import { isData } from "./edits.ts";
import { newFindings } from "./findings.ts";
import type { Pair, Side } from "./pairs.ts";
import { isDestructive, type ReviewedPlan } from "./result.ts";
import { lostValues } from "./variables.ts";

/** What holds for every root of a review. */
export interface Setting {
  api: Api;
  base: Side;
  head: Side;
  request: Pick<RootRequest, "input" | "pins">;
  /** The paths that differ between the revisions. */
  changed: string[];
}

/** A root in one of its environments. */
export interface Deployment extends FoundRoot {
  environment: Environment;
  /** For an environment that is only a workspace: the one revision whose text names it. */
  onlyIn?: "base" | "head";
}

export interface Simulated extends Omit<ReviewedPlan, "folder" | "environment"> {
  /** What the locations point into, unless the folder could not be read. */
  shown?: { root: Root; outcome: Outcome };
  /** The change may alter outputs in a way that the simulation does not show. */
  hidesOutputs?: boolean;
  /** Present if both revisions were planned. */
  compared?: { earlier: Root; root: Root; deployed: ApplyResult; plan: PlanResult };
}

export const nothing = (): Simulated => ({
  changes: [],
  outputs: [],
  explanations: [],
  unseen: [],
  findings: [],
  diagnostics: [],
});

/** Nothing, if the change does not reach it. */
export async function simulate(setting: Setting, { before, after }: Pair<Deployment>): Promise<Simulated | undefined> {
  const { api, base, head } = setting;
  if (!after) return before && deleted(setting, before);
  const root = await attempt(open(setting, head, after));
  const openBefore = (it: Deployment) =>
    root instanceof Root ? openEarlier(root, base.repository, it.environment, it) : open(setting, base, it);
  const earlier = before && (await attempt(openBefore(before)));
  if (root instanceof InputError) {
    // What could not be read before either is not this change's fault.
    const isOld = earlier instanceof InputError && earlier.message === root.message;
    return isOld ? unplanned([refusal(root.message)]) : failure(root.message);
  }
  if (earlier instanceof InputError) return afterBrokenBase(setting, root, [refusal(earlier.message)]);
  if (!before || !earlier) return planned(setting, root, await askLeniently(root, api.plan));
  if (onlyOneHasModule(earlier.unit, root.unit)) return halfSeen(setting, root);

  let deployed = await earlier.ask(api.deploy);
  if (failed(deployed) && isWorkspaceGuessed(earlier)) {
    // A workspace that only the new revision can be planned in is a new one.
    const alone = after.onlyIn === "head" ? await root.ask(api.plan) : undefined;
    if (alone && !failed(alone)) return planned(setting, root, alone);
    earlier.options.unknownWorkspace = root.options.unknownWorkspace = true;
    deployed = await earlier.ask(api.deploy);
  }
  const again = (input: Partial<Input>) =>
    simulate(
      { ...setting, request: { ...setting.request, input: { ...setting.request.input, ...input } } },
      { before, after },
    );
  const hasCallersDefaults = after.asModule && !root.options.unknownDefaults;
  if (failed(deployed) && hasCallersDefaults) return again({ unknownDefaults: true });
  if (failed(deployed) && after.environment.isDoubtful) return undefined;
  const assumed: Diagnostic[] = [];
  while (failed(deployed)) {
    const lacking = await standInForLacking(earlier, root, deployed);
    if (lacking.length === 0) break;
    assumed.push(...lacking);
    deployed = await earlier.ask(api.deploy);
  }
  const unseen = await changedSources(earlier, before.folders, setting.changed, base.discovery);
  if (await root.readsTheSameAs(earlier)) return unseen.length > 0 ? { ...nothing(), unseen } : undefined;
  if (failed(deployed)) return afterBrokenBase(setting, root, errorsOf(deployed));

  root.options.state = deployed.state;
  const plan = await root.ask(api.plan);
  if (failed(plan) && after.onlyIn === "base") return deleted(setting, before);
  const isInDefault = root.options.workspace === "default" && !root.options.unknownWorkspace;
  if (failed(plan) && isInDefault && isWorkspaceGuessed(root)) return again({ unknownWorkspace: true });
  if (failed(plan) && hasCallersDefaults) return again({ unknownDefaults: true });
  const result = await planned(setting, root, plan, { earlier, deployed });
  const hidesOutputs = result.unseen.some(({ address }) => /(^|\.)module\.[^.]+$/.test(address));
  return {
    ...result,
    hidesOutputs,
    unseen: [...result.unseen, ...unseen],
    diagnostics: [...result.diagnostics, ...assumed, ...(await lostValues(earlier, root))],
  };
}

/** The base revision is deployed, so a file that stops it, and that neither revision has, must come from a pipeline. */
async function standInForLacking(earlier: Root, root: Root, deployed: Outcome): Promise<Diagnostic[]> {
  const named = deployed.missingFiles.filter((path) =>
    errorsOf(deployed).some(({ detail }) => detail.includes("no file") && detail.includes(`${basename(path)}"`)),
  );
  await root.files.supply(named);
  const lacking = named.filter((path) => [earlier, root].every(({ files }) => !(path in files.all)));
  return lacking.map((path) => {
    for (const { files } of [earlier, root]) files.add({ [path]: STAND_IN });
    const detail = `Neither revision has ${path}, so it is taken for one that a pipeline supplies, and its content is a stand-in.`;
    return { severity: "warning", summary: "File not in the repository", detail, values: [] };
  });
}

async function attempt(opening: Promise<Root>): Promise<Root | InputError> {
  return opening.catch((error) => (error instanceof InputError ? error : Promise.reject(error)));
}

async function open(
  { request, base }: Setting,
  { repository, discovery }: Side,
  deployment: Deployment,
): Promise<Root> {
  const { folder, folders, asModule, environment } = deployment;
  // One -var serves every root that has the variable.
  const declared = discovery.modules.get(folder)?.outline.variables ?? [];
  const variableArguments = request.input?.variableArguments?.filter(
    (it) => it.kind !== "var" || declared.includes(it.name),
  );
  const input = { ...request.input, variableArguments, asModule, missingVariables: "stand-in" as const };
  const since = repository.isEarlier ? undefined : base.repository;
  return Root.open(repository, folder, {
    ...request,
    base: since,
    environment,
    input,
    folders,
    standInForPipeline: true,
  });
}

const refusal = (detail: string): Diagnostic => ({
  severity: "error",
  summary: "Could not review the folder",
  detail,
  values: [],
});

export const failure = (detail: string): Simulated => ({ ...nothing(), diagnostics: [refusal(detail)] });

const keyOf = ({ summary, detail }: Diagnostic) => `${summary}\n${detail}`;

/** Of the errors that there are `now`, only those that the change brings are errors of the review. */
function unplanned(earlier: Diagnostic[], now = earlier): Simulated {
  const known = new Set(earlier.map(keyOf));
  const message = `The base revision cannot be planned (${earlier[0]?.summary}), so what this change does here is not known.`;
  const diagnostics = now.map((it) => (known.has(keyOf(it)) ? { ...it, severity: "warning" as const } : it));
  return { ...nothing(), unseen: [{ address: "", message }], diagnostics, hidesOutputs: true };
}

async function afterBrokenBase({ api }: Setting, root: Root, earlierErrors: Diagnostic[]): Promise<Simulated> {
  const outcome = await askLeniently(root, api.deploy);
  return { ...unplanned(earlierErrors, errorsOf(outcome)), shown: { root, outcome } };
}

async function halfSeen({ api }: Setting, root: Root): Promise<Simulated> {
  const outcome = await askLeniently(root, api.deploy);
  const which = root.unit?.module ? "old" : "new";
  const message = `Its source changes, and the ${which} one is not installed, so what that does is not known.`;
  const unseen = [{ address: "module.source", message }];
  return { ...nothing(), unseen, diagnostics: errorsOf(outcome), hidesOutputs: true, shown: { root, outcome } };
}

async function deleted(setting: Setting, before: Deployment): Promise<Simulated> {
  const earlier = await attempt(open(setting, setting.base, before));
  const deployed =
    earlier instanceof Root && !before.asModule ? await askLeniently(earlier, setting.api.deploy) : undefined;
  const message = before.asModule
    ? "This module is deleted. Nothing in this repository calls it, but something elsewhere may."
    : "This is deleted. All that it manages must be destroyed first, or stays behind with nothing to manage it.";
  return {
    ...nothing(),
    changes: managedIn(deployed).map((address) => ({ address, symbol: "-" })),
    unseen: [{ address: "", message }],
  };
}

async function planned(
  { api }: Setting,
  root: Root,
  plan: PlanResult,
  base?: { earlier: Root; deployed: ApplyResult },
): Promise<Simulated> {
  const known = new Set(base?.deployed.diagnostics.map(keyOf));
  const isNews = (it: Diagnostic) =>
    it.severity === "error" || (!known.has(keyOf(it)) && it.summary !== "Module not installed");
  const diagnostics = [...plan.diagnostics.filter(isNews), ...root.files.warnings];
  const result = { ...nothing(), diagnostics, shown: { root, outcome: plan } };
  if (failed(plan)) return { ...result, ...(await inSteps(api, root, plan, base?.deployed)) };

  // These are rendered on demand from the engine's last plan, so they are read before it makes another.
  const explanations = plan.changes.some(isDestructive) ? plan.explanations : [];
  const outputs = changedOutputs(plan);
  const idle =
    base && plan.hasChanges
      ? await base.earlier.ask((input) => api.plan({ ...input, state: base.deployed.state }))
      : undefined;
  // A change that the base shows on every plan, word for word, is not this one's doing.
  const [always, texts] = [new Set(idle && changeTexts(idle)), changeTexts(plan)];
  const changes = plan.changes.filter((_, at) => !always.has(texts[at] ?? ""));
  const destroyed = new Set(changes.filter(isDestructive).map(({ address }) => address));
  const idleOutputs = idle ? changedOutputs(idle) : new Map();
  return {
    ...result,
    changes: changes.map(({ lines: _, ...change }) => change),
    outputs: [...outputs].flatMap(([name, change]) => (idleOutputs.get(name) === change ? [] : name)),
    explanations: explanations.filter(({ address }) => destroyed.has(address)),
    unseen: plan.unseen.filter(
      (it) => !idle?.unseen.some(({ address, message }) => address === it.address && message === it.message),
    ),
    findings: await newFindings(api, root, base?.earlier),
    compared: base && { ...base, root, plan },
  };
}

const managedIn = (deployed: ApplyResult | undefined) =>
  deployed?.objects.map(({ address }) => address).filter((address) => !isData(address)) ?? [];

/** A `count` or `for_each` that waits for apply stops the plan. As in `check` it is a finding, since `-target` gets past it. */
async function inSteps(
  api: Api,
  root: Root,
  plan: PlanResult,
  base: ApplyResult | undefined,
): Promise<Partial<Simulated>> {
  if (!errorsOf(plan).every(({ summary }) => /^Invalid (count|for_each) argument$/.test(summary))) return {};
  const deployed = await root.ask(api.deploy);
  const checked = failed(deployed) ? undefined : await root.ask(api.check);
  const findings = checked?.findings.filter(({ rule }) => rule === "unknown-expansion") ?? [];
  if (!checked || findings.length === 0) return {};
  const [before, after] = [new Set(managedIn(base)), new Set(managedIn(deployed))];
  const only = (these: Set<string>, those: Set<string>, symbol: "+" | "-") =>
    [...these].filter((address) => !those.has(address)).map((address) => ({ address, symbol }));
  const message = "The plan fails until a part is applied with -target. What is then updated or replaced is not known.";
  return {
    changes: [...only(before, after, "-"), ...only(after, before, "+")],
    unseen: [{ address: "", message }],
    findings: findings.map((finding) => ({ ...finding, severity: "error" })),
    diagnostics: [],
    shown: { root, outcome: checked },
  };
}

function changeTexts({ text, changes }: PlanResult): string[] {
  const all = text.split("\n");
  return changes.map(({ address, lines }) => [address, ...(lines ? all.slice(lines[0] - 1, lines[1]) : [])].join("\n"));
}

function changedOutputs(plan: PlanResult): Map<string, string> {
  if (!plan.text.includes("Changes to Outputs:")) return new Map();
  const { output_changes = {} } = plan.json as { output_changes?: Record<string, { actions: string[] }> };
  const changed = Object.entries(output_changes).filter(([, { actions }]) => actions[0] !== "no-op");
  return new Map(changed.map(([name, change]) => [name, JSON.stringify(change)]));
}
