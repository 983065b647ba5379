/** The roots that a command line names, and the environments of each. */
import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { groupBy } from "../common/groups.ts";
import type { Checkout } from "../disk/checkout.ts";
import { sizeOf } from "../disk/parallel.ts";
import { discover, type FoundRoot, namedRoot, rootsBelow } from "../folder/discovery.ts";
import type { Environment } from "../folder/environments.ts";
import { InputError, isInside } from "../folder/tree.ts";
import { withWorkspaces } from "../folder/workspaces.ts";
import type { Diagnostic } from "../types.ts";
import type { Arguments } from "./flags.ts";
import { openCheckout } from "./session.ts";
import { progress } from "./terminal.ts";

export type Target = FoundRoot & { checkout: Checkout; size: number };

export function findTargets(args: Arguments): Promise<{ targets: Target[]; warnings: Diagnostic[] }> {
  return (args.has("recursive") ? searched : asNamed)(args, namedFolders(args));
}

function namedFolders(args: Arguments): string[] {
  return (args.positionals.length > 0 ? args.positionals : ["."]).map((path) => {
    if (!existsSync(path)) throw new InputError(`${path} does not exist.`);
    return statSync(path).isDirectory() ? path : dirname(path);
  });
}

const once = (targets: Target[]) => groupBy(targets, ({ folder }) => folder).map(([first]) => first);

async function asNamed(args: Arguments, named: string[]) {
  const targets: Target[] = [];
  for (const path of named) {
    const checkout = openCheckout(args, path).snapshot();
    const root = await namedRoot(checkout.repository, checkout.folder);
    if (root) targets.push({ ...root, checkout, size: await sizeOf(checkout.repository, root) });
  }
  return { targets: once(targets), warnings: [] };
}

async function searched(args: Arguments, named: string[]) {
  const targets: Target[] = [];
  const warnings: Diagnostic[] = [];
  for (const path of named) {
    const checkout = openCheckout(args, path).snapshot();
    progress(`Searching ${path}`);
    const discovery = await discover(checkout.repository, checkout.folder);
    for (const root of rootsBelow(discovery, checkout.folder))
      targets.push({ ...root, checkout, size: await sizeOf(checkout.repository, root) });
    for (const [folder, detail] of discovery.unreadable) {
      if (isInside(checkout.folder, folder))
        warnings.push({ severity: "warning", summary: "Folder not searched", detail, values: [] });
    }
  }
  if (targets.length === 0)
    throw new InputError(
      warnings[0]?.detail ?? `No configuration files: there is no .tf file below ${named.join(" or ")}.`,
    );
  return { targets: once(targets), warnings };
}

/** Flags that say how a root is deployed take the place of its environments. */
export async function environmentsOf(args: Arguments, target: Target): Promise<(Environment | undefined)[]> {
  const environments = args.has("recursive")
    ? await withWorkspaces(target.checkout.repository, target)
    : target.environments;
  const wanted = environments.find(({ name }) => name === args.value("environment"));
  if (args.value("environment")) return [wanted ?? (args.has("recursive") ? {} : undefined)];
  return args.value("var-file") || args.value("workspace") ? [{}] : environments;
}
