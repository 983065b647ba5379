// Seeded random choices, so that one seed always gives one configuration.
import { createHash } from "node:crypto";

export class Dice {
  private draws = 0;

  constructor(private readonly seed: string) {}

  /** From 0 up to but not including `limit`. */
  below(limit: number): number {
    return (
      createHash("sha256")
        .update(`${this.seed} ${this.draws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  percent(chance: number): boolean {
    return this.below(100) < chance;
  }

  pick<T>(choices: readonly T[]): T {
    const choice = choices[this.below(choices.length)];
    if (choice === undefined) throw new Error("nothing to pick from");
    return choice;
  }
}
