/** Tells each line's finding once, however many roots reach it or have a copy of it. */
import { groupBy } from "../../common/groups.ts";
import { SEVERITIES } from "../../review/findings.ts";
import type { Diagnostic, Finding } from "../../types.ts";
import { type Checked, folderName, fromRoot, type Reported } from "./report.ts";

/** The one to tell of several findings that are alike. */
export const gravest = <T>(alike: [T, ...T[]], findingOf: (it: T) => Finding): T =>
  alike.reduce((a, b) =>
    SEVERITIES.indexOf(findingOf(b).severity) < SEVERITIES.indexOf(findingOf(a).severity) ? b : a,
  );

/** Leaves out the warnings that an earlier root gave about the same place. */
export function withWarningsOnce(results: Checked[]): Checked[] {
  const firstIn = new Map<string, Checked>();
  const isNew = (result: Checked) => (it: Diagnostic) => {
    if (it.severity === "error" || !it.location) return true;
    const key = JSON.stringify([result.root, it.summary, it.detail, fromRoot(result, it.location)]);
    if (!firstIn.has(key)) firstIn.set(key, result);
    return firstIn.get(key) === result;
  };
  return results.map((result) => ({ ...result, diagnostics: result.diagnostics.filter(isNew(result)) }));
}

export function groupedAcrossRoots(results: Checked[]): Checked[] {
  const all = results.flatMap((result) =>
    result.findings.map((finding) => {
      const location = finding.location && fromRoot(result, finding.location);
      return { result, finding, place: location ? `${location.file}:${location.start.line}` : folderName(result) };
    }),
  );
  const byLine = groupBy(all, ({ result, finding, place }) => [finding.rule, result.root, place].join("\n")).map(
    (alike) => ({ ...gravest(alike, (it) => it.finding), folders: alike.map(({ result }) => folderName(result)) }),
  );
  // A message names the blocks, so the same one about the same text is about a copy.
  const byText = groupBy(byLine, ({ result, finding: { rule, severity, message, location } }) =>
    [rule, severity, message, location && result.source.line(location.file, location.start.line)?.trim()].join("\n"),
  );
  const told = new Map<Finding, Reported>();
  for (const [{ result, finding, folders }, ...copies] of byText) {
    const alsoIn = [...new Set(folders)].filter((folder) => folder !== folderName(result));
    told.set(finding, {
      ...finding,
      ...(alsoIn.length > 0 && { alsoIn }),
      ...(copies.length > 0 && { copies: copies.map(({ place }) => place) }),
    });
  }
  return results.map((result) => ({ ...result, findings: result.findings.flatMap((it) => told.get(it) ?? []) }));
}
