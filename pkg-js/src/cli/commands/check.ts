import { groupBy } from "../../common/groups.ts";
import { failed } from "../../common/report.ts";
import { some } from "../../common/words.ts";
import { inParallel } from "../../disk/parallel.ts";
import type { Revision } from "../../disk/revision.ts";
import { openEarlier } from "../../folder/deploy.ts";
import { discover } from "../../folder/discovery.ts";
import type { Environment } from "../../folder/environments.ts";
import type { Root } from "../../folder/root.ts";
import { InputError, pathFrom, unlessRefused } from "../../folder/tree.ts";
import { askLeniently } from "../../folder/workspaces.ts";
import type { Engine } from "../../library/engine.ts";
import { about } from "../../node.ts";
import { newSince } from "../../review/findings.ts";
import type { Api, Finding } from "../../types.ts";
import { type Command, EXIT, LEVELS, reachesLevel } from "../command.ts";
import { type Arguments, CONFIGURATION_FLAGS, requireChoice } from "../flags.ts";
import { Source } from "../print/source.ts";
import { githubReport } from "../reports/github.ts";
import { gravest, groupedAcrossRoots } from "../reports/grouping.ts";
import { markdownReport } from "../reports/markdown.ts";
import { type Checked, jsonReport, type Report } from "../reports/report.ts";
import { sarifReport } from "../reports/sarif.ts";
import { textReport } from "../reports/text.ts";
import { SELECTION_FLAGS, Selection } from "../selection.ts";
import { Session } from "../session.ts";
import { environmentsOf, findTargets, type Target } from "../targets.ts";
import { progress } from "../terminal.ts";

export const checkCommand: Command = {
  summary: "Find the traps that a configuration sets for its next change",
  operands: "[DIR...]",
  description:
    "Needs only the files: a required variable with no value gets a stand-in. A file stands for its folder. With -base, only what is new since that revision is reported. The formats are text, json, sarif, github and markdown. Exits with 2 if a finding reaches -fail-on.",
  flags: [...CONFIGURATION_FLAGS, ...SELECTION_FLAGS, "state", "base", "format", "fail-on", "recursive", "threads"],
  examples: [
    "knownafter check",
    "knownafter check -fail-on=error envs/*",
    "knownafter check -recursive -base=origin/main -skip-rule=index-shift",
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
    const selection = new Selection(args, report === jsonReport);
    const { targets, warnings } = await findTargets(args);
    if (args.value("state") && targets.length > 1)
      throw new InputError("A state belongs to one root. Name only its folder.");
    const all = groupedAcrossRoots(await checkAll({ args, selection }, targets));
    const results = all.map((result) => {
      const findings = result.findings.filter(selection.shows);
      return { ...result, findings, hiddenNotes: result.findings.length - findings.length };
    });
    results[0]?.diagnostics.unshift(...warnings);
    report(results, (await about()).engine);

    if (results.some(failed)) return EXIT.error;
    const findings = results.flatMap((result) => result.findings);
    return reachesLevel(findings, args.value("fail-on")) ? EXIT.found : EXIT.ok;
  },
};

/** What holds for all the environments of a root. */
interface Run {
  args: Arguments;
  selection: Selection;
  base?: Revision;
}

async function checkAll(run: Run, targets: Target[]): Promise<Checked[]> {
  const name = run.args.value("base");
  const { Revision } = name ? await import("../../disk/revision.ts") : {};
  const bases = new Map<string, Revision>();
  let started = 0;
  try {
    const jobs = targets.map((target) => {
      const { top } = target.checkout.repository;
      if (Revision && name && !bases.has(top)) bases.set(top, new Revision(target.checkout, name));
      const work = (engine: Engine) => {
        progress(`Checking ${pathFrom(process.cwd(), target.folder)} (${++started} of ${targets.length})`);
        const [checkout, shared] = [target.checkout.snapshot(engine), bases.get(top)];
        return checkRoot(
          { ...run, base: Revision && shared && new Revision(checkout, shared) },
          { ...target, checkout },
        );
      };
      return { size: target.size, run: work };
    });
    return await inParallel(jobs, run.args.count("threads"));
  } finally {
    for (const revision of bases.values()) revision.close();
  }
}

const lineOf = ({ rule, location }: Finding) => JSON.stringify([rule, location]);

/** One result for all the environments of a root, which tells each thing once. */
async function checkRoot(run: Run, target: Target): Promise<Checked> {
  const results: (Checked & { name?: string })[] = [];
  // A state is that of one environment, which the flags name as they do for a plan.
  const environments = run.args.value("state") ? [undefined] : await environmentsOf(run.args, target);
  for (const environment of environments) {
    const told = results.length > 0 ? results.flatMap(({ findings }) => findings) : undefined;
    const result = await checkEnvironment(run, target, environment, told);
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
    findings: groupBy(findings, lineOf).map((alike) => gravest(alike, (it) => it)),
  };
}

/** A folder that cannot be read is one result among the others. `told` is what the earlier environments gave. */
async function checkEnvironment(
  run: Run,
  target: Target,
  environment?: Environment,
  told?: Finding[],
): Promise<Checked> {
  const [{ args }, { checkout, folder, asModule }] = [run, target];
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
    if (args.value("state")) await session.withState();
    const result = await checkOpenRoot(run, checkout.api, session.root, told);
    const diagnostics = [...session.diagnostics(result), ...session.root.files.warnings];
    const checked = { ...result, diagnostics, source: session.source(result), root };
    // Only a search of the whole repository tells whether a folder is called, so that waits until it matters.
    const mayBeModule = failed(result) && !asModule && !args.has("recursive") && !session.root.outline.backend;
    const isCalled = mayBeModule && (await discover(checkout.repository)).called.has(folder);
    return isCalled ? await checkEnvironment(run, { ...target, asModule: true }, environment, told) : checked;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const summary = "Could not check the folder";
    const diagnostics = [{ severity: "error" as const, summary, detail: error.message, values: [] }];
    return { diagnostics, findings: [], source: new Source(folder, {}, []), root };
  }
}

/** Fixes cost several checks, so where most findings will be left out they are proven only once one is known to stay. */
async function checkOpenRoot({ selection, base }: Run, api: Api, root: Root, told: Finding[] | undefined) {
  const isNew = base ? await startFrom(base, api, root) : () => true;
  const ask = (fixes: boolean) =>
    askLeniently(root, (input) => api.check(input, { fixes, fixNotes: selection.showsNotes }));
  const story = (finding: Finding) => finding.severity + lineOf(finding);
  const known = new Set(told?.map(story));
  const needsFixes = (it: Finding) => it.untriedFixes && selection.shows(it) && isNew(it) && !known.has(story(it));
  const isFirst = !base && !told;
  let result = await ask(isFirst);
  if (!isFirst && result.findings.some(needsFixes)) result = await ask(true);
  const [gap] = base?.takeGaps() ?? [];
  if (gap) throw new InputError(gap);
  return { ...result, findings: result.findings.filter((finding) => selection.counts(finding) && isNew(finding)) };
}

/** Gives the root the simulated state of the revision. In a root or an environment that it lacks, all is new. */
async function startFrom(base: Revision, api: Api, root: Root): Promise<(finding: Finding) => boolean> {
  const earlier = await unlessRefused(openEarlier(root, root.repository.atRevision(base), root.request.environment));
  if (!earlier?.hasConfiguration) return () => true;
  const deployed = await askLeniently(earlier, api.deploy);
  root.options.unknownWorkspace = earlier.options.unknownWorkspace;
  if (!failed(deployed)) root.options.state = deployed.state;
  return newSince(api, earlier, root.options.state);
}
