// The explanations of simulated plans: their sentences, routes, groups and assumptions.
import assert from "node:assert/strict";
import { test } from "node:test";
import { product } from "../conformance/product.mjs";
import { edited } from "./support.mjs";

const resource = (name, body = "") => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const read = (name, body) => `data "template_file" "${name}" {\n${body}\n}\n`;
const external = (name) => `data "external" "${name}" {\n  program = ["true"]\n}\n`;
const addresses = (links) => links.map((link) => link.address);

const long = "x".repeat(70);
for (const [input, words] of [
  ["«7|30»", "`input` changes from 7 to 30"],
  ['«null|"a"»', '`input` is set to "a"'],
  ['{ a = 1«, b = "x"|» }', "`input.b` is removed"],
  ['["a"«|, "b"»]', '`input` gains "b"'],
  ['toset(["a"«, "b"|»])', '`input` loses "b"'],
  ['toset([{ port = 22, note = "" }, { port = «80|443», note = "" }])', "`input` changes at `port` from 80 to 443"],
  [
    'jsonencode({ Statement = [{ Action = "«Get|Put»" }] })',
    '`input` changes at `Statement[0].Action` from "Get" to "Put"',
  ],
  [`"${long}«a|b»"`, `\`input\` changes from "...${"x".repeat(16)}a" to "...${"x".repeat(16)}b"`],
  ['sensitive("«old|new»")', "`input` changes"],
  ['«"a"|timestamp()»', "`input` is made from timestamp(), which has no value until apply"],
]) {
  test(`a change is put in words: ${words}`, async () => {
    const { explanations } = await product.plan(await edited(resource("a", `input = ${input}`)));
    assert.equal(explanations[0].chain[0].message, `terraform_data.a will be updated because ${words}.`);
  });
}

test("an edited local is named with its line", async () => {
  const input = await edited(`locals {\n  size = «1|2»\n}\n${resource("a", "input = local.size")}`);
  assert.match((await product.plan(input)).explanations[0].chain[0].message, /it uses local\.size at main\.tf:2/);
});

const DEFERRED =
  resource("logs", "input = «7|30»") +
  read("zone", 'template = "north"\ndepends_on = [terraform_data.logs]') +
  "locals {\n  zone = data.template_file.zone.rendered\n}\n" +
  resource("server", 'count = 2\ntriggers_replace = local.zone\ninput = "«a|b»"') +
  resource("both", 'triggers_replace = [local.zone, "«a|b»"]');

test("a needless replacement is told from one that is real too", async () => {
  const { explanations, rootCauses, graph } = await product.plan(await edited(DEFERRED));
  assert.deepEqual(addresses(explanations.filter((explanation) => explanation.onlyBecauseDeferred)), [
    "terraform_data.server[0]",
    "terraform_data.server[1]",
  ]);
  assert.deepEqual(addresses(rootCauses), ["terraform_data.logs"]);
  assert.match(rootCauses[0].message, /from 7 to 30\. This one line causes 2 replacements and 1 deferred read\.$/);
  assert.deepEqual(
    graph.edges.map(({ from, kind, to }) => `${from} ${kind} ${to}`),
    [
      "terraform_data.logs holds-back data.template_file.zone",
      "data.template_file.zone unknown terraform_data.both",
      "data.template_file.zone unknown terraform_data.server[0]",
      "data.template_file.zone unknown terraform_data.server[1]",
    ],
  );
});

const TO_LOGS = ["local.zone", "data.template_file.zone", "terraform_data.logs"];
for (const [address, chain] of [
  ["terraform_data.server[1]", ["terraform_data.server[1]", ...TO_LOGS]],
  ["terraform_data.server[1].id", ["terraform_data.server[1]", ...TO_LOGS]],
  ["terraform_data.server[1].input", ["terraform_data.server[1]"]],
  ["data.template_file.zone.rendered", TO_LOGS.slice(1)],
]) {
  test(`why ${address}`, async () => {
    const { explanations } = await product.why(await edited(DEFERRED), address);
    assert.deepEqual(
      explanations.map((explanation) => addresses(explanation.chain)),
      [chain],
    );
  });
}

test("evaluate gives the chain of an unknown value", async () => {
  assert.deepEqual(addresses((await product.evaluate(await edited(DEFERRED), "upper(local.zone)")).chain), TO_LOGS);
  assert.deepEqual(addresses((await product.evaluate({ files: { "main.tf": "" } }, "uuid()")).chain), ["uuid()"]);
});

test("an unknown count has a chain, and counts against its root cause", async () => {
  const input = await edited(`${DEFERRED}«|${resource("copy", "count = length(local.zone)")}»`);
  const { explanations, rootCauses } = await product.plan(input);
  assert.equal(explanations[0].effect, "unknown-expansion");
  assert.deepEqual(addresses(explanations[0].chain), ["terraform_data.copy", ...TO_LOGS]);
  assert.match(rootCauses[0].message, /causes 1 error/);
});

test("a read that overtakes a change leads to that change, even if its argument stays the same", async () => {
  const text =
    resource("file", 'input = "path"\ntriggers_replace = «1|2»') +
    "locals {\n  path = terraform_data.file.input\n}\n" +
    read("early", "template = local.path");
  const { explanations, graph } = await product.plan(await edited(text));
  assert.deepEqual(addresses(explanations[0].chain), ["data.template_file.early", "local.path", "terraform_data.file"]);
  assert.equal(graph.edges.length, 1);
});

test("a route has the local that a list came through, and not the one that picked it", async () => {
  const text =
    `${resource("a")}locals {\n  wanted = true\n  ids = [terraform_data.a.id]\n}\n` +
    read("b", "template = (local.wanted ? local.ids : [])[0]");
  const { explanations } = await product.plan({ files: { "main.tf": text } });
  assert.deepEqual(addresses(explanations[0].chain), ["data.template_file.b", "local.ids", "terraform_data.a"]);
});

test("a deletion leads to what shrank the count", async () => {
  const text = resource("size", "input = «2|1»") + resource("node", "count = terraform_data.size.input");
  const { rootCauses } = await product.plan(await edited(text));
  assert.deepEqual([rootCauses[0].address, rootCauses[0].effects], ["terraform_data.size", ["terraform_data.node[1]"]]);
});

const MISSING = 'module "far" {\n  source = "acme/far/aws"\n}\n';
for (const [what, text, expected] of [
  [
    "a count",
    external("x") + resource("a", "count = length(data.external.x.result)"),
    ["terraform_data.a instances data.external.x"],
  ],
  [
    "a branch that decides whether a read waits",
    `${external("x")}${resource("a")}locals {\n  pick = data.external.x.result.k == "y" ? terraform_data.a.id : "z"\n}\n` +
      read("b", "template = local.pick"),
    ["local.pick timing data.external.x"],
  ],
  ["a branch between known values", external("x") + resource("a", 'input = data.external.x.id == "" ? 1 : 2'), []],
  [
    "depends_on a module that is not on disk",
    MISSING + read("b", 'template = "b"\ndepends_on = [module.far]'),
    ["data.template_file.b timing module.far"],
  ],
  [
    "an output of such a module",
    MISSING + read("b", "template = module.far.id"),
    ["data.template_file.b timing module.far"],
  ],
  ["a read that has nothing to do with it", MISSING + read("b", 'template = "b"'), []],
]) {
  test(`assumptions for ${what} name what to pin`, async () => {
    const { assumptions } = await product.plan({ files: { "main.tf": text } });
    const found = assumptions.map(({ address, decision, standIns }) => `${address} ${decision} ${addresses(standIns)}`);
    assert.deepEqual(found, expected);
  });
}

test("a pin removes the assumption", async () => {
  const files = { "main.tf": external("x") + resource("a", "count = length(data.external.x.result)") };
  const { assumptions } = await product.plan({ files, dataResults: { "data.external.x": { result: { k: "v" } } } });
  assert.deepEqual(assumptions, []);
});

test("no sentence holds a sensitive value, a key of one or a copy of one", async () => {
  const text =
    'variable "word" {\n  sensitive = true\n  default = "swordfish-«old|new»"\n}\n' +
    resource("holder", 'input = { (var.word) = 1, list = ["a", var.word] }') +
    resource("document", "input = jsonencode({ word = var.word })") +
    read("login", "template = var.word") +
    resource("copy", "triggers_replace = [data.template_file.login.rendered, terraform_data.document.output]");
  const { explanations, rootCauses, graph, dataSources, assumptions } = await product.plan(await edited(text));
  assert.equal(explanations.length, 4);
  assert.doesNotMatch(JSON.stringify([explanations, rootCauses, graph, dataSources, assumptions]), /swordfish/);
});

test("a default that try() falls back on owes nothing to the object's other attributes", async () => {
  const source = `
    resource "terraform_data" "subnet" {}
    locals { endpoint = { subnet = terraform_data.subnet.id } }
    data "template_file" "service" { template = try(local.endpoint.type, "interface") }`;
  const { explanations } = await product.plan({ files: { "main.tf": source } });
  assert.deepEqual(
    explanations[0].chain.map((link) => link.address),
    ["data.template_file.service"],
  );
});
