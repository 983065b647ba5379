/** A step and its plan as Markdown that fits a comment in an issue thread. */
import type { Explanation } from "knownafter";
import { isText } from "#folder";
import {
  code,
  commandLine,
  counted,
  escaped,
  fenced,
  MOST_COMMENT_CHARACTERS,
  markdownProse,
  orderedPaths,
  outcomeLines,
  overlayBetween,
  type Report,
  releaseName,
  type Scenario,
  timingOf,
  varFileFlags,
  verdictOf,
} from "#views";

/** The most characters that each part takes. The files have all that is left. */
const ROOM = { plan: 24_000, list: 6000, line: 1000 };

const prose = (text: string) => markdownProse(clipped(text));

const clipped = (text: string) => (text.length > ROOM.line ? `${text.slice(0, ROOM.line)}…` : text);

/** As many of the first lines as fit, and how many more there are. */
function firstLines(lines: string[], room: number): string {
  let length = 0;
  const kept = lines.filter((line) => {
    length += line.length + 1;
    return length <= room;
  });
  const rest = kept.length < lines.length ? ["", `… and ${counted(lines.length - kept.length, "more line")}`] : [];
  return [...kept, ...rest].join("\n");
}

/** `scenario` must have had its secrets replaced. */
export function toMarkdown(scenario: Scenario, report: Report, explanation: Explanation | undefined): string {
  const reads = report.dataSources.map((it) => `- ${code(it.address)} (${timingOf([it])}): ${prose(it.reason)}`);
  const causes = explanation?.chain.map(({ message }, index) => `${index + 1}. ${prose(message)}`) ?? [];
  const unseen = report.unseen?.map(({ message }) => `- ${prose(message)}`) ?? [];
  const list = (title: string, lines: string[]) =>
    lines.length > 0 ? [`**${title}**\n\n${firstLines(lines, ROOM.list)}`] : [];
  const outcome = [
    `**The plan** (${escaped(releaseName(report.version))}, as knownafter shows it)`,
    fenced(firstLines(outcomeLines(report).map(clipped), ROOM.plan), "text"),
    ...list("What the plan could not see", unseen),
    ...list("When each data source is read", reads),
    ...list("Why", causes),
  ].join("\n\n");
  const title = `### ${escaped(clipped(verdictOf(report)))}`;
  const onChain = new Set(explanation?.chain.map(({ location }) => location?.file));
  const steps = stepsText(scenario, onChain, MOST_COMMENT_CHARACTERS - title.length - outcome.length);
  return `${title}\n\n${steps}\n\n${outcome}\n`;
}

/** Where not all files fit, those on the chain of causes are kept first, and then the short ones. */
function stepsText(scenario: Scenario, onChain: Set<string | undefined>, room: number): string {
  const parts = scenario.steps.slice(0, scenario.current + 1).flatMap(({ files, flags }, index, all) => {
    const changed = overlayBetween(all[index - 1]?.files ?? {}, files);
    const verb = index < scenario.current ? "apply" : "plan";
    const command = ["terraform", verb, ...varFileFlags(scenario), ...commandLine(flags)].join(" ");
    const deleted = Object.keys(changed).filter((path) => changed[path] === null);
    const written = orderedPaths(files).filter((path) => changed[path]?.trim() && isText(changed[path]));
    return [
      { rank: 0, text: `**Step ${index + 1}:** ${code(clipped(command))}` },
      ...deleted.map((path) => ({ rank: 2, text: `${code(path)} is deleted.` })),
      ...written.map((path) => ({
        rank: onChain.has(path) ? 1 : 2,
        text: `${code(path)}\n\n${fenced(files[path] ?? "", /\.(tf|tofu|tfvars)$/.test(path) ? "hcl" : "")}`,
      })),
    ];
  });
  let left = room;
  const kept = new Set(
    parts
      .toSorted((a, b) => a.rank - b.rank || a.text.length - b.text.length)
      .filter(({ text }) => {
        const fits = text.length + 2 <= left;
        if (fits) left -= text.length + 2;
        return fits;
      }),
  );
  const note =
    kept.size < parts.length ? [`_${counted(parts.length - kept.size, "file")} did not fit in a comment._`] : [];
  return [...parts.filter((part) => kept.has(part)).map(({ text }) => text), ...note].join("\n\n");
}
