/** A finding of `check`, for a terminal. */

import { some } from "../../common/words.ts";
import type { Finding } from "../../types.ts";
import { bold, dim, green, paragraphs, prose, wrap, yellow } from "../terminal.ts";
import { chainText } from "./causes.ts";
import { SEVERITY_STYLE } from "./diagnostics.ts";
import type { Source } from "./source.ts";

export const UNTRIED_FIXES = 'Not tried, since the configuration is large. Run "knownafter fix" to try them.';

export function findingText(finding: Finding, source: Source): string {
  const paint = SEVERITY_STYLE[finding.severity];
  const row = (label: string, text: string, style = dim) =>
    wrap(text, 12).map((line, at) => `  ${at === 0 ? style(label.padEnd(10)) : " ".repeat(10)}${line}`);
  const fixes = finding.fixes.flatMap(({ title, givesUp }, at) => [
    ...row(at === 0 ? "Fix" : "Or", title, green),
    ...givesUp.flatMap((ordering) => row("  but", ordering, yellow)),
  ]);
  if (finding.untriedFixes) fixes.push(...row("Fix", UNTRIED_FIXES, green));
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
      ...row("Advice", finding.advice),
      ...fixes,
    ].join("\n"),
  ]);
}
