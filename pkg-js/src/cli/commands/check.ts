import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { groupBy } from "../../common/groups.ts";
import { failed } from "../../common/report.ts";
import { some } from "../../common/words.ts";
import type { Checkout } from "../../disk/checkout.ts";
import { inParallel, sizeOf } from "../../disk/parallel.ts";
import { discover, type FoundRoot, namedRoot, rootsBelow } from "../../folder/discovery.ts";
import type { Environment } from "../../folder/environments.ts";
import { InputError, isInside, pathFrom } from "../../folder/tree.ts";
import { askInAnyWorkspace, withWorkspaces } from "../../folder/workspaces.ts";
import type { Engine } from "../../library/engine.ts";
import { about } from "../../node.ts";
import type { Diagnostic } from "../../types.ts";
import { type Command, EXIT, LEVELS, reachesLevel } from "../command.ts";
import { type Arguments, CONFIGURATION_FLAGS, requireChoice } from "../flags.ts";
import { Source } from "../print/source.ts";
import { githubReport } from "../reports/github.ts";
import { markdownReport } from "../reports/markdown.ts";
import { type Checked, jsonReport, type Report } from "../reports/report.ts";
import { sarifReport } from "../reports/sarif.ts";
import { textReport } from "../reports/text.ts";
import { openCheckout, Session } from "../session.ts";
import { progress } from "../terminal.ts";

export const checkCommand: Command = {
  summary: "Find the traps that a configuration sets for its next change",
  operands: "[DIR...]",
  description:
    "Needs only the files: a required variable with no value gets a stand-in. A file stands for its folder. The formats are text, json, sarif, github and markdown. Exits with 2 if a finding reaches -fail-on.",
  flags: [...CONFIGURATION_FLAGS, "format", "fail-on", "recursive", "threads"],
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
    requireChoice("fail-on", args.value("fail-on") ?? "warning", LEVELS);
    const named = namedFolders(args);
    const { targets, warnings } = args.has("recursive") ? await searched(args, named) : await asNamed(args, named);
    let started = 0;
    const jobs = targets.map((target) => ({
      size: target.size,
      run(engine: Engine) {
        progress(`Checking ${pathFrom(process.cwd(), target.folder)} (${++started} of ${targets.length})`);
        return checkRoot(args, { ...target, checkout: target.checkout.snapshot(engine) });
      },
    }));
    const results = await inParallel(jobs, args.count("threads"));
    results[0]?.diagnostics.unshift(...warnings);
    report(results, (await about()).engine);

    if (results.some(failed)) return EXIT.error;
    const findings = results.flatMap((result) => result.findings);
    return reachesLevel(findings, args.value("fail-on")) ? EXIT.found : EXIT.ok;
  },
};

type Target = FoundRoot & { checkout: Checkout; size: number };

function namedFolders(args: Arguments): string[] {
  return (args.positionals.length > 0 ? args.positionals : ["."]).map((path) => {
    if (!existsSync(path)) throw new InputError(`${path} does not exist.`);
    return statSync(path).isDirectory() ? path : dirname(path);
  });
}

const once = (targets: Target[]) => groupBy(targets, ({ folder }) => folder).map(([first]) => first);

async function asNamed(args: Arguments, named: string[]) {
  const targets: Target[] = [];
  for (const path of named) {
    const checkout = openCheckout(args, path).snapshot();
    const root = await namedRoot(checkout.repository, checkout.folder);
    if (root) targets.push({ ...root, checkout, size: await sizeOf(checkout.repository, root) });
  }
  return { targets: once(targets), warnings: [] };
}

async function searched(args: Arguments, named: string[]) {
  const targets: Target[] = [];
  const warnings: Diagnostic[] = [];
  for (const path of named) {
    const checkout = openCheckout(args, path).snapshot();
    progress(`Searching ${path}`);
    const discovery = await discover(checkout.repository, checkout.folder);
    for (const root of rootsBelow(discovery, checkout.folder))
      targets.push({ ...root, checkout, size: await sizeOf(checkout.repository, root) });
    for (const [folder, detail] of discovery.unreadable) {
      if (isInside(checkout.folder, folder))
        warnings.push({ severity: "warning", summary: "Folder not searched", detail, values: [] });
    }
  }
  if (targets.length === 0)
    throw new InputError(`No configuration files: there is no .tf file below ${named.join(" or ")}.`);
  return { targets: once(targets), warnings };
}

/** One result for all the environments of a root, which tells each thing once. */
async function checkRoot(args: Arguments, target: Target): Promise<Checked> {
  const results: (Checked & { name?: string })[] = [];
  for (const environment of await environmentsToCheck(args, target)) {
    const result = await checkEnvironment(args, target, environment);
    // The doubtful ones come last.
    if (results.length === 0 || !(environment?.isDoubtful && failed(result)))
      results.push({ ...result, name: environment?.name });
  }
  const [first] = results as [Checked];
  const diagnostics = results.flatMap(({ diagnostics, name }) => diagnostics.map((it) => ({ it, name })));
  const findings = results.flatMap((result) => result.findings);
  return {
    ...first,
    diagnostics: groupBy(diagnostics, ({ it }) => JSON.stringify(it)).map((alike) => {
      const names = [...new Set(alike.flatMap(({ name }) => name ?? []))];
      const [{ it }] = alike;
      return names.length > 0 ? { ...it, values: [...it.values, `with the environment ${some(names)}`] } : it;
    }),
    findings: groupBy(findings, ({ rule, location }) => JSON.stringify([rule, location])).map(([finding]) => finding),
  };
}

/** Flags that say how a root is deployed take the place of its environments. */
async function environmentsToCheck(args: Arguments, target: Target): Promise<(Environment | undefined)[]> {
  const environments = args.has("recursive")
    ? await withWorkspaces(target.checkout.repository, target)
    : target.environments;
  const wanted = environments.find(({ name }) => name === args.value("environment"));
  if (args.value("environment")) return [wanted ?? (args.has("recursive") ? {} : undefined)];
  return args.value("var-file") || args.value("workspace") ? [{}] : environments;
}

/** A folder that cannot be read is one result among the others. */
async function checkEnvironment(args: Arguments, target: Target, environment?: Environment): Promise<Checked> {
  const { checkout, folder, asModule } = target;
  const root = checkout.inGit ? checkout.repository.top : process.cwd();
  try {
    checkout.disk.refused.clear();
    const input = { missingVariables: "stand-in" as const, asModule };
    const session = await Session.openIn(checkout, folder, args, {
      input,
      environment,
      folders: args.has("recursive") ? target.folders : undefined,
      mayBeEmpty: true,
      standInForPipeline: true,
    });
    checkout.requireConfiguration(session.root, " To check the folders below it, add -recursive.");
    const result = await askInAnyWorkspace(session.root, checkout.api.check);
    const checked = { ...result, diagnostics: session.diagnostics(result), source: session.source(result), root };
    // Only a search of the whole repository tells whether a folder is called, so that waits until it matters.
    const mayBeModule = failed(result) && !asModule && !args.has("recursive") && !session.root.outline.backend;
    const isCalled = mayBeModule && (await discover(checkout.repository)).called.has(folder);
    return isCalled ? await checkEnvironment(args, { ...target, asModule: true }, environment) : checked;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const summary = "Could not check the folder";
    const diagnostics = [{ severity: "error" as const, summary, detail: error.message, values: [] }];
    return { diagnostics, findings: [], source: new Source(folder, {}, []), root };
  }
}
