// A secret is sent along a route twice, with two values. All that is shown must be the same both times, which also
// catches a secret that shows encoded or hashed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, check, evaluate, plan, why } from "knownafter";
import { Dice } from "./scenarios.mjs";
import { CARRIERS, SIDE_FILES, SINKS } from "./secret-routes.mjs";

const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);
const PLAIN = CARRIERS[0];
const COPY = CARRIERS.find(({ value }) => value === "terraform_data.cN.output");
const HOLDER = SINKS.find((sink) => sink.includes("input = X\n"));
const VARIABLE = 'variable "secret" {\nsensitive = true\n}\n';

/** A provider's digest of its arguments, such as the id of a file, is shown as Terraform shows it. */
const PRINTS_DIGESTS = /"(archive_file|local_file|local_sensitive_file|template_file|cloudinit_config|aws_iam_\w+)"/;
const DIGEST = /(\\")?([\w+/]{24,}=*|[0-9a-f]{8,})(\\")?/g;

/** The key of an instance is part of its address, so it shows if Terraform has lost its mark and accepts it. */
const isKeyedBy = (sink) => /"it" \{\n(source.*\n)?for_each = (toset\(\[X|\{ \(X)/.test(sink);

/** The configuration without the sink, and with it. */
function revisions(carriers, sink) {
  let [blocks, value] = [VARIABLE, "var.secret"];
  const fill = (text, at) => text.replaceAll("cN", `c${at}`).replace(/\bX\b/g, value);
  for (const [at, carrier] of carriers.entries()) {
    blocks += `${fill(carrier.blocks, at)}locals {\nv${at} = ${fill(carrier.value, at)}\n}\n`;
    value = `local.v${at}`;
  }
  return { value, before: blocks, after: blocks + fill(sink) };
}

const withoutOurNotes = (key, part) => (key === "knownafter" ? undefined : part);

/** Deploys the carriers, adds the sink, changes the secret, and removes everything. */
async function shown({ carriers, sink, version, asReal }, secret) {
  const { value, before, after } = revisions(carriers, sink);
  const all = [];
  let state;
  for (const [text, ending] of [
    [before, "a"],
    [after, "a"],
    [after, "b"],
    [VARIABLE, "b"],
  ]) {
    const input = { files: { ...SIDE_FILES, "main.tf": text }, version, state, variables: { secret: secret + ending } };
    const [planned, applied] = [await plan(input), await apply(input)];
    // The JSON plan and the state hold secrets, as Terraform's do, and the files to load are for the caller alone.
    const results = { plan: { ...planned, json: undefined }, apply: { ...applied, state: undefined } };
    if (text === after) {
      results.evaluate = await evaluate(input, `[${value}, { (${value}) = 1 }]`);
      results.why = await why(input, planned.changes.at(-1)?.address ?? "a.b");
      if (ending === "a") results.check = await check(input);
    }
    all.push(JSON.stringify(results, (key, part) => (key === "missingFiles" ? undefined : part), 1));
    state = asReal && applied.state ? JSON.stringify(JSON.parse(applied.state), withoutOurNotes) : applied.state;
  }
  const text = all.join("\n");
  return (PRINTS_DIGESTS.test(after) ? text.replace(DIGEST, "") : text).split(/\n|\\n/);
}

async function leaksOf(routes) {
  const leaks = [];
  for (const route of routes) {
    if (isKeyedBy(route.sink) && route.carriers.some((carrier) => carrier !== PLAIN)) continue;
    const [one, other] = [await shown(route, "secretone"), await shown(route, "secrettwo")];
    const line = one.find((line, at) => line !== other[at] || /secretone/i.test(line));
    if (line)
      leaks.push(
        `${route.version} ${route.carriers.map(({ value }) => value).join(" > ")} > ${JSON.stringify(route.sink)}: ${line}`,
      );
  }
  return leaks;
}

test("a secret stays hidden through each function and provider", async () => {
  const routes = CARRIERS.flatMap((carrier) => [[carrier], [COPY, carrier]]);
  assert.deepEqual(await leaksOf(routes.map((carriers) => ({ carriers, sink: HOLDER, version: "1.15" }))), []);
});

test("a secret stays hidden wherever it ends up, also once Terraform has lost its mark", async () => {
  const routes = SINKS.flatMap((sink) => [PLAIN, COPY].map((one) => ({ carriers: [one], sink, version: "1.15" })));
  assert.deepEqual(await leaksOf(routes), []);
});

test("a copy of a secret stays hidden in a real state, which does not mark it", async () => {
  const copying = CARRIERS.filter(({ value }) =>
    /^(terraform_data|random_|aws_vpc|data.null|data.template)/.test(value),
  );
  const routes = copying.map((carrier) => ({ carriers: [carrier], sink: HOLDER, version: "1.15", asReal: true }));
  assert.deepEqual(await leaksOf(routes), []);
});

test("a secret that does not fit its variable is not quoted", async () => {
  const declare = (more) => `variable "secret" {\nsensitive = true\ntype = map(number)\n${more}\n}`;
  const text = '{ secretone = "secretone" }';
  for (const input of [
    { files: { "main.tf": declare(`default = ${text}`) } },
    { files: { "main.tf": declare(""), "terraform.tfvars": `secret = ${text}` } },
    { files: { "main.tf": declare("") }, variableArguments: [{ kind: "var", name: "secret", text }] },
  ]) {
    const { diagnostics } = await plan(input);
    assert.match(diagnostics[0].summary, /^Invalid (default )?value for/);
    assert.doesNotMatch(JSON.stringify(diagnostics), /secretone/);
  }
});

test("a secret stays hidden on random routes, in each release that has secrets", async () => {
  const dice = new Dice("secrets");
  const routes = Array.from({ length: 60 * SCALE }, () => ({
    carriers: [dice.pick(CARRIERS), dice.pick(CARRIERS)],
    sink: dice.pick(SINKS),
    version: dice.pick(["0.14", "1.0", "1.5", "1.15", "opentofu"]),
  }));
  assert.deepEqual(await leaksOf(routes), []);
});

test("the search does find a secret that is let out on purpose", async () => {
  const carriers = [{ blocks: "", value: "nonsensitive(sha1(X))" }];
  assert.equal((await leaksOf([{ carriers, sink: HOLDER, version: "1.15" }])).length, 1);
});

test("a secret that is written wrongly is still located, and its error does not quote it", async () => {
  for (const literal of ["hunter2", "hunter2.example", "<<hunter2\nx"]) {
    const files = { "main.tf": 'variable "p" { sensitive = true }', "terraform.tfvars": `p = ${literal}\n` };
    const { diagnostics, secrets } = await plan({ files });
    assert.deepEqual(secrets[0].start, { line: 1, column: 5 });
    assert.equal(diagnostics[0].severity, "error");
    assert.doesNotMatch(JSON.stringify(diagnostics), /hunter2/);
  }
});
