/** The edits that a simulated plan cannot show, so that a review is not silent about them. */
import { join } from "pathe";
import { groupBy, INSTANCE_KEY, withoutKeys } from "../common/groups.ts";
import { some } from "../common/words.ts";
import { VARIABLES_FILE } from "../folder/discovery.ts";
import type { Root } from "../folder/root.ts";
import { CONFIGURATION, LOCK_FILE } from "../folder/root-files.ts";
import type { Unit } from "../folder/unit.ts";
import { isWorkspaceGuessed } from "../folder/workspaces.ts";
import type { EditedBlock, Files, Location, Unseen } from "../types.ts";
import type { Simulated } from "./simulate.ts";
import { givenVariables, mayUse, variablesFilesOf } from "./variables.ts";

type Compared = NonNullable<Simulated["compared"]>;

/** The edited blocks of a root, its variables files and its local modules. */
export async function editsOf({ earlier, root }: Compared): Promise<EditedBlock[]> {
  const [before, after] = [byModule(earlier), byModule(root)];
  const edits: EditedBlock[] = [];
  for (const [folder, files] of after) {
    const old = before.get(folder);
    if (old && JSON.stringify(old) !== JSON.stringify(files))
      edits.push(...(await root.repository.engine.edits(old, files)).blocks);
  }
  return [...edits, ...(await generatedEdits(earlier, root))];
}

/** The edited settings in the files that Terragrunt generates, each at the place that generates it. */
async function generatedEdits(earlier: Root, root: Root): Promise<EditedBlock[]> {
  if (!earlier.unit || !root.unit) return [];
  const filesOf = ({ generated, files }: Unit) =>
    Object.fromEntries(generated.map(([path]) => [path, files[path] ?? ""]));
  const placeOf = ({ unit }: Root, at?: Location) => unit?.generated.find(([path]) => path === at?.file)?.[1];
  const { blocks } = await root.repository.engine.edits(filesOf(earlier.unit), filesOf(root.unit));
  return blocks
    .filter(({ kind }) => ["backend", "cloud", "provider", "required_provider"].includes(kind))
    .map((edit) => ({ ...edit, before: placeOf(earlier, edit.before), after: placeOf(root, edit.after) }));
}

function byModule({ files }: Root): Map<string, Files> {
  const isValues = (path: string) => VARIABLES_FILE.test(path) || path === LOCK_FILE;
  const sources = Object.entries(files.used).filter(
    ([path]) => isValues(path) || CONFIGURATION.test(path.split("/").at(-1) ?? ""),
  );
  const folderOf = (path: string) => (isValues(path) ? "." : join(path, ".."));
  return new Map(
    groupBy(sources, ([path]) => folderOf(path)).map((group) => [folderOf(group[0][0]), Object.fromEntries(group)]),
  );
}

const OTHER_STATE =
  "The backend's settings change. Unless the state is moved along, the real plan starts from another one.";
const OTHER_OBJECTS = "Another account, region or endpoint would show other objects than the ones simulated.";

/** What Terragrunt gives Terraform outside of any file. */
function unitSettings(earlier: Root, root: Root): Unseen[] {
  if (!earlier.unit || !root.unit) return [];
  const byName = ({ settings }: Unit) => new Map(settings.map(([name, text, location]) => [name, { text, location }]));
  const [before, after] = [byName(earlier.unit), byName(root.unit)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => before.get(name)?.text !== after.get(name)?.text)
    .map((name) => ({
      ...(name === "remote_state"
        ? { address: "terraform", message: OTHER_STATE }
        : { address: name, message: `Terraform is run with another value for it. ${OTHER_OBJECTS}` }),
      ...(after.has(name) && { location: after.get(name)?.location }),
    }));
}

export function encryptedEdits({ earlier, root }: Compared): Unseen[] {
  const [before, after] = [earlier.files.encrypted, root.files.encrypted];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .map((path) => ({ address: "", message: `${path} is encrypted and changes, so what that does is not known.` }));
}

/** Settings that are not simulated at all. */
export function unsimulated(edits: EditedBlock[], { earlier, root, plan }: Compared): Unseen[] {
  const unseen = edits.flatMap(({ kind, name, before, after }): Unseen[] => {
    const at = (address: string, message: string) => [{ address, message, ...(after && { location: after }) }];
    const isInRoot = root.unit || !(after ?? before)?.file.includes("/");
    if ((kind === "backend" || kind === "cloud") && isInRoot) return at("terraform", OTHER_STATE);
    if (!before || !after) return [];
    if (kind === "provider") return at(`provider.${name}`, `Its settings change. ${OTHER_OBJECTS}`);
    const provider = `provider.${name.split("/").at(-1)}`;
    const [from, to] = [lockedVersion(earlier, before), lockedVersion(root, after)];
    const upgrade = "What the provider itself then plans differently is not simulated in full.";
    if (kind === "lock") return at(provider, `Its locked version goes from ${from} to ${to}. ${upgrade}`);
    return kind === "required_provider" ? at(provider, `Its source or the versions allowed change. ${upgrade}`) : [];
  });
  const fresh = [...unseen, ...unitSettings(earlier, root)].filter(
    ({ address }) => !plan.unseen.some((told) => told.address === address),
  );
  // The lock file says more than the constraint that was edited with it.
  return groupBy(fresh, ({ address, message }) => address + message.split(". ").at(-1)).map(([first]) => first);
}

const lockedVersion = ({ files }: Root, { start }: Location) =>
  files.used[LOCK_FILE]
    ?.split("\n")
    .slice(start.line)
    .join("\n")
    .match(/version\s*=\s*"(.*?)"/)?.[1];

/**
 * Edits that changed nothing in any environment, where that may be only because of a value that a pipeline gives: a
 * block that had no instance, or a value when no plan shows anything at all.
 */
export async function withoutEffect(edits: EditedBlock[], own: Compared, all: Simulated[]): Promise<Unseen[]> {
  const { madeUp, defaults } = await guessesOf(own);
  const shown = all.flatMap(({ changes, unseen }) => [...changes.filter(({ symbol }) => symbol !== "<="), ...unseen]);
  const existing = all.flatMap(({ compared }) => compared?.deployed.objects ?? []);
  const addresses = [...shown, ...existing].map(({ address }) => address);
  const isIdle = shown.length === 0 && all.every(({ outputs }) => outputs.length === 0);
  const reads = own.plan.dataSources.length > 0 ? ["what the data sources give"] : [];
  return edits.flatMap((edit) => {
    const { before, after } = edit;
    const isManaged = edit.kind === "resource" || edit.kind === "module";
    const isAbsent = (isManaged || edit.kind === "data") && !addresses.some((address) => isOf(edit, address));
    const isHidden = isManaged ? isAbsent : before && after && (isAbsent || isIdle);
    // What a data source gives follows its arguments, so only a missing instance can hide an edit to one.
    const guesses = [...madeUp, ...(isAbsent ? defaults : edit.kind === "data" ? [] : reads)];
    const address = addressOf(edit);
    if (!address || !isHidden || guesses.length === 0) return [];
    if (address.startsWith("var.") && !mayUse(own.root, edit.name)) return [];
    const what = isAbsent ? "has no instance" : "changes nothing";
    const how = before ? (after ? "edited" : "removed") : "new";
    const message = `It is ${how}, and ${what} in the simulation, which had to assume ${some(guesses, 3)}.`;
    return [{ address, message, ...(after && { location: after }) }];
  });
}

const PREFIXES: Record<string, string> = {
  resource: "",
  data: "data.",
  module: "module.",
  local: "local.",
  variable: "var.",
  value: "var.",
};

const addressOf = ({ kind, name }: EditedBlock) => (kind in PREFIXES ? PREFIXES[kind] + name : undefined);

/** Whether an instance comes from a resource or a module call of this name, in any module. */
export const isOf = (block: EditedBlock, instance: string): boolean =>
  // A resource is not the data source of the same name.
  (block.kind !== "resource" || !isData(instance)) &&
  `.${instance.replace(INSTANCE_KEY, "")}.`.includes(`.${addressOf(block)}.`);

export const isData = (instance: string): boolean => /^(module\.[^.]+\.)*data\./.test(withoutKeys(instance));

const MADE_UP_KEY = /\["stand-in(-[\da-f]{8})?"\]/;

/** Where one made-up key only gives way to another, nothing is known of the real instances. */
export function withoutMadeUpKeys(simulated: Simulated): Simulated {
  const { changes, explanations, unseen } = simulated;
  const madeUp = changes.filter(({ address }) => MADE_UP_KEY.test(address));
  const swaps = groupBy(madeUp, ({ address }) => withoutKeys(address)).filter((block) =>
    ["+", "-"].every((wanted) => block.some(({ symbol }) => symbol === wanted)),
  );
  const swapped = new Set(swaps.flat().map(({ address }) => address));
  const message = "Its for_each changes, and rests on a stand-in, so which instances come or go is not known.";
  return {
    ...simulated,
    changes: changes.filter(({ address }) => !swapped.has(address)),
    explanations: explanations.filter(({ address }) => !swapped.has(address)),
    unseen: [
      ...unseen,
      ...swaps.map(([{ address, location }]) => ({ address: withoutKeys(address), message, location })),
    ],
  };
}

/** What was made up, and the variables that kept their defaults for want of any variables file. */
async function guessesOf({ root, plan }: Compared): Promise<{ madeUp: string[]; defaults: string[] }> {
  const { outline } = root;
  const given = await givenVariables(root);
  const unset = (names: string[]) => names.filter((name) => !given.includes(name)).map((name) => `var.${name}`);
  const counts = plan.assumptions.filter(({ decision }) => decision === "instances").flatMap((it) => it.standIns);
  const madeUp = new Set([
    ...(isWorkspaceGuessed(root) ? ["the workspace"] : []),
    ...counts.map(({ address }) => withoutKeys(address)),
    ...[...root.files.encrypted.keys()].map((path) => `what ${path} holds`),
    ...unset(outline.requiredVariables),
  ]);
  const hasDefaults =
    variablesFilesOf(root).length === 0 && !root.unit && unset(outline.variables).some((name) => !madeUp.has(name));
  return { madeUp: [...madeUp], defaults: hasDefaults ? ["that the variables keep their defaults"] : [] };
}
