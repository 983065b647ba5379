/** Simulates the Terragrunt units that a unit depends on, to give it their outputs. */
import { resolve } from "pathe";
import type { Repository } from "./repository.ts";
import type { Root, RootRequest } from "./root.ts";
import { InputError, pathFrom, unlessRefused } from "./tree.ts";
import { onlyOneHasModule, summaryOf } from "./unit.ts";

type Open = (repository: Repository, folder: string, request: RootRequest) => Promise<Root>;

interface Simulated {
  root: Root;
  outputs: string;
  state?: string;
  unseen: Dependencies["unseen"];
}

interface Dependencies {
  /** For `UnitOptions.outputs`. */
  outputs: Record<string, string>;
  /** The folders of the units upstream that are edited, and whose modules are not all installed. */
  unseen: string[];
}

/** With `base`, each is the result of applying the change since then to its deployment. */
export async function dependenciesOf(root: Root, open: Open, base?: Repository): Promise<Dependencies> {
  const repository = root.repository.remembering();
  await refuseCycles(repository, root.folder);
  const { version, providerSchemas, variableArguments } = root.request.input ?? {};
  // Flags are meant for the unit that was named, but every unit sees the environment.
  const fromEnvironment = variableArguments?.filter(({ kind }) => kind === "env");
  const input = { version, providerSchemas, variableArguments: fromEnvironment, missingVariables: "stand-in" as const };

  const simulate = (repository: Repository, folder: string, base?: Repository): Promise<Simulated> =>
    repository.remembered(`outputs ${Boolean(base)} ${folder}`, async () => {
      const unit = await open(repository, folder, { input, base, standInForPipeline: true, dependenciesApplied: true });
      const existed = base && (await unlessRefused(summaryOf(base, folder)));
      const before = existed ? await unlessRefused(simulate(base, folder)) : undefined;
      if (before && (await unit.readsTheSameAs(before.root))) return { ...before, unseen: unit.unseenDependencies };
      const isPartial = before && (unit.lacksModules || before.root.lacksModules);
      const unseen = [...unit.unseenDependencies, ...(isPartial ? [folder] : [])];
      // Its stand-ins would differ from the outputs of the other revision, as if the change altered them all.
      if (before && onlyOneHasModule(before.root.unit, unit.unit)) return { ...before, unseen };
      if (base) unit.options.state = before?.state;
      else if (!repository.isEarlier) await unit.useLocalState();
      const asChange = Boolean(base && (before?.state || !existed));
      const { outputs, state } = await unit.ask((input) => repository.engine.unitOutputs(input, asChange));
      return { root: unit, outputs, state, unseen };
    });

  const earlier = base?.remembering();
  const all: Dependencies = { outputs: {}, unseen: [] };
  for (const path of root.unit?.usedDependencies ?? []) {
    const { outputs, unseen } = await simulate(repository, resolve(root.folder, path), earlier);
    all.outputs[path] = outputs;
    all.unseen = [...new Set([...all.unseen, ...unseen])];
  }
  return all;
}

async function refuseCycles(repository: Repository, start: string): Promise<void> {
  const cleared = new Set<string>();
  async function visit(folder: string, way: string[]): Promise<void> {
    if (way.includes(folder)) {
      const names = [...way.slice(way.indexOf(folder)), folder].map((each) => pathFrom(repository.top, each));
      throw new InputError(`These Terragrunt units depend on each other: ${names.join(" -> ")}.`);
    }
    if (cleared.has(folder)) return;
    const summary = await unlessRefused(summaryOf(repository, folder));
    for (const next of summary?.dependencies ?? []) await visit(next, [...way, folder]);
    cleared.add(folder);
  }
  await visit(start, []);
}
