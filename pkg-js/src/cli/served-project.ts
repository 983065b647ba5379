/** A root as the playground takes it. */
import { basename, join } from "pathe";
import type { Root } from "../folder/root.ts";
import { pathFrom } from "../folder/tree.ts";
import { plan } from "../node.ts";
import type { Input, PlanResult } from "../types.ts";

/** The environment is not one of the project's files, so its variables are left out. */
function forPage(input: Input): Input {
  return { ...input, variableArguments: input.variableArguments?.filter(({ kind }) => kind !== "env") };
}

export const planForPage = (root: Root): Promise<PlanResult> =>
  root.ask((input) => plan({ ...forPage(input), missingVariables: "stand-in" }));

/** `folder` is the root module's path, from the name of the repository on. */
export async function servedProject(root: Root) {
  const { version } = await planForPage(root);
  const { options, folder, files, repository } = root;
  return {
    name: basename(folder),
    folder: join(basename(repository.top), pathFrom(repository.top, folder), "/"),
    input: forPage({ ...options, version, files: files.used }),
  };
}
