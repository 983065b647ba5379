/** The library's way from a folder to an `Input`. */
import { Root } from "../folder/root.ts";
import { InputError } from "../folder/tree.ts";
import { createApi } from "../library/api.ts";
import { engine } from "../library/node-engine.ts";
import { fields, listOf, text } from "../library/shapes.ts";
import type { Input } from "../types.ts";
import { Checkout } from "./checkout.ts";

export interface FolderOptions {
  /** Folders outside the repository (or, outside one, the folder itself) that `file()` and module sources may read. */
  allow?: string[];
  /** The environment variables that Terragrunt's `get_env` may read. The result then holds their values. */
  allowEnv?: string[];
  /** Laid over what the folder says. Give variables here, since they may decide which files are read. */
  input?: Partial<Input>;
}

/**
 * Reads a root module, the modules and files that it uses, its local state and the release that it asks for.
 * Rejects if the configuration needs something outside the allowed folders.
 */
export async function loadFolder(path: string, options: FolderOptions = {}): Promise<Input> {
  text(path, "path");
  fields<FolderOptions>({ allow: listOf(text), allowEnv: listOf(text), input: (input) => input })(options, "options");
  const checkout = new Checkout(path, options.allow ?? []).allowEnv(options.allowEnv);
  const root = await Root.open(checkout.repository, checkout.folder, { input: options.input });
  checkout.requireConfiguration(root);
  const input = await root.wholeInput(createApi(engine).plan);
  const [outside] = checkout.disk.refused;
  if (outside) {
    const { top } = checkout.repository;
    throw new InputError(`${outside} is outside ${top}. Name its folder in options.allow to read it.`);
  }
  return input;
}
