/** A plan in Terraform's colours, and the notes of ours that follow it. */
import { groupBy, withoutKeys } from "../../common/groups.ts";
import { asSimulated, piecesOf } from "../../common/plan-lines.ts";
import { type Timing, timingOf } from "../../common/report.ts";
import { counted, some } from "../../common/words.ts";
import type { Assumption, DataSource, ExplainResult, PlanResult, StandIn, Unseen } from "../../types.ts";
import {
  bold,
  cyan,
  dim,
  green,
  magenta,
  paragraphs,
  prose,
  red,
  type Style,
  usesColour,
  yellow,
} from "../terminal.ts";
import type { Source } from "./source.ts";

const TONES: Record<string, Style> = {
  create: green,
  update: yellow,
  delete: red,
  replace: red,
  forces: red,
  read: cyan,
  unknown: magenta,
  quiet: dim,
  heading: bold,
};

export function planText(text: string): string {
  const trimmed = asSimulated(text).replace(/^\n+/, "").trimEnd();
  const paint = (line: string) =>
    piecesOf(line).reduce((done, { text, tone = "" }) => done + (TONES[tone]?.(text) ?? text), "");
  return usesColour() ? trimmed.replace(/.+/g, paint) : trimmed;
}

export const section = (title: string, entries: string[], between = "\n"): string =>
  entries.length > 0 ? `${bold(title)}\n\n${entries.join(between)}` : "";

/** One name for many instances of a block. */
export const instancesName = (group: [{ address: string }, ...{ address: string }[]]): string =>
  group.length === 1 ? group[0].address : `${withoutKeys(group[0].address)} (${group.length} instances)`;

const TIMINGS: Record<Timing, () => string> = {
  plan: () => green("plan "),
  apply: () => magenta("apply"),
  "plan and apply": () => yellow("both "),
  "not read": () => dim("never"),
};

const timing = (dataSource: DataSource) => TIMINGS[timingOf([dataSource])]();

/** Reads with one reason share one telling of it. Those that wait come last, and ordinary ones are only counted. */
export function dataSourcesText(
  result: Pick<ExplainResult, "dataSources" | "changes" | "graph">,
  source: Source,
): string {
  const { dataSources, changes } = result;
  // The graph costs time to work out, and a read can run ahead only of a change.
  const mayBeEarly = changes.length > 0 && dataSources.some((each) => timingOf([each]) === "plan");
  const early = new Set(mayBeEarly ? result.graph.edges.map(({ to }) => to) : []);
  const telling = dataSources.filter((each) => early.has(each.address) || timingOf([each]) !== "plan");
  const ordered = telling.toSorted((a, b) => Number(a.readDuringApply) - Number(b.readDuringApply));
  const entries = groupBy(ordered, (each) => withoutKeys(timing(each) + each.reason)).map((alike) => {
    const [first] = alike;
    const titles = groupBy(alike, ({ address }) => withoutKeys(address)).map((block) =>
      `  ${timing(first)}  ${instancesName(block)}  ${source.place(block[0].location)}`.trimEnd(),
    );
    const reason = titles.length > 1 ? `Each: ${first.reason}` : first.reason;
    return [...titles, prose(reason, 9, first.readDuringApply ? undefined : dim)].join("\n");
  });
  const ordinary = dataSources.length - telling.length;
  const reads = counted(ordinary, telling.length > 0 ? "other data source" : "data source");
  const rest = ordinary > 0 ? dim(`${reads} ${ordinary === 1 ? "is" : "are"} read during plan.`) : "";
  return paragraphs([section("When each data source is read", entries), rest]);
}

const MOST_MOVES = 10;

export function missingMovesText({ changes }: Pick<PlanResult, "changes">): string {
  const moved = changes.filter((change) => change.createdAgainAt);
  const entries = groupBy(moved, (it) => withoutKeys(`${it.address} ${it.createdAgainAt}`)).map(
    ([first, ...others]) => {
      const more = others.length > 0 ? dim(`  and ${counted(others.length, "more instance")}`) : "";
      return `  ${yellow("!")} ${first.address} → ${first.createdAgainAt}${more}`;
    },
  );
  const unlisted = entries.splice(MOST_MOVES).length;
  if (unlisted > 0) entries.push(dim(`  and ${counted(unlisted, "more resource")}`));
  if (entries.length > 0) entries.push(dim('  To keep them, run "knownafter fix" with the same -state or -base.'));
  return section("Destroyed, and created again at another address", entries);
}

/** Where the plan may differ from a real one. */
export function doubtsText(plan: Pick<PlanResult, "changes" | "assumptions" | "unseen">, source: Source): string {
  const { changes, assumptions, unseen } = plan;
  const doubted = changes.filter((change) => change.mayBeReplaced?.length);
  const replaced = groupBy(doubted, (each) => withoutKeys(`${each.address} ${each.mayBeReplaced}`)).map((group) => {
    const [{ location, mayBeReplaced = [] }] = group;
    const title = `  ${yellow("?")} ${instancesName(group)}  ${source.place(location)}`.trimEnd();
    return [title, ...mayBeReplaced.map((why) => prose(why, 4))].join("\n");
  });
  const madeUp = changes.flatMap(({ address, standIns = [] }) =>
    standIns.map((name) => `${withoutKeys(address)}.${name}`),
  );
  const pinnable = assumptions.some((each) => each.standIns.some(({ address }) => /(^|\.)data\./.test(address)));
  return paragraphs([
    section("Listed as updates, but may be replaced", replaced),
    section("Decided on values that only a real run could tell", assumptionEntries(assumptions, source)),
    pinnable ? dim("  Give the real values with -pins=FILE.") : "",
    section("Made-up values in this plan", madeUp.length > 0 ? [prose(some([...new Set(madeUp)], 12), 2, dim)] : []),
    section("Not worked out, so this plan is incomplete", unseenEntries(unseen, source)),
  ]);
}

/** The instances of one block that have the same to say share one entry. */
function unseenEntries(unseen: Unseen[], source: Source): string[] {
  const alike = ({ address, message }: Unseen) => `${withoutKeys(address)} ${message.replace(address, "")}`;
  return groupBy(unseen, alike).map((group) => {
    const title = `  ${yellow("!")} ${instancesName(group)}  ${source.place(group[0].location)}`.trimEnd();
    return `${title}\n${prose(group[0].message, 4)}`;
  });
}

/** By the made-up value, since one such as the list of zones may decide a hundred things. */
function assumptionEntries(assumptions: Assumption[], source: Source): string[] {
  return groupBy(assumptions, (each) => withoutKeys(each.standIns.map(standInName).join() || each.message)).map(
    (group) => {
      const [first] = group;
      const [, ...others] = new Set(group.map(({ address }) => withoutKeys(address)));
      const lines = [
        `  ${yellow("?")} ${first.address}  ${source.place(first.location)}`.trimEnd(),
        prose(first.message, 4),
        others.length > 0 && prose(`Likewise ${some(others, 4)}.`, 4),
        first.standIns.length > 0 && prose(`Made up: ${some(first.standIns.map(standInText), 3)}`, 4, dim),
      ];
      return lines.filter(Boolean).join("\n");
    },
  );
}

const standInName = ({ address, attribute }: StandIn) => (attribute ? `${address}.${attribute}` : address);

function standInText(standIn: StandIn): string {
  const json = JSON.stringify(standIn.value);
  if (json === undefined) return standInName(standIn);
  return `${standInName(standIn)} = ${json.length > 60 ? `${json.slice(0, 59)}…` : json}`;
}
