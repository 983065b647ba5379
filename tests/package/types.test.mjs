// The declared types are generated from the Rust ones. The compiler also holds each real result against its
// type, which catches a field that is missing, misnamed, undeclared or of another type.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as api from "knownafter";
import { tsImport } from "tsx/esm/api";
import { CURABLE, folder, mustRun, ROOT, SMALL, tool, trap } from "./support.mjs";

test("the generated types and checks are those of the engine", async () => {
  const { apiFiles } = await tsImport("../../tools/build/api-types.ts", import.meta.url);
  for (const [path, text] of Object.entries(apiFiles())) {
    assert.equal(readFileSync(join(ROOT, path), "utf8"), text, `${path} is stale: run npm run build -- --dev`);
  }
});

test("real results have the declared types", async () => {
  const { state } = await api.apply({ files: { "main.tf": trap() } });
  const edited = { files: { "main.tf": trap(30) }, state };
  const doubtful = `
    variable "password" {
      sensitive = true
      default   = "secret"
    }
    data "aws_availability_zones" "all" {}
    resource "terraform_data" "each" { count = length(data.aws_availability_zones.all.names) }
    module "absent" { source = "example/absent/aws" }
    resource "acme_thing" "a" { size = 1 }`;
  const deployed = await api.apply({ files: { "main.tf": doubtful } });
  const inputs = [
    edited,
    { files: { "main.tf": doubtful.replace("size = 1", "size = 2") }, state: deployed.state },
    { files: { "main.tf": CURABLE } },
    { files: { "main.tf": 'resource "terraform_data" "a" { input = 1 + "x" }' } },
    { files: { "main.tf": "resource {" } },
  ];
  const each = (verb) => Promise.all(inputs.map((input) => verb(input)));
  const plan = JSON.stringify((await api.plan(edited)).json);
  const results = {
    plan: await each(api.plan),
    planJson: await each(api.planJson),
    apply: await each(api.apply),
    deploy: await each(api.deploy),
    why: await each((input) => api.why(input, "aws_security_group.web")),
    evaluate: await each((input) => api.evaluate(input, "[data.aws_vpc.main.id, 1]")),
    explain: [
      await api.explain({ plan, files: edited.files }),
      await api.explain({ plan }),
      await api.explain({ plan: "{" }),
    ],
    check: await each(api.check),
    fix: await each(api.fix),
    compare: [await api.compare({ files: { "main.tf": trap() } }, { deployed: [{ "main.tf": SMALL }] })],
    variables: await each(api.variables),
    setVariable: [await api.setVariable(inputs[1], "password", "other")],
    symbols: await each((input) => api.symbols(input.files, "main.tf")),
    complete: [await api.complete(inputs[3], "main.tf", { line: 1, column: 11 })],
    valueAt: [await api.valueAt(inputs[1], "main.tf", { line: 7, column: 60 })],
    hints: await each(api.hints),
    silence: [await api.silence(inputs[0].files, "main.tf", { line: 1, column: 1 }, "early-read")],
    redact: await each((input) => api.redact([input])),
    renderUnit: [
      await api.renderUnit({
        files: { "terragrunt.hcl": "inputs = { a = 1 }" },
        terragrunt: { folder: "/a", top: "/a" },
      }),
    ],
    schema: [await api.schema("aws_instance"), await api.schema("data.local_file")],
    types: [await api.types("random")],
    about: [await api.about()],
  };
  const text = JSON.stringify(results, null, 1);
  for (const field of [
    "secrets",
    "assumptions",
    "standIns",
    "mayBeReplaced",
    "missingFiles",
    "edges",
    "fixes",
    "differences",
  ]) {
    assert.match(text, new RegExp(`"${field}": \\[\\n`), `no sample has any ${field}`);
  }

  const source = `import type { Api } from ${JSON.stringify(join(ROOT, "pkg-js/dist/types/types.js"))};
    export const results: { [Verb in keyof Api]: Awaited<ReturnType<Api[Verb]>>[] } = ${text};`;
  mustRun(folder({ "results.ts": source }), tool("tsc"), ["--strict", "--noEmit", "results.ts"]);
});
