/** A change whose effect on a Terragrunt unit is unseen may alter its outputs, and so the units that use them. */
import type { FoundRoot } from "../folder/discovery.ts";
import { pathFrom } from "../folder/tree.ts";
import type { Reviewed } from "./review.ts";
import { nothing } from "./simulate.ts";

/** The plans, in which each of `roots` that lies downstream of such a unit says so. */
export function withDownstream(plans: Reviewed[], roots: FoundRoot[], top: string): Reviewed[] {
  const all = [...plans];
  const byPath = (path: string) => all.filter((it) => it.path === path);
  for (const source of new Set(plans.filter((it) => it.hidesOutputs).map(({ path }) => path))) {
    const message = `It depends on the outputs of ${pathFrom(top, source)}, and what the change does to those is not known.`;
    for (const path of usersOf(source, roots)) {
      if (byPath(path).length === 0)
        all.push({ plan: { folder: pathFrom(top, path), ...nothing() }, path, removed: [] });
      for (const { plan } of byPath(path)) {
        if (!plan.unseen.some(({ address }) => address === DEPENDENCY))
          plan.unseen.push({ address: DEPENDENCY, message });
      }
    }
  }
  return all;
}

const DEPENDENCY = "dependency";

/** Directly or through others. */
function usersOf(source: string, roots: FoundRoot[]): string[] {
  const reached = new Set([source]);
  for (const used of reached)
    for (const { folder, unit } of roots) if (unit?.usedDependencies.includes(used)) reached.add(folder);
  return [...reached].slice(1);
}
