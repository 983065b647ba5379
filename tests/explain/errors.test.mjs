// Errors that say how they came about, and edits that have no effect.
import assert from "node:assert/strict";
import { test } from "node:test";
import { product } from "../conformance/product.mjs";
import { asFiles, edited } from "./support.mjs";

const errorOf = async (files, more) => (await product.plan({ files: asFiles(files), ...more })).diagnostics[0];
const causesOf = ({ causes }) => causes.map(({ message, location: at }) => `${at?.file}:${at?.start.line} ${message}`);

const group = (name, body) => `resource "aws_security_group" "${name}" {\n  name = "${name}"\n${body}\n}\n`;
const rule = (more) => `ingress {\nprotocol = "tcp"\nfrom_port = 22\nto_port = 22\n${more}\n}`;

test("a cycle shows every edge with its line", async () => {
  const error = await errorOf(`locals { first = terraform_data.a.id }
    resource "terraform_data" "a" { input = terraform_data.b.id }
    resource "terraform_data" "b" { input = local.first }
    resource "terraform_data" "bystander" { input = local.first }`);
  assert.deepEqual(causesOf(error), [
    "main.tf:1 local.first refers to terraform_data.a.",
    "main.tf:2 terraform_data.a refers to terraform_data.b.",
    "main.tf:3 terraform_data.b refers to local.first.",
  ]);
});

test("a cycle through a module's depends_on shows the edges that nobody wrote", async () => {
  const error = await errorOf({
    "main.tf": `module "app" {
      source     = "./app"
      depends_on = [terraform_data.dns]
    }
    resource "terraform_data" "dns" { input = module.app.name }`,
    "app/main.tf": 'output "name" { value = "app" }',
  });
  assert.deepEqual(causesOf(error).sort(), [
    "main.tf:1 module.app.output.name is inside module.app, and waits for whatever that call does.",
    "main.tf:3 module.app has terraform_data.dns in `depends_on`.",
    "main.tf:5 terraform_data.dns refers to module.app.output.name.",
  ]);
  assert.match(error.advice, /^Take terraform_data.dns out of the `depends_on` of module.app/);
});

test("groups that name each other are told to use rules of their own", async () => {
  const naming = (other) => rule(`security_groups = [aws_security_group.${other}.id]`);
  const { advice } = await errorOf(group("a", naming("b")) + group("b", naming("a")));
  assert.match(advice, /`ingress` blocks of aws_security_group.a into resources of their own/);
});

const looping = (collection) => `resource "terraform_data" "each" { for_each = ${collection} }\n`;

test("a for_each over a secret that is read fails, although its value is made up", async () => {
  const read = 'data "aws_ssm_parameter" "users" { name = "users" }\n';
  const value = "data.aws_ssm_parameter.users.value";
  for (const collection of [`toset(split(",", ${value}))`, `jsondecode(${value})`]) {
    assert.match(causesOf(await errorOf(read + looping(collection))).at(-1), /aws_ssm_parameter\.users/);
    assert.equal(await errorOf(read + looping(`nonsensitive(${collection})`)), undefined);
  }
});

const secret = (name) => `variable "${name}" {\n  default = { hunter2 = "hunter2" }\n  sensitive = true\n}\n`;
for (const [name, files, causes] of [
  [
    "a variable, through a module and a local",
    {
      "main.tf": `${secret("keys")}module "m" {\n  source = "./m"\n  given = var.keys\n}`,
      "m/main.tf": `variable "given" {}\nlocals { all = merge({ a = "b" }, var.given) }\n${looping("local.all")}`,
    },
    [
      "m/main.tf:2 The mark comes through module.m.local.all.",
      "main.tf:7 The mark comes through module.m.var.given.",
      "main.tf:1 var.keys is declared with `sensitive = true`.",
    ],
  ],
  [
    "an output",
    {
      "main.tf": `module "m" { source = "./m" }\n${looping("module.m.keys")}`,
      "m/main.tf": 'output "keys" {\n  value = { hunter2 = 1 }\n  sensitive = true\n}',
    },
    ["m/main.tf:1 module.m.output.keys is declared with `sensitive = true`."],
  ],
  [
    "a provider",
    `resource "random_password" "p" { length = 8 }\n${looping("toset([random_password.p.result])")}`,
    ["main.tf:1 Its provider declares random_password.p.result sensitive."],
  ],
  ["a call", looping('sensitive({ hunter2 = "a" })'), ["main.tf:1 It is marked by this call of sensitive()."]],
  [
    "the variable that is not unmarked again",
    secret("open") + secret("closed") + looping("merge(nonsensitive(var.open), var.closed)"),
    ["main.tf:5 var.closed is declared with `sensitive = true`."],
  ],
]) {
  test(`a sensitive for_each names the source of its mark: ${name}`, async () => {
    const error = await errorOf(files);
    assert.deepEqual([error.summary, causesOf(error)], ["Invalid for_each argument", causes]);
    assert.match(error.advice, /nonsensitive/);
    assert.doesNotMatch(JSON.stringify(error), /hunter2/);
  });
}

test("an unknown for_each names what is unknown, and suggests static keys", async () => {
  const error = await errorOf(`resource "terraform_data" "new" {}\n${looping("toset([terraform_data.new.id])")}`);
  assert.deepEqual(causesOf(error), ["main.tf:1 It uses terraform_data.new.id, which is not known yet."]);
  assert.match(error.advice, /static keys/);
});

test("a destroy that fails on a lookup suggests the flag that gets past it", async () => {
  const files = { "main.tf": 'data "local_file" "a" { filename = "a.txt" }\nresource "terraform_data" "b" {}' };
  const { state } = await product.apply({ files: { ...files, "a.txt": "a" } });
  assert.match((await errorOf(files, { state, destroy: true })).advice, /-refresh=false/);
  assert.equal(await errorOf(files, { state, destroy: true, refresh: false }), undefined);
  assert.equal((await errorOf(files, { state })).advice, undefined);
});

const data = (body) => `resource "terraform_data" "a" {\n${body}\n}\n`;
const ignoring = (what) => `\nlifecycle { ignore_changes = ${what} }`;
for (const [text, address, words, isListed] of [
  [data(`input = «1|2»${ignoring("[input]")}`), "terraform_data.a", "`input` changes from 1 to 2, but it is in", true],
  [data(`input = «1|2»${ignoring("all")}`), "terraform_data.a", "`ignore_changes = all` hides that", true],
  [data(`input = sensitive("«a|b»")${ignoring("[input]")}`), "terraform_data.a", "`input` changes, but", true],
  [group("a", `«${rule("self = true")}|»`), "aws_security_group.a", "Write `ingress = []`", true],
  [
    'resource "aws_sqs_queue" "a" {\n«kms_data_key_reuse_period_seconds = 600|»\n}',
    "aws_sqs_queue.a",
    "is not set, and its provider then keeps 600",
    false,
  ],
  [data('provisioner "local-exec" { command = "«a|b»" }'), "terraform_data.a", "provisioners run only", false],
]) {
  test(`why says that an edit has no effect: ${words}`, async () => {
    const input = await edited(text);
    const [{ effect, chain }] = (await product.why(input, address)).explanations;
    assert.equal(effect, "no-change");
    assert.ok(chain[0].message.includes(words), chain[0].message);
    assert.equal((await product.plan(input)).ineffectiveEdits.length, Number(isListed));
  });
}

test("what was not edited just does not change", async () => {
  const input = await edited(`${data(`input = 1${ignoring("all")}`)}${group("a", "")}${group("b", rule("self = true"))}
    resource "aws_s3_bucket" "a" { bucket = "a" }
    resource "aws_vpc" "a" {\ncidr_block = "10.0.0.0/16"${ignoring("all")}\n}
    resource "aws_instance" "a" {\nami = "ami-1"\ninstance_type = "t3.micro"${ignoring("[ami, tags]")}\n}`);
  for (const { address } of (await product.apply(input)).objects) {
    assert.equal((await product.why(input, address)).explanations[0].chain[0].message, `${address} does not change.`);
  }
});

test("why on a module lists only what changes", async () => {
  const module = `variable "size" {}\n${data("input = var.size")}resource "terraform_data" "b" {}`;
  const call = (name, size) => `module "${name}" {\n  source = "./m"\n  size = ${size}\n}\n`;
  const input = await edited({ "main.tf": call("edited", "«1|2»") + call("idle", 1), "m/main.tf": module });
  const asked = async (address) => {
    const { explanations, diagnostics } = await product.why(input, address);
    return [...explanations.map((it) => it.address), ...diagnostics.map((it) => it.summary)];
  };
  assert.deepEqual(await asked("module.edited"), ["module.edited.terraform_data.a"]);
  assert.deepEqual(await asked("module.idle"), []);
  assert.deepEqual(await asked("module.other"), ["No such address"]);
});
