// Random expressions, mostly well typed, over the unknown and sensitive locals of the conformance prelude.
import { Dice } from "../dice.ts";
import { COLLECTIONS, GENERIC_FORMS, KINDS, PROBES, VALUES } from "./grammar.ts";

const choices = (table: string): string[] =>
  table
    .split(/\n| ¦ /)
    .map((choice) => choice.trim())
    .filter(Boolean);

/** Kinds are built about as often as they have forms to exercise. */
const ROOTS = [
  ...VALUES,
  "string",
  "string",
  "string",
  "number",
  "bool",
  "bool",
  "strings",
  "strings",
  "mixed",
  "mixed",
  "unified",
  "unified",
  "unified",
];

class Generator {
  constructor(
    private readonly dice: Dice,
    private readonly mistakePercent: number,
  ) {}

  fill(form: string, same: string, depth: number): string {
    return form.replace(/@([a-z]+)/g, (_, hole: string) => this.expression(this.kindFor(hole, same), depth));
  }

  private kindFor(hole: string, same: string): string {
    if (hole === "type") return hole;
    if (hole === "any" || this.dice.percent(this.mistakePercent)) return this.dice.pick(VALUES);
    if (hole === "collection") return this.dice.pick(COLLECTIONS);
    return hole === "same" ? same : hole;
  }

  private expression(name: string, depth: number): string {
    const kind = KINDS[name];
    if (!kind) throw new Error(`the grammar has no kind "${name}"`);
    const { dice } = this;
    if (kind.forms && dice.percent([0, 45, 75, 100][depth] ?? 100)) {
      return this.fill(dice.pick(choices(dice.percent(20) ? GENERIC_FORMS : kind.forms)), name, depth - 1);
    }
    const leaf = dice.pick(choices(kind.unknown && dice.percent(22) ? kind.unknown : kind.known));
    if (name !== "type" && dice.percent(leaf.includes("u_") ? 20 : 4)) return `sensitive(${leaf})`;
    // A number cannot be followed by a dot, nor `-1` by an index that is meant for the whole of it.
    return /^-?\d/.test(leaf) && name === "number" ? `(${leaf})` : leaf;
  }

  root(): string {
    const [probe, kind] = [this.dice.pick(choices(PROBES)), this.dice.pick(ROOTS)];
    const shallow = this.dice.percent(60);
    // Most are one form over simple operands, because a deep expression usually ends in its first error.
    return probe.replace(/@([a-z]+)/, (_, hole: string) => {
      const name = hole === "same" ? kind : this.dice.pick(COLLECTIONS);
      const forms = this.dice.percent(20) ? GENERIC_FORMS : (KINDS[name]?.forms ?? "");
      return this.fill(this.dice.pick(choices(forms)), name, shallow ? this.dice.below(2) : 2);
    });
  }
}

export function generateExpression(seed: string, { wellTyped = false } = {}): string {
  const dice = new Dice(seed);
  return new Generator(dice, wellTyped || dice.percent(65) ? 0 : 20).root();
}
