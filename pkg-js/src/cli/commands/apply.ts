import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, resolve } from "pathe";
import { failed } from "../../common/report.ts";
import { counted } from "../../common/words.ts";
import { writeAll } from "../../disk/write.ts";
import { InputError } from "../../folder/tree.ts";
import { apply, plan } from "../../node.ts";
import { type Command, EXIT, exitCode } from "../command.ts";
import { PLANNING_FLAGS } from "../flags.ts";
import { doubtsText, planText } from "../print/plan.ts";
import { Session } from "../session.ts";
import { bold, green, print, printJson } from "../terminal.ts";

export const applyCommand: Command = {
  summary: "Simulate an apply, and save the simulated state",
  operands: "[DIR]",
  description:
    "Nothing real is created and nothing is run. The simulated state goes only to the file that -state-out (or else -state) names, and never over a real state.",
  flags: [...PLANNING_FLAGS, "state-out", "auto-approve", "backup"],
  terraformCommand: "apply",
  examples: ["knownafter apply -state-out=simulated.json", "knownafter plan -state=simulated.json"],
  async run(args) {
    const out = args.value("state-out") ?? args.value("state");
    if (!out || out === "-")
      throw new InputError("Name the file for the simulated state: knownafter apply -state-out=simulated.json");
    const session = await Session.open(args, args.positionals[0], { dependenciesApplied: true });
    requireHarmless(out, await session.root.statePath());
    const before = existsSync(out) ? readFileSync(out, "utf8") : undefined;
    const continued = before && !args.value("base") ? out : undefined;
    await session.withState(args.value("state-out") ? (args.value("state") ?? continued) : continued);

    const planned = await session.ask("Planning", plan);
    if (!args.has("json")) {
      session.printHeader(planned);
      print(planText(planned.text), doubtsText(planned, session.source(planned)));
    }
    if (failed(planned)) {
      if (args.has("json")) printJson({ version: planned.version, diagnostics: session.diagnostics(planned) });
      session.printDiagnostics(planned);
      return EXIT.error;
    }

    const { state, ...result } = await session.ask("Simulating the apply", apply);
    // A state holds sensitive values. If another apply has written it meanwhile, that one is kept.
    await writeAll([{ path: out, before, after: state, mode: 0o600 }]);
    if (args.has("json")) printJson({ ...result, diagnostics: session.diagnostics(result) });
    else {
      const verdict = failed(result)
        ? bold("The simulated apply failed part way.")
        : bold(green("Simulated apply complete."));
      print(`\n${verdict} ${out} holds ${counted(result.objects.length, "object")}.`);
    }
    session.printDiagnostics(result);
    return exitCode(result);
  },
};

function requireHarmless(path: string, realState: string | undefined): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  const names = [path, stats ? realpathSync(path) : path].map((each) => basename(each));
  if (resolve(path) === realState || names.some((name) => /^terraform\.tfstate(\.backup)?$/i.test(name))) {
    throw new InputError(
      `Terraform would take ${path} for a real state. Give the simulated one another name with -state-out.`,
    );
  }
  if (stats && !(stats.isFile() && (stats.size === 0 || isSimulated(path)))) {
    throw new InputError(
      `${path} is not a simulated state, so it will not be overwritten. Name another file with -state-out.`,
    );
  }
}

function isSimulated(path: string): boolean {
  try {
    return JSON.parse(readFileSync(path, "utf8").trim()).knownafter?.simulated === true;
  } catch {
    return false;
  }
}
