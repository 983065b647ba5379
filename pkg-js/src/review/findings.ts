/** The findings that a change brings. */
import { withoutKeys } from "../common/groups.ts";
import type { Root } from "../folder/root.ts";
import type { Api, Finding } from "../types.ts";

export const SEVERITIES: Finding["severity"][] = ["error", "warning", "note"];

const harms = ({ rule, affected }: Finding) => affected.map((address) => `${rule} ${withoutKeys(address)}`);

/** Lines move, so a finding is new if it harms a block that `earlier` does not harm in that way, or harms less. */
export async function newSince(api: Api, earlier: Root, state?: string): Promise<(finding: Finding) => boolean> {
  const { findings } = await earlier.ask((input) => api.check({ ...input, state }, { fixes: false }));
  const rank = ({ severity }: Finding) => SEVERITIES.indexOf(severity);
  // The gravest come first, and must win.
  const known = new Map(findings.toReversed().flatMap((it) => harms(it).map((harm) => [harm, rank(it)] as const)));
  return (finding) => harms(finding).some((harm) => rank(finding) < (known.get(harm) ?? SEVERITIES.length));
}

/** `root` has the simulated state of `earlier`, if there is one. Fixes are proven only if something is new. */
export async function newFindings(api: Api, root: Root, earlier: Root | undefined): Promise<Finding[]> {
  const findingsOf = async (fixes: boolean) => (await root.ask((input) => api.check(input, { fixes }))).findings;
  const findings = await findingsOf(!earlier);
  if (!earlier || findings.length === 0) return findings;
  const isNew = await newSince(api, earlier, root.options.state);
  const hasEdits = findings.some((finding) => finding.untriedFixes && isNew(finding));
  return (hasEdits ? await findingsOf(true) : findings).filter(isNew);
}
