/** Where the user's cache of remote modules is. The code that reads it is loaded only when a module is looked for. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "pathe";
import type { ModuleStore } from "../folder/remote-modules.ts";
import { unlessRefused } from "../folder/tree.ts";

export function cacheFolder(): string {
  const { XDG_CACHE_HOME = "" } = process.env;
  return join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), ".cache"), "knownafter/modules");
}

/** Nothing until a module has been downloaded, so that there is no cost before. */
export const moduleCache = (): ModuleStore | undefined =>
  existsSync(cacheFolder())
    ? { find: async (request) => unlessRefused((await import("./cache.ts")).cachedModule(request)) }
    : undefined;
