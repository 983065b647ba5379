// `npm run fuzz:seed`: fills fuzz/corpus from the cases, the packs and the docs. The package must be built.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Api } from "../pkg-js/src/types.ts";
import { findFiles, readCase, readExpressions, recordingOf } from "../tests/conformance/case.mjs";
import { ROOT } from "../tools/setup/shell.ts";

const { apply, plan }: Api = await import(new URL("../pkg-js/dist/node.js", import.meta.url).href);

/** Longer seeds slow every run and add little. */
const LONGEST = 8000;
let count = 0;

function seed(target: string, text: string): void {
  if (text.length > LONGEST) return;
  const folder = join(ROOT, "fuzz/corpus", target);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `seed-${count++}`), text);
}

/** The format that `read_input` in src/lib.rs reads. */
const archive = (parts: Record<string, string>) =>
  Object.entries(parts)
    .map(([name, text]) => `-- ${name} --\n${text}\n`)
    .join("");

const find = (folder: string, extension: string) => findFiles([join(ROOT, folder)], extension);

for (const path of find("tests/conformance/cases", ".txtar")) {
  const { steps, versions, usesAws } = readCase(path);
  const [first = {}, second = first] = steps.map(({ files }) => files);
  for (const text of Object.values(first)) seed("syntax", text);
  if (usesAws) continue;
  const VERSION = versions[count % versions.length] ?? "";
  const { state } = await apply({ files: first, version: VERSION });
  seed("evaluation", archive({ ...first, VERSION }));
  if (!state) continue;
  seed("state", archive({ ...second, VERSION, STATE: JSON.stringify(JSON.parse(state)) }));
  const PLAN = JSON.stringify((await plan({ files: second, version: VERSION, state })).json);
  seed("real_plan", archive(count % 2 ? { PLAN } : { ...second, PLAN }));
}

for (const path of find("tests/explain/plans", ".txtar")) {
  const files = readCase(path).steps.at(-1)?.files;
  for (const real of Object.values(JSON.parse(readFileSync(recordingOf(path), "utf8")))) {
    seed("real_plan", archive({ ...files, PLAN: JSON.stringify(real) }));
  }
}

for (const path of find("tests/conformance/expressions", ".expr")) {
  for (const EXPRESSION of readExpressions(path).filter((_, at) => at % 3 === 0)) {
    seed("evaluation", archive({ EXPRESSION }));
    if (count % 4 === 0) seed("syntax", EXPRESSION);
  }
}

for (const path of find("providers", ".pack")) {
  const lines = readFileSync(path, "utf8").split("\n").slice(1, -2);
  const sample = lines.filter((_, at) => at % Math.ceil(lines.length / 20) === 0);
  for (const line of sample) {
    const words = new Set(line.match(/\w+/g));
    const blocks = lines.filter((other) => other.startsWith("block ") && words.has(other.split(" ")[1] ?? ""));
    seed("pack", [line.replace(/^(resource|data) \w+/, "$1 aws_a"), ...blocks].join("\n"));
  }
}

seed("pack_index", readFileSync(join(ROOT, "providers/index.txt"), "utf8"));
for (const path of find("providers", ".overlay")) {
  const [header = "", ...lines] = readFileSync(path, "utf8").split("\n");
  for (let at = 0; at < lines.length; at += 20) seed("pack_index", [header, ...lines.slice(at, at + 20)].join("\n"));
}

for (const [, example = ""] of readFileSync(join(ROOT, "docs/review.md"), "utf8").matchAll(/^```hcl\n(.*?)^```/gms))
  seed("settings", example);

for (const path of find("tests/terragrunt/cases", ".txtar")) {
  const files = Object.entries(readCase(path).steps[0]?.files ?? {});
  seed("terragrunt", archive(Object.fromEntries(files.map(([name, text]) => [posix.relative("app", name), text]))));
}
