import { failed } from "../../common/report.ts";
import { plan, planJson } from "../../node.ts";
import { type Command, EXIT } from "../command.ts";
import { PLANNING_FLAGS } from "../flags.ts";
import { ineffectiveEditsText, rootCausesText } from "../print/causes.ts";
import { dataSourcesText, doubtsText, missingMovesText, planText } from "../print/plan.ts";
import { Session } from "../session.ts";
import { dim, print, printJson, printJsonText } from "../terminal.ts";

export const planCommand: Command = {
  summary: "Show the plan, and when each data source is read and why",
  operands: "[DIR]",
  description:
    "Plans the configuration with no providers, credentials or network. A terraform.tfstate in the folder is read and never written. With -json it prints what terraform show -json would, sensitive values included.",
  flags: [...PLANNING_FLAGS, "detailed-exitcode", "out"],
  terraformCommand: "plan",
  examples: [
    "knownafter plan",
    "knownafter plan -var-file=prod.tfvars -release=1.5 infra",
    "knownafter plan -base=origin/main",
    "terraform state pull | knownafter plan -state=-",
  ],
  async run(args) {
    const session = await (await Session.open(args, args.positionals[0])).withState();
    const result = await session.ask("Planning", plan);
    if (args.has("json")) {
      if (failed(result)) printJson({ errored: true, diagnostics: session.diagnostics(result) });
      else printJsonText((await session.ask("Planning", planJson)).jsonText);
    } else {
      const source = session.source(result);
      // Causes cost time to work out, and a plan that disturbs nothing has none worth telling.
      const surprising = result.changes.some(({ symbol }) => symbol !== "+" && symbol !== "<=");
      const causes = surprising ? rootCausesText(result.rootCauses, source) : "";
      session.printHeader(result);
      print(
        planText(result.text),
        failed(result) ? "" : dataSourcesText(result, source),
        missingMovesText(result),
        causes,
        result.changes.length === 0 && !failed(result) ? ineffectiveEditsText(result.ineffectiveEdits, source) : "",
        doubtsText(result, source),
        causes && dim('Follow a chain with "knownafter why ADDRESS". Find a cure with "knownafter check".'),
      );
    }
    session.printDiagnostics(result);
    if (failed(result)) return EXIT.error;
    return args.has("detailed-exitcode") && result.hasChanges ? EXIT.found : EXIT.ok;
  },
};
