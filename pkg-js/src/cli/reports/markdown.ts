/** Findings as a pull request comment. Nothing from a configuration can become markup, a link or a mention. */

import { code, fenced, MOST_COMMENT_CHARACTERS } from "../../common/markdown-code.ts";
import { failed } from "../../common/report.ts";
import { counted, releaseName, some } from "../../common/words.ts";
import type { Diagnostic, Finding, Location } from "../../types.ts";
import { elsewhere } from "../print/findings.ts";
import { print, wrap } from "../terminal.ts";
import {
  type Checked,
  folderName,
  fromRoot,
  hiddenNotesText,
  type Report,
  type Reported,
  RULES,
  totals,
} from "./report.ts";

/** Escapes would not do: GitHub still makes mentions, issue links and emoji of escaped text, but never of code. */
export const block = (lines: string[]) => fenced(lines.join("\n"), "text");

const row = (label: string, text: string) =>
  wrap(text, 10).map((line, at) => (at === 0 ? label : "").padEnd(10) + line);

function place(result: Checked, location: Location | undefined): string {
  return location ? `${fromRoot(result, location).file}:${location.start.line}` : folderName(result);
}

export function findingEntry(result: Checked, finding: Reported): string {
  const { severity, rule, location, message, advice, trigger, affected, fixes, chain } = finding;
  const offers = fixes.flatMap(({ title, givesUp }) => [
    ...row("Fix", title),
    ...givesUp.flatMap((text) => row("  but", text)),
  ]);
  if (finding.untriedFixes) offers.push(...row("Fix", finding.whyNoFix ?? ""));
  const links = chain.flatMap((link) => [
    `${link.address}  ${place(result, link.location)}`,
    ...wrap(link.message, 4).map((line) => `    ${line}`),
  ]);
  return [
    `#### ${severity}: ${code(rule)} at ${code(place(result, location))}`,
    `${RULES[rule]}.`,
    block([
      ...wrap(message),
      "",
      ...row("Happens", trigger),
      ...row("Affects", some(affected)),
      ...elsewhere(finding).flatMap(([label, text]) => row(label, text)),
      ...row("Advice", advice),
      ...offers,
    ]),
    ...(chain.length > 0 ? ["<details><summary>Chain of causes</summary>", block(links), "</details>"] : []),
  ].join("\n\n");
}

export function diagnosticEntry(result: Checked, { severity, summary, detail, location }: Diagnostic): string {
  return `#### ${severity} at ${code(place(result, location))}\n\n${block([summary, ...wrap(detail)])}`;
}

/** The entries that fit a comment, and a line about the rest. GitHub's limit is in characters; bytes are never fewer. */
export function fitting(entries: string[], command: string): string[] {
  let room = MOST_COMMENT_CHARACTERS;
  const unique = [...new Set(entries)];
  const shown = unique.filter((entry) => {
    const size = Buffer.byteLength(entry) + 2;
    if (size > room) return false;
    room -= size;
    return true;
  });
  const rest = unique.length - shown.length;
  return rest > 0 ? [...shown, `${rest} more did not fit. Run \`knownafter ${command}\` to see all.`] : shown;
}

export const markdownReport: Report = (results) => {
  const problems = (severity: Diagnostic["severity"]) =>
    results.flatMap((result) =>
      result.diagnostics.filter((it) => it.severity === severity).map((it) => diagnosticEntry(result, it)),
    );
  const findings = (severity: Finding["severity"]) =>
    results.flatMap((result) =>
      result.findings.filter((it) => it.severity === severity).map((it) => findingEntry(result, it)),
    );
  const entries = [
    problems("error"),
    findings("error"),
    findings("warning"),
    findings("note"),
    problems("warning"),
  ].flat();
  const releases = [...new Set(results.flatMap(({ version }) => (version ? releaseName(version) : [])))];
  const broken = results.filter(failed).length;
  print(
    `### knownafter: ${totals(results).toLowerCase()}${broken > 0 ? `, ${counted(broken, "folder")} could not be checked` : ""}`,
    ...fitting(entries, "check"),
    hiddenNotesText(results),
    `<sub>${counted(results.length, "folder")}${releases.length > 0 ? `, simulated on ${releases.join(", ")}` : ""}</sub>`,
  );
};
