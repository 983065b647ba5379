import type * as server from "../../lsp/main.ts";
import { type Command, EXIT } from "../command.ts";

export const lspCommand: Command = {
  summary: "Run the language server, which shows the plan in an editor",
  operands: "",
  description:
    "An editor starts it, and speaks to it on standard input and output. It plans the unsaved text against the last commit, and never writes or downloads.",
  flags: ["stdio", "release", "pins", "provider-schemas", "allow", "allow-env", "clientProcessId"],
  examples: ["knownafter lsp --stdio"],
  runsLong: true,
  async run(args) {
    // A bundle of its own, so that the other commands load none of it.
    const { serve }: typeof server = await import(new URL("lsp.js", import.meta.url).href);
    serve(args.flags.map(({ name, value = "true" }) => `-${name}=${value}`));
    return EXIT.ok;
  },
};
