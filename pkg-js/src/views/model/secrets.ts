/** Puts made-up values in place of a scenario's secrets, before anyone else sees it. */
import type { Replaced } from "../../types.ts";
import type { Engine } from "./engine-client.ts";
import { type Base, inputOf } from "./replay.ts";
import type { Scenario } from "./scenario.ts";

/** A step is too broken for all of its secrets to be found. */
export class SecretsNotFound extends Error {}

export async function withoutSecrets(
  scenario: Scenario,
  engine: Pick<Engine, "redact">,
  { state: _, ...base }: Base = {},
): Promise<{ scenario: Scenario; replaced: Replaced[] }> {
  const result = await engine.redact(scenario.steps.map((step) => inputOf(scenario, step, base)));
  const [problem] = result.diagnostics;
  if (problem)
    throw new SecretsNotFound(
      `Step ${problem.step + 1} has an error, so its sensitive values cannot be found. Correct it first: ${problem.summary}.`,
    );
  const steps = scenario.steps.map((step, index) => ({ ...step, files: result.steps[index]?.files ?? {} }));
  const pins = result.steps[scenario.current]?.dataResults;
  // A value that -var gives is no part of a scenario.
  return { scenario: { ...scenario, steps, pins }, replaced: result.replaced.filter(({ variable }) => !variable) };
}
