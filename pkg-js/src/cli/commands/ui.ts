import { InputError } from "../../folder/tree.ts";
import { type Command, EXIT } from "../command.ts";
import { CONFIGURATION_FLAGS } from "../flags.ts";
import { planForPage, servedProject } from "../served-project.ts";
import { Session } from "../session.ts";
import { bold, cyan, dim, print, printJson, progress } from "../terminal.ts";

export const uiCommand: Command = {
  summary: "Open the playground on a folder",
  operands: "[DIR]",
  description:
    "Listens on loopback only, and serves the page and the files that the configuration uses. Reload the page to read the folder again. Edits are written only when you choose Save to disk, by the rules of fix -write.",
  flags: [...CONFIGURATION_FLAGS, "state", "base", "port", "no-open"],
  terraformCommand: "plan",
  examples: ["knownafter ui", "knownafter ui -base=origin/main -no-open infra"],
  async run(args) {
    const port = Number(args.value("port") ?? 0);
    if (!Number.isInteger(port) || port < 0 || port > 65535)
      throw new InputError("-port takes a number from 0 to 65535.");
    const open = () => Session.open(args, args.positionals[0]);
    const first = await (await open()).withState();
    // The page shows the engine's diagnostics, but only the terminal can tell what was not allowed to be read.
    progress("Reading the folder");
    first.printDiagnostics({ ...(await planForPage(first.root)), diagnostics: [] });

    const { openBrowser, servePlayground } = await import("../server.ts");
    const url = await servePlayground(port, {
      async read() {
        const session = await open();
        // Standard input can be read only once.
        if (args.value("state") === "-") session.root.options.state = first.root.options.state;
        else await session.withState();
        return servedProject(session.root);
      },
      async save(edits, before) {
        const { saveEdits } = await import("../save.ts");
        await saveEdits(await open(), edits, before);
      },
    });
    if (args.has("json")) printJson({ url });
    else print(`${bold("The playground is at")} ${cyan(url)}\n${dim("Stop it with Ctrl+C.")}`);
    if (process.stdout.isTTY && !args.has("no-open")) openBrowser(url);
    return EXIT.ok;
  },
};
