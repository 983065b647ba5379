import { failed } from "../../common/report.ts";
import { why } from "../../node.ts";
import { type Command, exitCode } from "../command.ts";
import { PLANNING_FLAGS } from "../flags.ts";
import { explanationsText } from "../print/causes.ts";
import { Session } from "../session.ts";
import { print, printJson } from "../terminal.ts";

export const whyCommand: Command = {
  summary: "Trace a change, a deferred read or an unknown value to its root cause",
  operands: "ADDRESS [DIR]",
  description:
    "The address names a resource or a data source, one instance of it, one attribute, or a module. For something that does not change, it says why an edit had no effect.",
  flags: PLANNING_FLAGS,
  terraformCommand: "plan",
  examples: ["knownafter why data.aws_vpc.main", "knownafter why -base=HEAD aws_instance.web.subnet_id"],
  async run(args) {
    const [address = "", path] = args.positionals;
    const session = await (await Session.open(args, path)).withState();
    const result = await session.ask("Planning", (input) => why(input, address));
    if (args.has("json")) printJson({ ...result, diagnostics: session.diagnostics(result) });
    else {
      session.printHeader(result);
      const nothing = failed(result) ? "" : `This plan leaves ${address} as it is.`;
      print(explanationsText(result.explanations, session.source(result)) || nothing);
    }
    session.printDiagnostics(result);
    return exitCode(result);
  },
};
