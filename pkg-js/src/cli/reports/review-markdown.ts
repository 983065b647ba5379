/** A review as a pull request comment. Nothing from a configuration can become markup, a link or a mention. */
import { code } from "../../common/markdown-code.ts";
import { some } from "../../common/words.ts";
import type { Review, Reviewed } from "../../review/review.ts";
import type { Location } from "../../types.ts";
import { print, wrap } from "../terminal.ts";
import { block, diagnosticEntry, findingEntry, fitting } from "./markdown.ts";
import { fromRoot } from "./report.ts";
import {
  checkedOf,
  type Loss,
  losses,
  lossesTitle,
  type Shared,
  scope,
  shared,
  summaries,
  verdict,
  whereText,
} from "./review-rows.ts";

const MOST_EFFECTS = 20;
const MOST_ROWS = 50;
const SIMULATION =
  "This is a simulation from the files alone. No state, cloud or provider was asked, so it shows no drift.";

/** In a table, a bar ends the cell even inside code. */
const cell = (text: string) => code(text).replaceAll("|", "\\|");

export function reviewMarkdown(review: Review): void {
  const checked = (plan: Reviewed) => checkedOf(plan, review);
  const place = (plan: Reviewed, location: Location | undefined) =>
    location ? `  ${fromRoot(checked(plan), location).file}:${location.start.line}` : "";
  const where = (plans: Reviewed[]) => `In ${code(whereText(plans, 8))}:`;

  function lossEntry({ item: { effects, cause }, plans }: Shared<Loss>): string {
    const lines = effects
      .slice(0, MOST_EFFECTS)
      .map(({ symbol, name, outcome }) => `${symbol.padStart(3)} ${name} ${outcome}`);
    if (effects.length > MOST_EFFECTS) lines.push(`    and ${effects.length - MOST_EFFECTS} more`);
    if (cause) {
      const at = place(plans[0], cause.location) + (cause.isEarlier && cause.location ? " in the base" : "");
      lines.push("", `Cause: ${cause.address}${at}`, ...wrap(cause.message, 7).map((line) => `       ${line}`));
    }
    return `${where(plans)}\n\n${block(lines)}`;
  }

  const rows = summaries(review).map(
    ({ item: { counts, others }, plans }) =>
      `| ${cell(whereText(plans, 8))} | ${counts} | ${others.length > 0 ? cell(some(others, 5)) : ""} |`,
  );
  const table = ["| Where | Plan | Added or changed |", "| --- | --- | --- |", ...rows.slice(0, MOST_ROWS)];
  if (rows.length > MOST_ROWS) table.push(`| And ${rows.length - MOST_ROWS} more | | |`);
  const diagnostics = shared(review.plans, ({ plan }) => plan.diagnostics);
  const problems = (severity: string) =>
    diagnostics
      .filter(({ item }) => item.severity === severity)
      .map(({ item, plans }) => `${diagnosticEntry(checked(plans[0]), item)}\n\nIn ${code(whereText(plans, 8))}.`);
  const sections: [string, string[]][] = [
    ["Errors", problems("error")],
    [lossesTitle(review), losses(review).map(lossEntry)],
    ["Plans", rows.length > 0 ? [table.join("\n")] : []],
    [
      "Unseen",
      shared(review.plans, ({ plan }) => plan.unseen).map(
        ({ item, plans }) =>
          `${where(plans)}\n\n${block([item.address && item.address + place(plans[0], item.location), ...wrap(item.message)].filter(Boolean))}`,
      ),
    ],
    [
      "New findings",
      shared(review.plans, ({ plan }) => plan.findings).map(
        ({ item, plans }) => `${findingEntry(checked(plans[0]), item)}\n\nIn ${code(whereText(plans, 8))}.`,
      ),
    ],
    ["Warnings", problems("warning")],
  ];
  const entries = sections.flatMap(([title, entries]) =>
    entries.map((entry, at) => (at === 0 ? `### ${title}\n\n${entry}` : entry)),
  );
  print(
    `## knownafter review: ${verdict(review)}`,
    ...fitting(entries, "review"),
    `<sub>${SIMULATION} ${code(scope(review))}</sub>`,
  );
}
