import { releaseName } from "../../common/words.ts";
import { about } from "../../node.ts";
import { type Command, EXIT } from "../command.ts";
import { print, printJson } from "../terminal.ts";

export const versionCommand: Command = {
  summary: "Show the version, and the releases and providers that it knows",
  operands: "",
  description: "",
  flags: [],
  examples: ["knownafter version"],
  async run(args) {
    const result = await about();
    const lines = [
      `knownafter ${result.engine}`,
      `Simulates ${releaseName(result.defaultRelease)} by default, and any release from ${result.releases[0]} on.`,
      `Providers: ${result.providers.join(", ")}`,
    ];
    if (args.has("json")) printJson(result);
    else print(lines.join("\n"));
    return EXIT.ok;
  },
};
