/** What `check` hands to each report format, and the plainest of those formats. */

import { existsSync } from "node:fs";
import { resolve } from "pathe";
import { counted, some } from "../../common/words.ts";
import { realPathOf } from "../../disk/disk.ts";
import { pathFrom } from "../../folder/tree.ts";
import type { Diagnostic, Finding, FindingRule, Location } from "../../types.ts";
import { elsewhere } from "../print/findings.ts";
import type { Source } from "../print/source.ts";
import { printJson } from "../terminal.ts";

export interface Reported extends Finding {
  /** The other roots that reach the same line. */
  alsoIn?: string[];
  /** Where else the same text has the same finding, each as `FILE:LINE`. */
  copies?: string[];
}

/** The result for one folder. */
export interface Checked {
  /** Absent if the folder could not be read. */
  version?: string;
  diagnostics: Diagnostic[];
  findings: Reported[];
  hiddenNotes?: number;
  source: Source;
  /** What paths in a report for CI are relative to: the repository, or outside one the current folder. */
  root: string;
}

export type Report = (results: Checked[], engineVersion: string) => void;

export const RULES: Record<FindingRule, string> = {
  "needless-change": "A deferred read makes resources change although their values do not",
  "early-read": "A lookup runs before the object that it looks for is created or changed",
  "second-apply": "A read is stale, so one apply is not enough",
  "perpetual-diff": "The plan never settles",
  "unknown-expansion": "A count, a for_each or a map key needs a value that is unknown until apply",
  "unknown-provider": "A provider is configured from a value that is unknown until apply",
  "competing-owners": "Two resources own one thing, and undo each other",
  "moving-lookup": "A lookup of the newest version replaces what uses it",
  "index-shift": "Removing an element from a counted list changes the objects after it",
  "missing-move": "An object is destroyed, and created again at another address",
  "apply-fails": "The plan succeeds, but its apply fails",
};

/** The location with its path from the root. A linked file is shown as the one that git has the text of. */
export function fromRoot({ source, root }: Checked, location: Location): Location {
  const path = resolve(root, source.path(location.file, root));
  return { ...location, file: pathFrom(root, existsSync(path) ? realPathOf(path) : path) };
}

export const folderName = ({ source, root }: Checked): string => source.path(".", root);

/** All that a finding says, as lines of plain text. */
export function findingLines(finding: Reported): string[] {
  const { message, advice, trigger, affected, fixes, untriedFixes, whyNoFix } = finding;
  const offers = fixes.map(({ title, givesUp }) => [`Fix: ${title.replace(/\.?$/, ".")}`, ...givesUp].join(" "));
  if (untriedFixes) offers.push(`Fixes: ${whyNoFix}`);
  return [
    message,
    `Happens ${trigger}.`,
    `Affects ${some(affected)}.`,
    ...elsewhere(finding).map(([label, text]) => `${label}: ${text}.`),
    advice,
    ...offers,
  ];
}

export function totals(results: Checked[]): string {
  const findings = results.flatMap((result) => result.findings);
  const bySeverity = ["error", "warning", "note"].flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? counted(amount, severity) : [];
  });
  return findings.length > 0 ? `${counted(findings.length, "finding")} (${bySeverity.join(", ")})` : "No findings";
}

/** A sentence, or nothing if no note is left out. */
export function hiddenNotesText(results: Pick<Checked, "hiddenNotes">[]): string {
  const count = results.reduce((sum, { hiddenNotes = 0 }) => sum + hiddenNotes, 0);
  return count > 0 ? `${counted(count, "note")} not shown: add -notes for ${count === 1 ? "it" : "them"}.` : "";
}

/** A fix's new text is left out: it is whole files, which may hold secrets, and `fix` gives it. */
export const withoutFixTexts = (finding: Finding) => ({
  ...finding,
  fixes: finding.fixes.map(({ files, ...fix }) => ({ ...fix, edits: Object.keys(files) })),
});

export const jsonReport: Report = (results) =>
  printJson({
    folders: results.map((result) => ({
      folder: folderName(result),
      version: result.version,
      diagnostics: result.diagnostics,
      findings: result.findings.map(withoutFixTexts),
    })),
  });
