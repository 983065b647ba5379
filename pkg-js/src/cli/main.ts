#!/usr/bin/env node
/** The `knownafter` command. It reads files, calls the library and prints. */

import { setFlagsFromString } from "node:v8";
import { InputError } from "../folder/tree.ts";
import { didYouMean } from "../library/suggest.ts";
import { type Command, EXIT } from "./command.ts";
import { applyCommand } from "./commands/apply.ts";
import { checkCommand } from "./commands/check.ts";
import { compareCommand } from "./commands/compare.ts";
import { docsCommand } from "./commands/docs.ts";
import { evalCommand } from "./commands/eval.ts";
import { explainCommand } from "./commands/explain.ts";
import { fixCommand } from "./commands/fix.ts";
import { getCommand } from "./commands/get.ts";
import { graphCommand } from "./commands/graph.ts";
import { lspCommand } from "./commands/lsp.ts";
import { planCommand } from "./commands/plan.ts";
import { reviewCommand } from "./commands/review.ts";
import { schemaCommand } from "./commands/schema.ts";
import { uiCommand } from "./commands/ui.ts";
import { versionCommand } from "./commands/version.ts";
import { whyCommand } from "./commands/why.ts";
import { Arguments, COMMON_FLAGS, type FlagName } from "./flags.ts";
import { commandHelp, overallHelp } from "./help.ts";
import { heading } from "./print/diagnostics.ts";
import { chooseColour, clearProgress, print, printProblem, watchOutput } from "./terminal.ts";

const COMMANDS: Record<string, Command> = {
  review: reviewCommand,
  get: getCommand,
  plan: planCommand,
  why: whyCommand,
  explain: explainCommand,
  check: checkCommand,
  fix: fixCommand,
  apply: applyCommand,
  compare: compareCommand,
  eval: evalCommand,
  schema: schemaCommand,
  graph: graphCommand,
  docs: docsCommand,
  ui: uiCommand,
  lsp: lspCommand,
  version: versionCommand,
};

async function main(words: string[]): Promise<number> {
  const args = new Arguments(/^--?v(ersion)?$/.test(words[0] ?? "") ? words.with(0, "version") : words);
  chooseColour(!args.has("no-color"));
  const wantsHelp = (args.positionals[0] === "help" && args.positionals.shift()) || args.has("help");
  const name = args.positionals.shift();
  if (name === undefined) {
    (wantsHelp ? print : printProblem)(overallHelp(COMMANDS));
    return wantsHelp ? EXIT.ok : EXIT.error;
  }
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command)
    throw new InputError(
      `There is no command "${name}".${didYouMean(name, Object.keys(COMMANDS))} See "knownafter -help".`,
    );
  if (wantsHelp) {
    print(commandHelp(name, command));
    return EXIT.ok;
  }
  const flags = [...command.flags, ...COMMON_FLAGS];
  // plan and apply refuse a flag that they cannot honour. The others take those that choose what is planned.
  const wanted = (flag: FlagName) => name === command.terraformCommand || (flags.includes(flag) && flag !== "json");
  if (command.terraformCommand) args.addTerraformFlags(command.terraformCommand, wanted);
  args.allowOnly(flags, name);
  checkOperands(name, command, args.positionals.length);
  changeFolder(args.value("chdir"));
  if (!command.runsLong) tuneForShortRun();
  return command.run(args);
}

function checkOperands(name: string, { operands }: Command, given: number): void {
  const names = operands.split(" ").filter(Boolean);
  const absent = names.filter((operand) => !operand.startsWith("["))[given];
  const usage = `Usage: knownafter ${name} [FLAGS] ${operands}`;
  if (absent) throw new InputError(`${absent} is missing. ${usage}`);
  if (given > names.length && !operands.includes("..."))
    throw new InputError(`Too many operands; quote one that has spaces. ${usage}`);
}

function changeFolder(path: string | undefined): void {
  try {
    if (path) process.chdir(path);
  } catch {
    throw new InputError(`-chdir names ${path}, which is not a folder that can be entered.`);
  }
}

function tuneForShortRun(): void {
  // By default V8 starts to optimise the engine within milliseconds, and Node waits for that work before it exits, which
  // triples the cost of a usual run. With this budget only the code that runs long is optimised.
  setFlagsFromString("--wasm-tiering-budget=1000000000");
  // A run calls a small part of the engine, so each function is validated when it is first called and not all at the start.
  setFlagsFromString("--wasm-lazy-validation");
}

watchOutput();

process.exitCode = await main(process.argv.slice(2)).catch((error: Error) => {
  printProblem(heading("error", error.message));
  return EXIT.error;
});
clearProgress();
