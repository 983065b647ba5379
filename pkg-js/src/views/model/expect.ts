/** Claims about a step's plan, such as `data.aws_vpc.main apply`, and whether they hold. */

import { errorsOf, timingOf } from "../../common/report.ts";
import { releaseName } from "../../common/words.ts";
import type { Api, Input, PlanResult, PlanSymbol } from "../../types.ts";
import { Replayer } from "./replay.ts";
import type { Scenario } from "./scenario.ts";

const ACTIONS: Record<PlanSymbol, string> = {
  "+": "create",
  "~": "update",
  "-": "delete",
  "-/+": "replace",
  "+/-": "replace",
  "<=": "apply",
  ".": "forget",
  "": "unchanged",
};

/** One sentence for each claim that is false. A failed plan is a failure too, unless a claim expects it. */
export async function falseClaims(api: Api, scenario: Scenario, step: number, claims: string[]): Promise<string[]> {
  const byRelease = new Map<string | undefined, string[]>([[scenario.release, []]]);
  for (const claim of claims) {
    const [, release = scenario.release, rest = claim] = /^on (\S+): (.*)$/.exec(claim) ?? [];
    byRelease.set(release, [...(byRelease.get(release) ?? []), rest]);
  }
  const failures: string[] = [];
  for (const [release, claims] of byRelease) {
    const { input } = await new Replayer(api).upTo({ ...scenario, release }, step);
    const plan = await api.plan(input);
    const fail = (what: string) => failures.push(`step ${step + 1} on ${releaseName(plan.version)}: ${what}`);
    const [error] = errorsOf(plan);
    if (error && !claims.some((claim) => claim.startsWith("error "))) {
      fail(`the plan fails with "${error.summary}". ${error.detail}`);
      continue;
    }
    for (const claim of claims) {
      const truth = await contradiction(api, input, plan, claim);
      if (truth) fail(`expected "${claim}", but ${truth}`);
    }
  }
  return failures;
}

async function contradiction(api: Api, input: Input, plan: PlanResult, claim: string): Promise<string | undefined> {
  const unless = (holds: boolean, kind: string, found: string[]) =>
    holds ? undefined : `the ${kind} are: ${found.join(", ") || "none"}`;

  if (claim === "no changes") {
    const changes = plan.changes.map(({ symbol, address }) => `${symbol} ${address}`);
    return unless(changes.length === 0 && !plan.hasChanges, "changes", changes.length ? changes : ["outputs"]);
  }
  if (claim.startsWith("error ")) {
    const summaries = errorsOf(plan).map(({ summary }) => summary);
    const wanted = claim.slice("error ".length);
    const holds = summaries.some((summary) => summary.includes(wanted));
    return unless(holds, "errors", summaries);
  }
  if (claim === "no findings" || claim.startsWith("finding ")) {
    const rules: string[] = (await api.check(input)).findings.map(({ rule }) => rule);
    const holds = claim === "no findings" ? rules.length === 0 : rules.includes(claim.slice("finding ".length));
    return unless(holds, "findings", rules);
  }
  const [, address, expected] =
    /^(.+?) (plan and apply|plan|apply|create|update|replace|delete|forget|unchanged)$/.exec(claim) ?? [];
  if (!address) return "that is not a claim that knownafter understands";
  const actual = await outcomeOf(api, input, plan, address);
  return actual === expected ? undefined : `it is "${actual}"`;
}

async function outcomeOf(api: Api, input: Input, plan: PlanResult, address: string): Promise<string> {
  const named = (item: { address: string }) => item.address === address;
  const source = plan.dataSources.find(named);
  if (source) return timingOf([source]);
  const change = plan.changes.find(named);
  if (change) return ACTIONS[change.symbol];
  // A misspelt address must not pass for an unchanged one.
  return (await api.apply(input)).objects.some(named) ? "unchanged" : "not in the configuration";
}
