/** The library's way from a folder to an `Input`. */
import { createApi } from "../library/api.ts";
import { engine } from "../library/node-engine.ts";
import { fields, listOf, text } from "../library/shapes.ts";
import type { Input } from "../types.ts";
import { Folder } from "./open.ts";
import { InputError } from "./tree.ts";

export interface FolderOptions {
  /** Folders outside the repository (or, outside one, the folder itself) that `file()` and module sources may read. */
  allow?: string[];
  /** Laid over what the folder says. Give variables here, since they may decide which files are read. */
  input?: Partial<Input>;
}

/**
 * Reads a root module, the modules and files that it uses, its local state and the release that it asks for.
 * Rejects if the configuration needs something outside the allowed folders.
 */
export async function loadFolder(path: string, options: FolderOptions = {}): Promise<Input> {
  text(path, "path");
  fields<FolderOptions>({ allow: listOf(text), input: (input) => input })(options, "options");
  const folder = new Folder(path, options.allow ?? []);
  folder.requireConfiguration();
  const workspace = options.input?.workspace ?? folder.workspace();
  const state = folder.localState(workspace)?.text;
  const input = {
    workspace,
    version: folder.pinnedRelease()?.version ?? "auto",
    ...(state && { state }),
    ...options.input,
  };
  Object.assign(folder.project.files, options.input?.files);

  await folder.project.readModules(input);
  await folder.project.settle((files) => createApi(engine).plan({ missingVariables: "stand-in", ...input, files }));
  const [outside] = folder.disk.refused;
  if (outside)
    throw new InputError(`${outside} is outside ${folder.boundary}. Name its folder in options.allow to read it.`);
  return { ...input, files: { ...folder.project.files } };
}
