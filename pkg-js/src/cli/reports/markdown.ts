/** Findings as a pull request comment. Nothing from a configuration can become markup, a link or a mention. */

import { code, fenced } from "../../common/markdown-code.ts";
import { failed } from "../../common/report.ts";
import { counted, releaseName, some } from "../../common/words.ts";
import type { Diagnostic, Finding, Location } from "../../types.ts";
import { UNTRIED_FIXES } from "../print/findings.ts";
import { print, wrap } from "../terminal.ts";
import { type Checked, folderName, fromRoot, type Report, RULES, totals } from "./report.ts";

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 60_000;

/** Escapes would not do: GitHub still makes mentions, issue links and emoji of escaped text, but never of code. */
const block = (lines: string[]) => fenced(lines.join("\n"), "text");

const row = (label: string, text: string) =>
  wrap(text, 10).map((line, at) => (at === 0 ? label : "").padEnd(10) + line);

function place(result: Checked, location: Location | undefined): string {
  return location ? `${fromRoot(result, location).file}:${location.start.line}` : folderName(result);
}

function findingEntry(result: Checked, finding: Finding): string {
  const { severity, rule, location, message, trigger, affected, fixes, chain } = finding;
  const offers = fixes.flatMap(({ title, givesUp }) => [
    ...row("Fix", title),
    ...givesUp.flatMap((text) => row("  but", text)),
  ]);
  if (finding.untriedFixes) offers.push(...row("Fix", UNTRIED_FIXES));
  const links = chain.flatMap((link) => [
    `${link.address}  ${place(result, link.location)}`,
    ...wrap(link.message, 4).map((line) => `    ${line}`),
  ]);
  return [
    `#### ${severity}: ${code(rule)} at ${code(place(result, location))}`,
    `${RULES[rule]}.`,
    block([...wrap(message), "", ...row("Happens", trigger), ...row("Affects", some(affected)), ...offers]),
    ...(chain.length > 0 ? ["<details><summary>Chain of causes</summary>", block(links), "</details>"] : []),
  ].join("\n\n");
}

function diagnosticEntry(result: Checked, { severity, summary, detail, location }: Diagnostic): string {
  return `#### ${severity} at ${code(place(result, location))}\n\n${block([summary, ...wrap(detail)])}`;
}

export const markdownReport: Report = (results) => {
  const entries = results.flatMap((result) => [
    ...result.diagnostics.map((diagnostic) => diagnosticEntry(result, diagnostic)),
    ...result.findings.map((finding) => findingEntry(result, finding)),
  ]);
  let length = 0;
  const unique = [...new Set(entries)];
  const shown = unique.filter((entry) => {
    length += entry.length + 2;
    return length <= MOST_CHARACTERS;
  });
  const releases = [...new Set(results.flatMap(({ version }) => (version ? releaseName(version) : [])))];
  const broken = results.filter(failed).length;
  print(
    `### knownafter: ${totals(results).toLowerCase()}${broken > 0 ? `, ${counted(broken, "folder")} could not be checked` : ""}`,
    ...shown,
    shown.length < unique.length
      ? `${unique.length - shown.length} more did not fit. Run \`knownafter check\` to see all.`
      : "",
    `<sub>${counted(results.length, "folder")}${releases.length > 0 ? `, simulated on ${releases.join(", ")}` : ""}</sub>`,
  );
};
