/** A finding of `check`, for a terminal. */

import { some } from "../../common/words.ts";
import type { Reported } from "../reports/report.ts";
import { bold, dim, green, paragraphs, prose, wrap, yellow } from "../terminal.ts";
import { chainText } from "./causes.ts";
import { SEVERITY_STYLE } from "./diagnostics.ts";
import type { Source } from "./source.ts";

/** Where else a finding holds, as labels and texts. */
export const elsewhere = ({ alsoIn, copies }: Reported): [string, string][] => [
  ...(alsoIn ? [["Also in", some(alsoIn)] as [string, string]] : []),
  ...(copies ? [["Copies", some(copies)] as [string, string]] : []),
];

export function findingText(finding: Reported, source: Source): string {
  const paint = SEVERITY_STYLE[finding.severity];
  const row = (label: string, text: string, style = dim) =>
    wrap(text, 12).map((line, at) => `  ${at === 0 ? style(label.padEnd(10)) : " ".repeat(10)}${line}`);
  const fixes = finding.fixes.flatMap(({ title, givesUp }, at) => [
    ...row(at === 0 ? "Fix" : "Or", title, green),
    ...givesUp.flatMap((ordering) => row("  but", ordering, yellow)),
  ]);
  if (finding.untriedFixes) fixes.push(...row("Fix", finding.whyNoFix ?? "", green));
  return paragraphs([
    [
      `${bold(paint(finding.severity))} ${bold(finding.rule)}`,
      prose(finding.message, 2),
      ...source.quote(finding.location, paint),
    ].join("\n"),
    chainText(finding.chain, source),
    [
      ...row("Happens", finding.trigger),
      ...row("Affects", some(finding.affected)),
      ...elsewhere(finding).flatMap(([label, text]) => row(label, text)),
      ...row("Advice", finding.advice),
      ...fixes,
    ].join("\n"),
  ]);
}
