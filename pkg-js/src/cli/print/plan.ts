/** A plan in Terraform's colours, and the notes of ours that follow it. */
import type { Assumption, Change, DataSource, StandIn } from "../../types.ts";
import { type Timing, timingOf } from "../../views/model/report.ts";
import { piecesOf } from "../../views/plan-lines.ts";
import {
  bold,
  cyan,
  dim,
  green,
  groupBy,
  magenta,
  paragraphs,
  prose,
  red,
  type Style,
  some,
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
  const trimmed = text.replace(/^\n+/, "").trimEnd();
  const paint = (line: string) =>
    piecesOf(line).reduce((done, { text, tone = "" }) => done + (TONES[tone]?.(text) ?? text), "");
  return usesColour() ? trimmed.replace(/.+/g, paint) : trimmed;
}

export const section = (title: string, entries: string[], between = "\n"): string =>
  entries.length > 0 ? `${bold(title)}\n\n${entries.join(between)}` : "";

/** The block that an address belongs to, the same for all of its instances. */
export const withoutKeys = (address: string): string => address.replace(/\[(\d+|"(?:[^"\\]|\\.)*")\]/g, "[*]");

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

/** The reads that wait come last, nearest to the prompt. */
export function dataSourcesText(dataSources: DataSource[], source: Source): string {
  const ordered = dataSources.toSorted((a, b) => Number(a.readDuringApply) - Number(b.readDuringApply));
  const groups = groupBy(ordered, (each) => withoutKeys(`${each.address} ${timing(each)} ${each.reason}`));
  const entries = groups.map((group) => {
    const [first] = group;
    const title = `  ${timing(first)}  ${instancesName(group)}  ${source.place(first.location)}`.trimEnd();
    return `${title}\n${prose(first.reason, 9, first.readDuringApply ? undefined : dim)}`;
  });
  return section("When each data source is read", entries);
}

/** Where the plan may differ from a real one. */
export function doubtsText(changes: Change[], assumptions: Assumption[], source: Source): string {
  const entry = (group: Parameters<typeof instancesName>[0], place: string, notes: string[]) =>
    [`  ${yellow("?")} ${instancesName(group)}  ${place}`.trimEnd(), ...notes].join("\n");

  const doubted = changes.filter((change) => change.mayBeReplaced?.length);
  const replaced = groupBy(doubted, (each) => withoutKeys(`${each.address} ${each.mayBeReplaced}`)).map((group) =>
    entry(
      group,
      source.place(group[0].location),
      (group[0].mayBeReplaced ?? []).map((why) => prose(why, 4)),
    ),
  );
  const assumed = groupBy(assumptions, (each) => withoutKeys(`${each.address} ${each.message}`)).map((group) => {
    const standIns = [...new Set(group.flatMap((each) => each.standIns.map(standInText)))];
    const notes = [
      prose(group[0].message, 4),
      standIns.length > 0 ? prose(`Made up: ${some(standIns, 3)}`, 4, dim) : "",
    ];
    return entry(group, source.place(group[0].location), notes.filter(Boolean));
  });
  const madeUp = changes.flatMap(({ address, standIns = [] }) =>
    standIns.map((name) => `${withoutKeys(address)}.${name}`),
  );
  const pinnable = assumptions.some((each) => each.standIns.some(({ address }) => /(^|\.)data\./.test(address)));
  return paragraphs([
    section("Listed as updates, but may be replaced", replaced),
    section("Decided on values that only a real run could tell", assumed),
    section("Made-up values in this plan", madeUp.length > 0 ? [prose(some([...new Set(madeUp)], 12), 2, dim)] : []),
    pinnable ? dim("  Give the real values with -pins=FILE.") : "",
  ]);
}

function standInText({ address, attribute, value }: StandIn): string {
  const name = attribute ? `${address}.${attribute}` : address;
  const json = JSON.stringify(value);
  return json === undefined ? name : `${name} = ${json.length > 60 ? `${json.slice(0, 59)}…` : json}`;
}
