/** A review for a person at a terminal. */
import type { Review, Reviewed } from "../../review/review.ts";
import type { Location } from "../../types.ts";
import { diagnosticsText } from "../print/diagnostics.ts";
import { findingText } from "../print/findings.ts";
import { section } from "../print/plan.ts";
import { bold, dim, print, printProblem, prose, red, yellow } from "../terminal.ts";
import {
  type Loss,
  losses,
  lossesTitle,
  type Shared,
  scope,
  shared,
  sourceFor,
  summaries,
  verdict,
  whereText,
} from "./review-rows.ts";

/** How many entries of a kind are shown, to keep to about one screen. */
const MOST = { losses: 12, effects: 6, summaries: 12, others: 3, unseen: 6, findings: 3 };

function capped<T>(items: T[], most: number, text: (item: T) => string, margin = 2): string[] {
  const shown = items.length > most + 1 ? items.slice(0, most) : items;
  const rest = items.length - shown.length;
  return [...shown.map(text), ...(rest > 0 ? [prose(`And ${rest} more. -format=json lists all.`, margin, dim)] : [])];
}

const at = (plan: Reviewed, location: Location | undefined) => (location ? `  ${sourceFor(plan).place(location)}` : "");

/** Where something holds, unless there is only one plan. */
const where = (plans: Reviewed[], all: Reviewed[], margin: number) =>
  all.length > 1 ? prose(`in ${whereText(plans)}`, margin, dim) : "";

const lines = (...parts: string[]) => parts.filter(Boolean).join("\n");

function lossText({ item: { effects, cause }, plans }: Shared<Loss>, all: Reviewed[]): string {
  const place = at(plans[0], cause?.location) + (cause?.isEarlier && cause.location ? dim(" in the base") : "");
  const isOwn = effects.length === 1 && cause?.address === effects[0]?.name;
  const effectText = ({ symbol, name }: Loss["effects"][number]) =>
    `  ${(symbol === "?" ? yellow : red)(symbol.padStart(3))} ${bold(name)}${isOwn ? place : ""}`;
  return lines(
    ...capped(effects, MOST.effects, effectText, 6),
    cause && !isOwn ? `    ${yellow("●")} ${cause.address}${place}` : "",
    prose(cause?.message ?? "", 6),
    where(plans, all, 6),
  );
}

export function reviewText(review: Review): void {
  const { plans } = review;
  const rows = capped(summaries(review), MOST.summaries, ({ item: { counts, others }, plans }) => {
    const named = others.length > MOST.others + 1 ? others.slice(0, MOST.others) : others;
    const rest = others.length > named.length ? `and ${others.length - named.length} more` : [];
    return lines(prose(`${whereText(plans)}: ${counts}`, 2), ...named.concat(rest).map((line) => dim(`    ${line}`)));
  });
  const unseen = capped(
    shared(plans, ({ plan }) => plan.unseen),
    MOST.unseen,
    ({ item, plans: alike }) =>
      lines(
        `  ${yellow("?")} ${item.address || whereText(alike)}${at(alike[0], item.location)}`,
        prose(item.message, 4),
        item.address && where(alike, plans, 4),
      ),
  );
  const findings = capped(
    shared(plans, ({ plan }) => plan.findings),
    MOST.findings,
    ({ item, plans: alike }) => lines(findingText({ ...item, chain: [] }, sourceFor(alike[0])), where(alike, plans, 2)),
  );
  print(
    dim(`Simulating ${scope(review)}`),
    section(
      lossesTitle(review),
      capped(losses(review), MOST.losses, (loss) => lossText(loss, plans)),
    ),
    section("Plans", rows),
    section("Unseen", unseen),
    section("New findings", findings, "\n\n"),
    bold(`Review: ${verdict(review)}.`),
  );
  for (const { item, plans: alike } of shared(plans, ({ plan }) => plan.diagnostics))
    printProblem(
      `\n${diagnosticsText([{ ...item, values: [...item.values, `in ${whereText(alike)}`] }], sourceFor(alike[0]))}`,
    );
  printProblem(diagnosticsText(review.warnings, sourceFor({ path: review.top })));
}
