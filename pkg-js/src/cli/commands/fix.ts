import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "pathe";
import { groupBy } from "../../common/groups.ts";
import { failed } from "../../common/report.ts";
import { counted, releaseName, some } from "../../common/words.ts";
import { realPathOf } from "../../disk/disk.ts";
import type { Edit } from "../../disk/write.ts";
import { namedRoot } from "../../folder/discovery.ts";
import type { Environment } from "../../folder/environments.ts";
import { InputError, pathFrom } from "../../folder/tree.ts";
import { askLeniently } from "../../folder/workspaces.ts";
import type { Finding, FixResult } from "../../types.ts";
import { type Command, EXIT } from "../command.ts";
import { type Arguments, CONFIGURATION_FLAGS } from "../flags.ts";
import { hiddenNotesText } from "../reports/report.ts";
import { safeEdits, withEdits, writeEdits } from "../save.ts";
import { SELECTION_FLAGS, Selection } from "../selection.ts";
import { openCheckout, Session } from "../session.ts";
import { environmentsOf, findTargets, type Target } from "../targets.ts";
import {
  bold,
  cyan,
  dim,
  green,
  print,
  printExactly,
  printJson,
  printProblem,
  progress,
  prose,
  red,
  yellow,
} from "../terminal.ts";

export const fixCommand: Command = {
  summary: "Print the edits that cure what check finds, or make them",
  operands: "[DIR]",
  description:
    "Each edit is offered only after simulation shows that the finding goes and no new one comes. The diff goes to standard output. Only -write changes files, and never those of a downloaded module. Notes and generated files are left alone unless you ask.",
  flags: [
    ...CONFIGURATION_FLAGS,
    ...SELECTION_FLAGS,
    "finding",
    "state",
    "base",
    "generated",
    "recursive",
    "write",
    "give-up-ordering",
  ],
  examples: [
    "knownafter fix",
    "knownafter fix -base=origin/main -rule=missing-move",
    "knownafter fix -write -finding=main.tf:12",
    "knownafter fix -write -recursive -rule=needless-change infra",
  ],
  async run(args) {
    const run = new FixRun(args);
    await (args.has("recursive") ? run.fixRootsBelow() : run.fixNamedRoot());
    const { fixed, line } = run;
    const hasFailed = run.refusals.length > 0 || fixed.some(({ result }) => failed(result));
    const isFound = fixed.some((it) => it.result.applied.length > 0 || run.left(it).length > 0);
    if (line && !isFound && !hasFailed) throw new InputError(`No finding points at ${args.value("finding")}.`);
    if (args.has("write")) await writeEdits([...run.edits.values()]);

    if (args.has("json")) printJson(args.has("recursive") ? { folders: fixed.map(withFolder) } : fixed.map(asJson)[0]);
    else if (fixed.some(({ result }) => !failed(result))) {
      if (!args.has("write")) printDiff(fixed.map(({ result, session }) => diffFromHere(result, session)).join(""));
      printSummary(run, args.has("write"));
    }
    for (const { result, session } of fixed) session.printDiagnostics(result);
    printProblem(run.refusals.join("\n"));
    return hasFailed ? EXIT.error : EXIT.ok;
  },
};

interface Fixed {
  session: Session;
  result: FixResult;
}

/** Each root is fixed on top of the edits for those before it, since they may share modules. */
class FixRun {
  readonly selection: Selection;
  readonly line: { path: string; line: number } | undefined;
  readonly fixed: Fixed[] = [];
  /** By path. Nothing is written until all are known. */
  readonly edits = new Map<string, Edit>();
  /** Why some roots were left as they are. */
  readonly refusals: string[] = [];
  readonly #args: Arguments;

  constructor(args: Arguments) {
    this.#args = args;
    this.line = namedLine(args.value("finding"));
    this.selection = new Selection(args, this.line !== undefined);
  }

  async fixNamedRoot(): Promise<void> {
    const checkout = openCheckout(this.#args, this.#args.positionals[0]);
    const asModule = (await namedRoot(checkout.repository, checkout.folder))?.asModule;
    await this.#fix({ checkout, folder: checkout.folder, asModule });
  }

  async fixRootsBelow(): Promise<void> {
    if (this.#args.value("state"))
      throw new InputError("A state belongs to one root, so -state cannot go with -recursive.");
    for (const target of (await findTargets(this.#args)).targets) {
      try {
        for (const environment of await environmentsOf(this.#args, target)) {
          // After an edit, another finding may stand on the line that was named.
          if (this.line && this.edits.size > 0) return;
          await this.#fix(target, environment);
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const reason = error.message.replace(/ Nothing was changed\.$/, "");
        this.refusals.push(`${red("!")} ${pathFrom(process.cwd(), target.folder)} was not fixed. ${reason}`);
      }
    }
  }

  async #fix(
    { checkout, folder, asModule }: Pick<Target, "checkout" | "folder"> & { asModule?: boolean },
    environment?: Environment,
  ) {
    const [args, { tree }] = [this.#args, checkout.repository];
    progress(`Trying fixes in ${pathFrom(process.cwd(), folder)}`);
    const session = await Session.openIn(checkout, folder, args, {
      input: { missingVariables: "stand-in", asModule },
      environment,
      standInForPipeline: true,
      ...(this.edits.size > 0 && {
        repository: checkout.repository.withTree(withEdits(tree, [...this.edits.values()])),
      }),
    });
    if (args.value("state") || args.value("base")) await session.withState();
    const options = {
      giveUpOrdering: args.has("give-up-ordering"),
      generated: args.has("generated"),
      notes: this.selection.showsNotes,
      rules: this.selection.rules,
      finding: this.line && { file: pathFrom(folder, this.line.path), line: this.line.line },
    };
    const result = await askLeniently(session.root, (input) => checkout.api.fix(input, options));
    if (failed(result) && environment?.isDoubtful) return;
    if (!failed(result) && (args.has("write") || args.has("recursive"))) {
      for (const edit of await safeEdits(session, result.files, session.root.files.used))
        this.edits.set(edit.path, { ...(this.edits.get(edit.path) ?? edit), after: edit.after });
    }
    this.fixed.push({ session, result });
  }

  /** The findings that were asked about and are still there. */
  left({ session, result }: Fixed): Finding[] {
    const isNamed = ({ location }: Finding) =>
      result.applied.length === 0 &&
      location?.start.line === this.line?.line &&
      resolve(session.root.folder, location?.file ?? "") === this.line?.path;
    return result.remaining.filter((finding) => this.selection.counts(finding) && (!this.line || isNamed(finding)));
  }
}

/** As `check` prints a place, with or without its column. */
function namedLine(text: string | undefined) {
  if (text === undefined) return undefined;
  const [, file, line] = /^(.+?):([1-9]\d{0,8})(?::\d+)?$/.exec(text) ?? [];
  if (!file) throw new InputError(`-finding cannot be "${text}". It takes FILE:LINE, such as main.tf:12.`);
  if (!existsSync(file)) throw new InputError(`${file} does not exist.`);
  return { path: join(realPathOf(dirname(file)), basename(file)), line: Number(line) };
}

const asJson = ({ result, session }: Fixed) => ({ ...result, diagnostics: session.diagnostics(result) });

const withFolder = (it: Fixed) => ({ folder: pathFrom(process.cwd(), it.session.root.folder), ...asJson(it) });

/** The engine's paths start at the root module; `git apply` and `patch` want them from the current folder. */
function diffFromHere({ diff, files }: FixResult, session: Session): string {
  const header = (path: string) => `--- a/${path}\n+++ b/${path}\n`;
  const source = session.source({ secrets: [] });
  return Object.keys(files).reduce((text, file) => text.replace(header(file), () => header(source.path(file))), diff);
}

function printDiff(diff: string): void {
  if (!process.stdout.isTTY) printExactly(diff);
  else if (diff) {
    const styles = { "+": green, "-": red, "@": cyan };
    const paint = (line: string) => (/^(---|\+\+\+) /.test(line) ? bold : styles[line[0] as keyof typeof styles])(line);
    print(diff.replace(/^[-+@].*/gm, paint));
  }
}

function printSummary(run: FixRun, written: boolean): void {
  const fixed = run.fixed.filter(({ result }) => !failed(result));
  const sourceOf = ({ session }: Fixed) => session.source({ secrets: [] });
  const applied = fixed.flatMap(({ result }) => result.applied);
  const done = applied.flatMap(({ rule, title, givesUp }) => [
    `${green("✓")} ${title} ${dim(`(${rule})`)}`,
    ...givesUp.map((ordering) => prose(ordering, 2, yellow)),
  ]);
  const all = fixed.flatMap((it) =>
    run.left(it).map((finding) => ({ ...finding, place: sourceOf(it).place(finding.location) })),
  );
  const remaining = groupBy(all, ({ rule, place }) => rule + place).map(([first]) => first);
  const shown = remaining.filter(run.selection.shows);
  const left = shown.flatMap(({ rule, message, advice, place, fixes: [fix], whyNoFix }) => [
    `${yellow("!")} Still ${rule}  ${place}`.trimEnd(),
    prose(`${message} ${advice}`, 2),
    prose(
      fix ? `${fix.givesUp.length > 0 ? "With -give-up-ordering" : "On its own"}: ${fix.title}` : (whyNoFix ?? ""),
      2,
      dim,
    ),
  ]);
  const edited = new Set(fixed.flatMap((it) => Object.keys(it.result.files).map((file) => sourceOf(it).path(file))));
  const releases = new Set(fixed.map(({ result }) => releaseName(result.version)));
  const fixes = `${counted(applied.length, "fix", "fixes")}, simulated on ${[...releases].join(", ")}`;
  let verdict = written
    ? `Made ${fixes}, in ${some([...edited])}.`
    : `${fixes}. Nothing was changed: add -write for that.`;
  if (applied.length === 0) verdict = shown.length > 0 ? "No fix was made." : "Nothing to fix.";
  const notes = hiddenNotesText([{ hiddenNotes: remaining.length - shown.length }]);
  printProblem([...done, ...left].join("\n"), [verdict, notes].join(" ").trimEnd());
}
