import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { failed } from "../../common/report.ts";
import { CONFIGURATION } from "../../folder/project.ts";
import { InputError } from "../../folder/tree.ts";
import { about, check } from "../../node.ts";
import { type Command, EXIT } from "../command.ts";
import { type Arguments, CONFIGURATION_FLAGS } from "../flags.ts";
import { Source } from "../print/source.ts";
import { githubReport } from "../reports/github.ts";
import { markdownReport } from "../reports/markdown.ts";
import { type Checked, jsonReport, type Report } from "../reports/report.ts";
import { sarifReport } from "../reports/sarif.ts";
import { textReport } from "../reports/text.ts";
import { Session } from "../session.ts";

const LEVELS = ["note", "warning", "error", "never"];

export const checkCommand: Command = {
  summary: "Find the traps that a configuration sets for its next change",
  operands: "[DIR...]",
  description:
    "Needs only the files: a required variable with no value gets a stand-in. A file stands for its folder. The formats are text, json, sarif, github and markdown. Exits with 2 if a finding reaches -fail-on.",
  flags: [...CONFIGURATION_FLAGS, "format", "fail-on", "recursive"],
  examples: [
    "knownafter check",
    "knownafter check -fail-on=error envs/*",
    "knownafter check -recursive -format=sarif > knownafter.sarif",
  ],
  async run(args) {
    const report = args.format<Report>({
      text: textReport,
      json: jsonReport,
      sarif: sarifReport,
      github: githubReport,
      markdown: markdownReport,
    });
    const named = namedFolders(args);
    const folders = foldersToCheck(named, args.has("recursive"));
    // Outside a repository, the tree that is searched is the project.
    const allow = args.has("recursive") ? named : [];
    const results: Checked[] = [];
    for (const [at, folder] of folders.entries()) {
      results.push(await checkFolder(args, folder, allow, `Checking ${folder} (${at + 1} of ${folders.length})`));
    }
    report(results, (await about()).engine);

    if (results.some(failed)) return EXIT.error;
    const threshold = LEVELS.indexOf(args.value("fail-on") ?? "warning");
    const fails = results.some(({ findings }) =>
      findings.some(({ severity }) => LEVELS.indexOf(severity) >= threshold),
    );
    return fails ? EXIT.found : EXIT.ok;
  },
};

/** A folder that cannot be read is one result among the others. */
async function checkFolder(args: Arguments, path: string, allow: string[], doing: string): Promise<Checked> {
  try {
    const session = await Session.open(args, path, { missingVariables: "stand-in", mayBeEmpty: true, allow });
    session.folder.requireConfiguration(" To check the folders below it, add -recursive.");
    const result = await session.ask(doing, check);
    const root = session.folder.inRepository ? session.folder.boundary : process.cwd();
    return { ...result, diagnostics: session.diagnostics(result), source: session.source(result), root };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const diagnostic = {
      severity: "error" as const,
      summary: "Could not check the folder",
      detail: error.message,
      values: [],
    };
    return { diagnostics: [diagnostic], findings: [], source: new Source(path, {}, []), root: process.cwd() };
  }
}

function namedFolders(args: Arguments): string[] {
  return (args.positionals.length > 0 ? args.positionals : ["."]).map((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new InputError(`${path} does not exist.`);
    return stats.isDirectory() ? path : dirname(path);
  });
}

function foldersToCheck(named: string[], recursive: boolean): string[] {
  const folders = recursive ? named.flatMap(configurationsBelow) : named;
  if (folders.length === 0)
    throw new InputError(`No configuration files: there is no .tf file below ${named.join(" or ")}.`);
  return [...new Map(folders.map((folder) => [realpathSync(folder), folder])).values()];
}

function configurationsBelow(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  const children = entries.filter((entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name));
  const own = entries.some((entry) => CONFIGURATION.test(entry.name)) ? [folder] : [];
  return [...own, ...children.flatMap(({ name }) => configurationsBelow(join(folder, name)))];
}
