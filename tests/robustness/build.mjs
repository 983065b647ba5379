// Writes large configurations and states in few words.
export const times = (count, make, glue = "\n") => Array.from({ length: count }, (_, at) => make(at)).join(glue);
export const nest = (count, open, inner, close) => open.repeat(count) + inner + close.repeat(count);
export const main = (text, more = {}) => ({ ...more, files: { "main.tf": text, ...more.files } });
export const output = (expression, more) => main(`output "it" {\n  value = ${expression}\n}\n`, more);
export const holder = (name, input, more = "") =>
  `resource "terraform_data" "${name}" {\n  input = ${input}\n  ${more}\n}\n`;
export const call = (name, source, more = "") => `module "${name}" {\n  source = "${source}"\n  ${more}\n}\n`;

/** Locals from `NAME0` to `NAME<count>`, each made by `step` from the one before, which it calls X. */
export const series = (count, first, step, name = "v") =>
  `locals {\n${name}0 = ${first}\n${times(count, (at) => `${name}${at + 1} = ${step.replaceAll("X", `local.${name}${at}`)}`)}\n}\n`;

/** `local.s<power>` is a string of 2 to that power bytes. */
export const longString = (power, letter = "a") => series(power, `"${letter}"`, '"${X}${X}"', "s");

/** Folders `m0` to `m<count - 1>`, each with what `body` gives for the source of the next. The last is `leaf`. */
export function modules(count, body, leaf = "") {
  const files = { "main.tf": body("./m0") };
  for (let at = 0; at < count; at++) files[`m${at}/main.tf`] = at + 1 < count ? body(`../m${at + 1}`) : leaf;
  return { files };
}

/** A state with one `terraform_data.a`, whose instances are the JSON text given. */
export const stateOf = (instances, outputs = "") =>
  `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"a","outputs":{${outputs}},"resources":[
  {"mode":"managed","type":"terraform_data","name":"a","provider":"provider[\\"terraform.io/builtin/terraform\\"]","instances":[${instances}]}]}`;
