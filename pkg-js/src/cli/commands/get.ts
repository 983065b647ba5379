import { errorsOf } from "../../common/report.ts";
import { counted } from "../../common/words.ts";
import { Checkout } from "../../disk/checkout.ts";
import { discover } from "../../folder/discovery.ts";
import type { Repository } from "../../folder/repository.ts";
import { Root } from "../../folder/root.ts";
import { InputError, isInside, pathFrom, unlessRefused } from "../../folder/tree.ts";
import { cacheFolder } from "../../remote/cache-folder.ts";
import { type Command, EXIT } from "../command.ts";
import { downloader } from "../fetching.ts";
import { heading } from "../print/diagnostics.ts";
import { dim, print, printJson, printProblem } from "../terminal.ts";

export const getCommand: Command = {
  summary: "Download the registry and git modules that a review or a plan needs",
  operands: "[DIR]",
  description:
    "Downloads the modules of every root in or below the folder into your cache, for the working tree and for the base revision that review would take. Every later command finds them there, with no network. A private registry takes its token from TF_TOKEN_host. Exits with 1 if a module could not be downloaded.",
  flags: ["base", "allow", "allow-env"],
  examples: ["knownafter get", "knownafter get -base=HEAD^ infra"],
  async run(args) {
    const store = await downloader(args, "error");
    const checkout = new Checkout(args.positionals[0] ?? ".", args.all("allow"), process.env, store)
      .allowEnv(args.all("allow-env"))
      .snapshot();
    const warnings = new Set<string>();
    const revision = await baseRevision(checkout, args.value("base"));
    try {
      let roots = await getBelow(checkout.repository, checkout.folder, warnings);
      if (revision) roots += await getBelow(checkout.repository.atRevision(revision), checkout.folder, warnings);
      if (roots === 0) throw new InputError(`No configuration files: there is no .tf file below ${checkout.folder}.`);
    } finally {
      revision?.close();
    }
    for (const warning of warnings) printProblem(heading("warning", warning));
    const [cache, modules, failures] = [cacheFolder(), store.used.size, [...store.failures]];
    if (args.has("json")) printJson({ cache, modules, failures, warnings: [...warnings] });
    else if (modules > 0) print(`${counted(modules, "module")} in ${cache}`);
    else if (failures.length + warnings.size === 0) print("There is no module to download.");
    return failures.length > 0 ? EXIT.error : EXIT.ok;
  },
};

/** Without `-base`, the working tree alone will do where there is no default branch. */
async function baseRevision(checkout: Checkout, name: string | undefined) {
  const { Revision } = await import("../../disk/revision.ts");
  if (name) return new Revision(checkout, name);
  if (!checkout.inGit) return undefined;
  const { defaultBase } = await import("../../review/base.ts");
  const open = async () => new Revision(checkout, defaultBase(checkout.repository.top, process.env).commit);
  return unlessRefused(open(), (reason) => printProblem(dim(`Only the working tree is read. ${reason}`)));
}

/** Gives the number of roots. They are those that `review` would take. */
async function getBelow(repository: Repository, top: string, warnings: Set<string>): Promise<number> {
  const { roots, modules } = await discover(repository, top);
  const wanted = roots.filter(({ folders }) => folders.some((folder) => isInside(top, folder)));
  for (const { folder, folders, environments, asModule } of wanted) {
    if (!modules.get(folder)?.outline.callsModules) continue;
    const warn = (reason: string) =>
      warnings.add(`Some modules of ${pathFrom(process.cwd(), folder)} may be left out. ${reason}`);
    // Opening a root downloads its modules, and a source may depend on the environment's variables.
    for (const environment of environments) {
      const request = { environment, folders, input: { asModule }, standInForPipeline: true };
      const root = await unlessRefused(Root.open(repository, folder, request), warn);
      const loaded = await root?.ask(repository.engine.load);
      const [error] = loaded ? errorsOf(loaded) : [];
      const place = error?.location ? ` at ${error.location.file}:${error.location.start.line}` : "";
      if (error) warn(`${error.summary}${place}: ${error.detail}`);
    }
  }
  return wanted.length;
}
