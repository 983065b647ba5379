/** Which findings the flags ask for. */
import { InputError } from "../folder/tree.ts";
import { didYouMean } from "../library/suggest.ts";
import type { Finding, FindingRule } from "../types.ts";
import type { Arguments, FlagName } from "./flags.ts";
import { RULES } from "./reports/report.ts";

export const SELECTION_FLAGS: FlagName[] = ["rule", "skip-rule", "notes"];

export class Selection {
  readonly rules: FindingRule[];
  /** Otherwise notes are only counted. */
  readonly showsNotes: boolean;

  constructor(args: Arguments, showsNotes = false) {
    const [only, skipped] = [rulesIn(args, "rule"), rulesIn(args, "skip-rule")];
    this.rules = (only.length > 0 ? only : ALL_RULES).filter((rule) => !skipped.includes(rule));
    const failsOnNotes = args.all("fail-on").some((levels) => levels.split(",").includes("note"));
    this.showsNotes = showsNotes || failsOnNotes || args.has("notes");
  }

  readonly counts = ({ rule }: Finding): boolean => this.rules.includes(rule);

  readonly shows = (finding: Finding): boolean =>
    this.counts(finding) && (this.showsNotes || finding.severity !== "note");
}

const ALL_RULES = Object.keys(RULES) as FindingRule[];

function rulesIn(args: Arguments, flag: FlagName): FindingRule[] {
  const names = args.all(flag).flatMap((list) => list.split(",").map((name) => name.trim() as FindingRule));
  const wrong = names.find((name) => !ALL_RULES.includes(name));
  if (wrong === undefined) return names;
  throw new InputError(
    `-${flag} cannot be "${wrong}".${didYouMean(wrong, ALL_RULES)} The rules are ${ALL_RULES.join(", ")}.`,
  );
}
