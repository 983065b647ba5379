/** What a command is, and how it ends. */
import { failed } from "../common/report.ts";
import type { Finding, Outcome } from "../types.ts";
import type { Arguments, FlagName } from "./flags.ts";

export const EXIT = { ok: 0, error: 1, found: 2 } as const;

export interface Command {
  summary: string;
  /** Its operands, such as `ADDRESS [DIR]`. Brackets mark the optional ones, and `...` any number. */
  operands: string;
  description: string;
  flags: FlagName[];
  /** The command of Terraform whose `TF_CLI_ARGS_name` it follows. */
  terraformCommand?: "plan" | "apply";
  examples: string[];
  /** It calls the engine again and again, so the engine is worth optimising. */
  runsLong?: boolean;
  /** Gives the exit code. */
  run(args: Arguments): Promise<number>;
}

export const exitCode = (outcome: Outcome): number => (failed(outcome) ? EXIT.error : EXIT.ok);

export const LEVELS = ["note", "warning", "error", "never"];

/** Whether a finding is at least as grave as `-fail-on` says. */
export const reachesLevel = (findings: Finding[], level = "warning"): boolean =>
  findings.some(({ severity }) => LEVELS.indexOf(severity) >= LEVELS.indexOf(level));
