/** Takes the values given to sensitive variables out of a scenario, before anyone else sees it. */

import { isBroken } from "../../common/report.ts";
import type { Files, Location, Position } from "../../types.ts";
import type { Engine } from "./engine-client.ts";
import { type Scenario, textOf } from "./scenario.ts";

const DECLARES_SENSITIVE = /\bsensitive"?\s*[=:]/;

export async function withoutSecrets(
  scenario: Scenario,
  engine: Pick<Engine, "plan">,
): Promise<{ scenario: Scenario; blanked: number }> {
  const literals = new Set<string>();
  const steps = [];
  for (const [index, step] of scenario.steps.entries()) {
    if (!Object.values(step.files).some((text) => DECLARES_SENSITIVE.test(text))) {
      steps.push(step);
      continue;
    }
    const report = await engine.plan({ files: step.files, version: scenario.release, missingVariables: "stand-in" });
    if (isBroken(report))
      throw new Error(`Step ${index + 1} has an error, so its sensitive values cannot be found. Correct it first.`);
    steps.push({ ...step, files: blankAt(step.files, report.secrets, literals) });
  }
  // A variable may have been marked sensitive only in a later step than the one that gave it its value.
  const quoted = [...literals].filter((literal) => literal.startsWith('"'));
  const blankAgain = (text: string) => quoted.reduce((rest, secret) => blankAssigned(rest, secret), text);
  const swept = steps.map((step) => ({
    ...step,
    files: Object.fromEntries(Object.entries(step.files).map(([path, text]) => [path, blankAgain(text)])),
  }));
  return { scenario: { ...scenario, steps: swept }, blanked: literals.size };
}

function blankAssigned(text: string, secret: string): string {
  return text.split(secret).reduce((head, tail) => head + (/[=:]\s*$/.test(head.slice(-80)) ? '""' : secret) + tail);
}

function blankAt(files: Files, secrets: Location[], literals: Set<string>): Files {
  let blanked = files;
  for (const file of new Set(secrets.map((secret) => secret.file))) {
    const text = textOf(files, file) ?? "";
    const offset = offsetsIn(text);
    const spans = secrets
      .filter((secret) => secret.file === file)
      .map(({ start, end }) => ({ from: offset(start), to: offset(end) }))
      .sort((a, b) => a.from - b.from || b.to - a.to);
    let result = "";
    let done = 0;
    for (const { from, to } of spans) {
      if (to <= done) continue;
      const literal = text.slice(from, to);
      const blank = blankFor(literal);
      if (literal !== blank) literals.add(literal);
      result += text.slice(done, from) + blank;
      done = to;
    }
    blanked = { ...blanked, [file]: result + text.slice(done) };
  }
  return blanked;
}

/** Of the same kind, so that the configuration usually still plans. */
function blankFor(literal: string): string {
  if (/^-?\d/.test(literal)) return "0";
  if (/^(true|false)$/.test(literal)) return "false";
  if (literal === "null") return literal;
  if (literal.startsWith("[")) return "[]";
  const lineEnd = literal.endsWith("\n") ? "\n" : "";
  return literal.startsWith("{") ? "{}" : `""${lineEnd}`;
}

/** Columns do not count a byte order mark. */
function offsetsIn(text: string): (position: Position) => number {
  const starts = [Number(text.startsWith("\uFEFF")), ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return ({ line, column }) => (starts[line - 1] ?? text.length) + column - 1;
}
