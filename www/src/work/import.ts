/** Opens a folder, a state or a real plan. */
import { CONFIGURATION, decode, type Tree } from "#folder";
import { counted, errorsOf, messageOf } from "#views";
import { notify } from "../notices.tsx";
import type { Picked } from "./dropped.ts";
import type { OpenWork } from "./open-work.ts";
import { OpenedFolder } from "./opened-folder.ts";
import { treeOf } from "./picked-tree.ts";
import { looksLikePlan, looksLikeState, STATE_NAME } from "./records.ts";

const STAYS_HERE = "It stays in this tab, and is never saved or put in a link.";

export async function importInto(work: OpenWork, picking: Picked | Promise<Picked>): Promise<void> {
  try {
    const opened = await open(work, treeOf(await picking));
    if (opened) notify(opened);
  } catch (error) {
    notify(`Nothing was opened. ${messageOf(error)}`, { lasting: true });
  }
}

/** Gives what to tell the user. */
async function open(work: OpenWork, tree: Tree): Promise<string | undefined> {
  const { session } = work;
  const entries = await tree.list("/");
  const loose = entries.filter(({ kind }) => kind === "file").map(({ name }) => name);
  const { state, plan } = await findRecords(tree, loose, entries.length === 1);
  const [refusal] = plan === undefined ? [] : errorsOf(await session.engine.explain({ plan }));
  if (refusal) throw new Error(`${refusal.summary}. ${refusal.detail}`);

  const [only, ...others] = entries.filter(
    ({ kind, name }) => kind === "folder" || CONFIGURATION.test(name) || name.endsWith(".hcl"),
  );
  const top = only?.kind === "folder" && others.length === 0 ? `/${only.name}` : "/";
  // A plan that is on view has been waiting for its sources.
  const opening = await OpenedFolder.read(work, tree, top, { state, plan: plan ?? session.imported.value.plan });
  if (!opening) return openRecord(work, state, plan);
  if (!work.open(opening)) return undefined;
  const record = plan
    ? ` and a plan. ${STAYS_HERE}`
    : opening.imported?.base?.state
      ? ` and a state. ${STAYS_HERE}`
      : ".";
  return `Opened ${counted(Object.keys(session.step.value.files).length, "file")}${record}`;
}

function openRecord(work: OpenWork, state: string | undefined, plan: string | undefined): string {
  if (state === undefined && plan === undefined)
    throw new Error(
      "There is no `.tf` file, state or JSON plan there. `terraform show -json PLANFILE` makes such a plan.",
    );
  const { session } = work;
  const kind = plan === undefined ? "state" : "plan";
  const { base } = session.imported.value;
  const imported = { plan, base: { ...base, state: state ?? base?.state } };
  const scenario = session.scenario.value;
  if (work.opening.value.example !== undefined && !work.edited.value) {
    // An example's files have nothing to do with someone's real infrastructure.
    work.open({ scenario: { steps: [{ files: { "main.tf": "" } }], current: 0 }, imported });
  } else if (kind === "plan" || scenario.steps.length === 1) {
    session.replace(`Open a ${kind}`, scenario, imported);
  } else {
    session.replace(
      "Open a state",
      { ...scenario, steps: [{ files: session.step.value.files }], current: 0 },
      imported,
    );
    return `Opened the state, in place of the other steps. Undo brings them back. ${STAYS_HERE}`;
  }
  return `Opened the ${kind}. ${STAYS_HERE}`;
}

/** Among the files that were opened by themselves. One that came `alone` is meant as a record, whatever its name. */
async function findRecords(tree: Tree, names: string[], alone: boolean): Promise<{ state?: string; plan?: string }> {
  const found: { state?: string; plan?: string } = {};
  for (const name of names) {
    if (CONFIGURATION.test(name) || !(alone || /\.(tfstate|json)$/.test(name))) continue;
    const bytes = (await tree.read(`/${name}`)) ?? new Uint8Array();
    if (bytes[0] === 0x50 && bytes[1] === 0x4b)
      throw new Error(`\`${name}\` is a binary plan. Open the output of \`terraform show -json ${name}\` instead.`);
    const text = decode(bytes, name);
    if (looksLikePlan(text)) found.plan ??= text;
    else if (looksLikeState(text) || STATE_NAME.test(name)) found.state ??= text;
    // The engine can say what else it is, and which command gives the right thing.
    else if (alone && /^\s*\{/.test(text)) found.plan = text;
  }
  return found;
}
