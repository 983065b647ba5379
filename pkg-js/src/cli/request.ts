/** What the flags and the environment variables add to a root. */
import { resolve } from "pathe";
import type { Environment } from "../folder/environments.ts";
import type { PinsFile } from "../folder/pins.ts";
import type { Repository } from "../folder/repository.ts";
import type { RootRequest } from "../folder/root.ts";
import { encodeSource } from "../folder/text.ts";
import { InputError, pathFrom } from "../folder/tree.ts";
import { findEnvironment } from "../folder/workspaces.ts";
import type { Files, Input, VariableArgument } from "../types.ts";
import { readBytes, readText } from "./files.ts";
import { type Arguments, pathIn } from "./flags.ts";

export async function requestFrom(
  args: Arguments,
  repository: Repository,
  folder: string,
  defaults: Omit<RootRequest, "pins">,
): Promise<RootRequest> {
  const name = args.value("environment");
  const environment: Environment | undefined =
    defaults.environment ?? (name ? await findEnvironment(repository, folder, name) : undefined);
  const pins: PinsFile[] = [];
  for (const path of args.all("pins")) pins.push({ path: resolve(path), text: await readText(path) });
  const schemas = args.value("provider-schemas");
  const input: Partial<Input> = {
    ...defaults.input,
    ...(await variablesFrom(args, folder)),
    version: args.value("release"),
    workspace: args.value("workspace"),
    missingVariables:
      (args.value("missing-variables") as Input["missingVariables"]) ?? defaults.input?.missingVariables,
    providerSchemas: schemas && (await readText(schemas)),
    targets: args.all("target"),
    replace: args.all("replace"),
    destroy: args.has("destroy"),
    refresh: args.value("refresh") !== "false",
  };
  const { standInForPipeline, folders, dependenciesApplied } = defaults;
  return { environment, pins, input, standInForPipeline, folders, dependenciesApplied };
}

async function variablesFrom(args: Arguments, folder: string): Promise<Pick<Input, "files" | "variableArguments">> {
  const files: Files = {};
  const variableArguments: VariableArgument[] = Object.entries(process.env)
    .filter(([name]) => name.startsWith("TF_VAR_"))
    .map(([name, text = ""]) => ({ kind: "env", name: name.slice("TF_VAR_".length), text }));
  for (const flag of args.flags) {
    const { name, value = "" } = flag;
    if (name === "var") {
      const equals = value.indexOf("=");
      // The text is left out of the message, since it may be a secret.
      if (equals < 1) throw new InputError("-var needs a name, an equals sign and a value: -var='NAME=VALUE'");
      variableArguments.push({ kind: "var", name: value.slice(0, equals), text: value.slice(equals + 1) });
    } else if (name === "var-file") {
      const named = pathIn(flag, folder);
      const path = pathFrom(folder, resolve(named));
      files[path] = encodeSource(await readBytes(named), named);
      variableArguments.push({ kind: "var-file", path });
    }
  }
  return { files, variableArguments };
}
