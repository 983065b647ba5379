/** Which variables of a root the repository gives a value, and which the root uses. */
import { VARIABLES_FILE } from "../folder/discovery.ts";
import type { Root } from "../folder/root.ts";
import type { Diagnostic } from "../types.ts";

export const variablesFilesOf = ({ files }: Root) =>
  Object.entries(files.used).filter(([path]) => VARIABLES_FILE.test(path));

export async function givenVariables(root: Root): Promise<string[]> {
  const { assigned = [] } = await root.repository.outline(Object.fromEntries(variablesFilesOf(root)));
  return [
    ...assigned,
    ...Object.keys(root.unit?.inputs ?? {}),
    ...(root.options.variableArguments ?? []).flatMap((it) => ("name" in it ? it.name : [])),
  ];
}

/** Roots that share their declarations and variables files each use only a few of the variables. */
export function mayUse({ files, unit }: Root, variable: string): boolean {
  const references = [...Object.values(files.used), ...Object.values(unit?.files ?? {})].flatMap((text) => [
    ...text.matchAll(/\bvar\s*(?:\.\s*([\p{ID_Continue}-]+)|\[)/gu),
  ]);
  return references.some(([, name = variable]) => name === variable);
}

/** A required variable with no value is taken for a pipeline's, which would hide a value that is dropped or misspelt. */
export async function lostValues(earlier: Root, root: Root): Promise<Diagnostic[]> {
  const [before, after] = [await givenVariables(earlier), await givenVariables(root)];
  return root.outline.requiredVariables
    .filter((name) => earlier.outline.variables.includes(name) && before.includes(name) && !after.includes(name))
    .map((name) => ({
      severity: "warning",
      summary: "Variable loses its value",
      detail: `The change takes away the value of var.${name}, which is required. Unless something else gives one, the real plan fails. This one uses a stand-in.`,
      values: [],
    }));
}
