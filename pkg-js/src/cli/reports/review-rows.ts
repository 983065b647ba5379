/** A review arranged for reading, the same in every format: plans that fare alike share a row, and the gravest lead. */
import { groupBy, withoutKeys } from "../../common/groups.ts";
import { errorsOf, SYMBOLS } from "../../common/report.ts";
import { counted, some } from "../../common/words.ts";
import { isOf } from "../../review/edits.ts";
import { destroys, isDestructive } from "../../review/result.ts";
import type { Review, Reviewed } from "../../review/review.ts";
import type { Change, Location } from "../../types.ts";
import { instancesName } from "../print/plan.ts";
import { Source, sourceOf } from "../print/source.ts";
import type { Checked } from "./report.ts";

export type ShownReview = Review & Pick<Checked, "hiddenNotes">;

/** Something to tell, and all the plans in which it holds. Its locations are those of the first. */
export interface Shared<T> {
  item: T;
  plans: [Reviewed, ...Reviewed[]];
}

/** The destroys and replacements that one cause brings about. */
export interface Loss {
  /** One for each block, such as `-/+ aws_subnet.a[*] (3 instances)`, with what happens in words. */
  effects: { symbol: string; name: string; outcome: string; location?: Location }[];
  isCertain: boolean;
  /** `isEarlier` if the location is in the base revision. */
  cause?: { address: string; message: string; location?: Location; isEarlier?: boolean };
}

export const sourceFor = ({ shown, path }: Pick<Reviewed, "shown" | "path">): Source =>
  shown ? sourceOf(shown.root, shown.outcome) : new Source(path, {}, []);

/** For the formats that `check` has too. */
export const checkedOf = (it: Reviewed, { top }: Review): Checked => ({
  ...it.plan,
  version: it.shown?.outcome.version,
  source: sourceFor(it),
  root: top,
});

export function shared<T>(plans: Reviewed[], itemsOf: (plan: Reviewed) => T[]): Shared<T>[] {
  const all = plans.flatMap((plan) => itemsOf(plan).map((item) => ({ item, plan })));
  // The same block has other lines in another root, and that makes it no other story.
  const story = (item: T) => JSON.stringify(item, (key, value) => (key === "location" ? undefined : value));
  return groupBy(all, ({ item }) => story(item)).map((group) => ({
    item: group[0].item,
    plans: [...new Set(group.map(({ plan }) => plan))] as Shared<T>["plans"],
  }));
}

/** Such as `envs/app (prod, staging), dns`. */
export function whereText(plans: Reviewed[], most = 4): string {
  const folders = groupBy(plans, ({ plan }) => plan.folder).map((group) => {
    const environments = some(group.flatMap(({ plan }) => plan.environment ?? []));
    const notes = group.every(({ note }) => note === group[0].note) ? group[0].note : undefined;
    const details = [environments, notes].filter(Boolean).join("; ");
    const folder = group[0].plan.folder === "." ? "./" : group[0].plan.folder;
    return details ? `${folder} (${details})` : folder;
  });
  return some(folders, most);
}

export function losses({ plans }: Review): Shared<Loss>[] {
  return shared(plans, lossesOf).sort((a, b) => Number(b.item.isCertain) - Number(a.item.isCertain));
}

export const lossesTitle = ({ plans }: Review): string =>
  plans.some(({ plan }) => plan.changes.some(destroys)) ? "Destroyed or replaced" : "May be replaced";

function lossesOf({ plan, removed }: Reviewed): Loss[] {
  const chains = new Map(plan.explanations.map(({ address, chain }) => [address, chain]));
  const causeOf = ({ address, mayBeReplaced }: Change): Loss["cause"] => {
    const link = chains.get(address)?.at(-1);
    if (!link) return mayBeReplaced && { address, message: mayBeReplaced.join(" ") };
    const block = removed.find((edit) => isOf(edit, address));
    const message = link.message.startsWith(`${link.address} `)
      ? link.message.slice(link.address.length + 1)
      : link.message;
    return { address: link.address, message, location: link.location ?? block?.before, isEarlier: !link.location };
  };
  const all = plan.changes.filter(isDestructive).map((change) => ({ ...change, cause: causeOf(change) }));
  const spreading = new Set(
    all.flatMap(({ address, cause }) => (cause && cause.address !== address ? cause.address : [])),
  );
  // What goes for a like reason of its own, such as every resource of a removed module, is told once.
  const byCause = groupBy(all, ({ cause }) =>
    withoutKeys(
      JSON.stringify([cause && spreading.has(cause.address) ? cause.address : cause?.location, cause?.message]),
    ),
  );
  return byCause.map((group) => ({
    effects: groupBy(group, ({ address, symbol }) => symbol + withoutKeys(address)).map((block) => ({
      symbol: destroys(block[0]) ? block[0].symbol : "?",
      name: instancesName(block),
      outcome: destroys(block[0]) ? `is ${SYMBOLS[block[0].symbol].outcome}` : "may be replaced",
      location: block[0].location,
    })),
    isCertain: group.some(destroys),
    cause: group[0].cause,
  }));
}

const KINDS: [string, (change: Change) => boolean][] = [
  ["to destroy", ({ symbol }) => symbol === "-"],
  ["to replace", (change) => destroys(change) && change.symbol !== "-"],
  ["that may be replaced", (change) => isDestructive(change) && !destroys(change)],
  ["to add", ({ symbol }) => symbol === "+"],
  ["to change", (change) => change.symbol === "~" && !isDestructive(change)],
  ["to forget", ({ symbol }) => symbol.includes(".") && !symbol.includes("-")],
  ["to move or import", ({ symbol }) => symbol === ""],
];

function countsText(plans: Reviewed["plan"][]): string {
  const changes = plans.flatMap((plan) => plan.changes);
  const total = (count: (plan: Reviewed["plan"]) => number) => plans.reduce((sum, plan) => sum + count(plan), 0);
  const [outputs, unseen] = [total((it) => it.outputs.length), total((it) => it.unseen.length)];
  const failures = total((it) => Number(errorsOf(it).length > 0));
  const parts = [
    failures > 0 && (plans.length > 1 ? `${counted(failures, "plan")} failing` : "fails"),
    ...KINDS.map(([words, holds]) => changes.some(holds) && `${changes.filter(holds).length} ${words}`),
    outputs > 0 && `${counted(outputs, "output")} to change`,
    unseen > 0 && `${unseen} unseen`,
  ];
  return parts.filter(Boolean).join(", ") || "no changes";
}

/** Each plan's counts, and a few of the changes that are not destructive. */
export function summaries({ plans }: Review): Shared<{ counts: string; others: string[] }>[] {
  const gravity = ({ plan }: Reviewed) =>
    [
      errorsOf(plan).length > 0,
      ...KINDS.map(([, holds]) => plan.changes.some(holds)),
      plan.unseen.length > 0,
      true,
    ].indexOf(true);
  return shared(
    plans.toSorted((a, b) => gravity(a) - gravity(b)),
    ({ plan }) => {
      const others = plan.changes.filter((change) => !isDestructive(change) && change.symbol !== "<=");
      const blocks = groupBy(others, ({ symbol, address }) => symbol + withoutKeys(address));
      return [
        {
          counts: countsText([plan]),
          others: blocks.map((block) => `${block[0].symbol} ${instancesName(block)}`.trim()),
        },
      ];
    },
  );
}

/** The whole review in a few words. */
export function verdict({ plans, rootCount, hiddenNotes }: ShownReview): string {
  if (plans.length === 0)
    return `the change reaches ${rootCount === 1 ? "nothing in the root" : `none of the ${rootCount} roots`}`;
  const findings = shared(plans, ({ plan }) => plan.findings).length;
  const counts = countsText(plans.map(({ plan }) => plan));
  const notes = hiddenNotes && `${counted(hiddenNotes, "new note")} (shown with -notes)`;
  return [counts, findings && counted(findings, "new finding"), notes].filter(Boolean).join(", ");
}

export function scope({ plans, rootCount, base }: Review): string {
  const reached = new Set(plans.map(({ path }) => path)).size;
  return `${counted(plans.length, "plan")} in ${reached} of ${counted(rootCount, "root")}, against ${base}`;
}
