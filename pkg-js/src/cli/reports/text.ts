/** Findings for a person at a terminal. */

import { failed } from "../../common/report.ts";
import { counted, releaseName } from "../../common/words.ts";
import { diagnosticsText } from "../print/diagnostics.ts";
import { findingText } from "../print/findings.ts";
import { bold, dim, green, print, printProblem, red } from "../terminal.ts";
import { withWarningsOnce } from "./grouping.ts";
import { hiddenNotesText, type Report, totals } from "./report.ts";

export const textReport: Report = (results) => {
  for (const { diagnostics, findings, source } of withWarningsOnce(results)) {
    const title = results.length > 1 ? `${dim("──")} ${bold(source.path("."))} ${dim("──")}\n\n` : "";
    if (diagnostics.length > 0) printProblem(`${title}${diagnosticsText(diagnostics, source)}\n`);
    if (findings.length > 0) print(`${title}${findings.map((finding) => findingText(finding, source)).join("\n\n")}\n`);
  }
  const checked = results.filter((result) => !failed(result));
  const findings = results.flatMap((result) => result.findings);
  const releases = [...new Set(checked.flatMap(({ version }) => (version ? releaseName(version) : [])))].join(", ");
  const verdict = findings.length > 0 ? bold(totals(results)) : bold(green(totals(results)));
  const broken = results.length - checked.length;
  const notes = hiddenNotesText(results);
  const lines = [
    (checked.length > 0 || findings.length > 0) &&
      `${verdict} in ${counted(checked.length || broken, "folder")}${releases && `, simulated on ${releases}`}.`,
    broken > 0 && bold(red(`${counted(broken, "folder")} could not be checked.`)),
    notes && dim(notes),
    findings.some(({ fixes }) => fixes.length > 0) &&
      dim(`See the edits with "knownafter fix${results.length > 1 ? " -recursive" : ""}".`),
  ];
  print(lines.filter(Boolean).join("\n"));
};
