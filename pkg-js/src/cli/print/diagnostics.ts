/** Errors and warnings, with the line that they are about. */

import { groupBy } from "../../common/groups.ts";
import { some } from "../../common/words.ts";
import type { Diagnostic, Finding } from "../../types.ts";
import { bold, cyan, dim, paragraphs, prose, red, type Style, yellow } from "../terminal.ts";
import type { Source } from "./source.ts";

export const SEVERITY_STYLE: Record<Finding["severity"], Style> = { error: red, warning: yellow, note: cyan };

export const heading = (severity: Diagnostic["severity"], text: string): string =>
  `${bold(SEVERITY_STYLE[severity](severity === "error" ? "Error:" : "Warning:"))} ${text}`;

/** One mistake in a block with many instances is shown once, and so is one warning about many places. */
export function diagnosticsText(diagnostics: Diagnostic[], source: Source): string {
  const groups = groupBy(diagnostics, ({ severity, summary, detail, location }) =>
    JSON.stringify([summary, detail, severity === "error" && location]),
  );
  return paragraphs(
    groups.map((group) => {
      const [{ severity, summary, detail, location, values, causes = [], advice }] = group;
      const addresses = [...new Set(group.flatMap(({ address }) => address ?? []))];
      const [, ...others] = new Set(group.map((it) => source.place(it.location)));
      const notes = [
        ...(addresses.length > 0 ? [`in ${some(addresses, 3)}`] : []),
        ...values,
        ...(others.length > 0 ? [`also at ${some(others, 3)}`] : []),
      ];
      const margin = " ".repeat(location ? String(location.start.line).length + 3 : 2);
      return [
        heading(severity, bold(summary)),
        ...source.quote(location, SEVERITY_STYLE[severity]),
        ...notes.map((note) => `${margin}${dim("·")} ${note.replaceAll("\n", `\n${margin}  `)}`),
        prose(detail, 2),
        ...causes.map((cause) => `    ${dim("·")} ${cause.message}  ${source.place(cause.location)}`.trimEnd()),
        advice && prose(advice, 2),
      ]
        .filter(Boolean)
        .join("\n");
    }),
  );
}
