/** Findings as GitHub Actions workflow commands, which become annotations on a pull request. */

import { counted } from "../../common/words.ts";
import type { Diagnostic, Finding, Location } from "../../types.ts";
import { print, printCommands } from "../terminal.ts";
import { type Checked, findingLines, folderName, fromRoot, hiddenNotesText, type Report, totals } from "./report.ts";

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

const escapeMessage = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string) => text.replace(/[%\r\n:,]/g, encodeURIComponent);

export function workflowCommand(name: string, properties: Record<string, string | number>, message: string): string {
  const list = Object.entries(properties).map(([key, value]) => `${key}=${escapeProperty(String(value))}`);
  return `::${name} ${list.join(",")}::${escapeMessage(message)}`;
}

/** It points at the first of `places` that is in the repository, since GitHub can show no other. */
export function annotation(
  result: Checked,
  severity: Finding["severity"],
  title: string,
  lines: string[],
  places: (Location | undefined)[],
): string {
  const properties: Record<string, string | number> = { title };
  const located = places.flatMap((place) => (place ? fromRoot(result, place) : []));
  const location = located.find(({ file }) => !/^\.\.\/|(^|\/)\.(terraform|terragrunt-cache)\//.test(file));
  if (location) {
    const { file, start, end } = location;
    Object.assign(properties, { file, line: start.line, endLine: end.line });
    // GitHub takes columns only for an annotation on one line.
    if (start.line === end.line) Object.assign(properties, { col: start.column, endColumn: end.column });
  }
  const [first] = located;
  const origin = first ? `${first.file}:${first.start.line}` : folderName(result);
  const message = location && location === first ? lines : [`In ${origin}:`, ...lines];
  return workflowCommand(COMMANDS[severity], properties, message.join("\n"));
}

export const diagnosticAnnotation = (result: Checked, it: Diagnostic, ...more: string[]): string =>
  annotation(result, it.severity, it.summary, [it.detail || it.summary, ...more], [it.location]);

export const findingAnnotation = (result: Checked, it: Finding, ...more: string[]): string =>
  annotation(
    result,
    it.severity,
    `knownafter ${it.rule}`,
    [...findingLines(it), ...more],
    [it.location, ...it.chain.map(({ location }) => location)],
  );

/** GitHub shows ten annotations of each level, so warnings about the input come last. */
export const githubReport: Report = (results) => {
  const problems = (severity: Diagnostic["severity"]) =>
    results.flatMap((result) =>
      result.diagnostics.filter((it) => it.severity === severity).map((it) => diagnosticAnnotation(result, it)),
    );
  const findings = results.flatMap((result) => result.findings.map((finding) => findingAnnotation(result, finding)));
  printCommands([...new Set([...problems("error"), ...findings, ...problems("warning")])]);
  print(`${totals(results)} in ${counted(results.length, "folder")}. ${hiddenNotesText(results)}`.trimEnd());
};
