/** Findings, and the errors that only a plan finds. */
import { DiagnosticSeverity, type Location as Place } from "vscode-languageserver";
import { withoutKeys } from "../../common/groups.ts";
import { whyNotEditable } from "../../folder/edited.ts";
import type { Finding, Link, Location } from "../../types.ts";
import { FIRST_LINE, type PlacedDiagnostic } from "../shared.ts";
import type { LiveRoot } from "./live-root.ts";
import { follower, placeOf } from "./places.ts";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  note: DiagnosticSeverity.Information,
};

export async function planDiagnostics(live: LiveRoot): Promise<{ diagnostics: PlacedDiagnostic[]; isBroken: boolean }> {
  const { planDiagnostics, diagnostics: all, hints, broken } = await live.hints();
  // With nothing to show at all, the user is owed the reason, whoever else may report it.
  const isSilent = broken && hints.length === 0 && !live.lastWhole.hints;
  const reported = isSilent
    ? all.filter(({ summary }) => /^Unsupported \w+ (Core )?version$/.test(summary))
    : planDiagnostics;
  const diagnostics: PlacedDiagnostic[] = [];
  for (const { severity, summary, detail, values, location, address, causes = [], advice } of [
    ...live.checkout.refusals(),
    ...reported,
  ]) {
    diagnostics.push({
      ...(await nearestPlace(live, [location], address)),
      severity: SEVERITIES[severity],
      source: "knownafter",
      message: [`${summary}. ${detail}`, address && `In ${address}.`, ...values, advice].filter(Boolean).join("\n"),
      relatedInformation: related(live, isUsers(live, location) ? causes : [{ message: summary, location }, ...causes]),
    });
  }
  return { diagnostics, isBroken: broken };
}

/** Broken text cannot be checked, so it keeps the findings that it had. */
export async function findings(live: LiveRoot, isBroken: boolean): Promise<PlacedDiagnostic[]> {
  if (!isBroken) live.lastWhole.check = await live.check(false);
  const { findings = [], texts = {} } = live.lastWhole.check ?? {};
  const follow = follower(texts, live.root.files.all);
  const diagnostics: PlacedDiagnostic[] = [];
  for (const finding of findings) {
    const location = follow(finding.location);
    const chain = finding.chain.map((link) => ({ ...link, location: follow(link.location) }));
    if (location || !finding.location) diagnostics.push(await diagnosticOf(live, { ...finding, location, chain }));
  }
  return diagnostics;
}

export async function diagnosticOf(live: LiveRoot, finding: Finding): Promise<PlacedDiagnostic> {
  const { rule, severity, message, trigger, advice, location, chain, affected } = finding;
  return {
    ...(await nearestPlace(live, [location, ...chain.map((link) => link.location)], affected[0])),
    severity: SEVERITIES[severity],
    source: "knownafter",
    code: rule,
    message: `${message}\nIt happens ${trigger}.\n${advice}`,
    relatedInformation: related(live, chain),
  };
}

function related(live: LiveRoot, chain: Pick<Link, "message" | "location">[]) {
  return chain.flatMap(({ message, location }) => {
    const place = placeOf(live, location);
    return place ? [{ location: place, message }] : [];
  });
}

function isUsers(live: LiveRoot, location: Location | undefined): boolean {
  const path = location && live.pathOf(location.file);
  return !!path && !whyNotEditable(live.root, path);
}

/** What is wrong in a downloaded module is shown where the user can act: on a later link, or on the module's call. */
async function nearestPlace(
  live: LiveRoot,
  locations: (Location | undefined)[],
  address = "",
): Promise<Pick<Place, "range"> & { uri?: string }> {
  const call = /^module\.[^.[]+/.exec(withoutKeys(address))?.[0];
  const location =
    locations.find((it) => isUsers(live, it)) ??
    (call
      ? (await live.hints()).hints.find((it) => it.name === call && !it.location.file.includes("/"))?.location
      : undefined);
  return placeOf(live, location) ?? { range: FIRST_LINE };
}
