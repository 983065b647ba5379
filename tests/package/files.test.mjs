// Files as people bring them.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, outputs, read, refuse, SMALL, succeed, write } from "./support.mjs";

const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test("a BOM, CRLF, accents and spaces change nothing", () => {
  const files = {
    "main.tf": 'variable "città" {}\nmodule "m" {\n  source = "./mon módulo"\n  name = var.città\n}\n',
    "terraform.tfvars": 'città = "Zürich"\n',
    "mon módulo/é b.tf": `variable "name" {}\nresource "terraform_data" "b" { input = var.name }\n${SMALL}`,
  };
  const clean = folder(files);
  succeed(clean, "apply -state-out=state.json -target=module.m.terraform_data.b");
  const plan = succeed(clean, "plan -state=state.json -json");
  write(clean, { "plan.json": plan });

  const all = Object.entries({ ...files, "state.json": read(clean, "state.json"), "plan.json": plan });
  const saved = write(
    join(folder(), "Mes données"),
    Object.fromEntries(all.map(([path, text]) => [path, windows(text)])),
  );
  for (const args of ["plan -state=state.json", "explain plan.json"])
    assert.equal(succeed(saved, args), succeed(clean, args));
});

test("editors' backup and lock files are not configuration", () => {
  const root = folder({ "main.tf": SMALL, "main.tf~": "{", "._main.tf": Buffer.from([0, 5, 22, 255]), "old.tf/x": "" });
  symlinkSync("nobody@host.123", join(root, ".#main.tf"));
  assert.match(succeed(root, "plan"), /1 to add/);
});

test("a binary file is hashed as its bytes, and fileset sees the disk", () => {
  const bytes = Buffer.from([0x50, 0x4b, 3, 4, 0, 0xff, 0xfe]);
  const root = folder({
    "main.tf": `output "hash" { value = filesha256("a.zip") }
      output "flat" { value = fileset(path.module, "*.txt") }
      output "deep" { value = fileset("site", "**/*.txt") }`,
    "a.zip": bytes,
    "a.txt": "",
    "site/x/b.txt": "",
  });
  assert.deepEqual(outputs(root), {
    hash: createHash("sha256").update(bytes).digest("hex"),
    flat: ["a.txt"],
    deep: ["x/b.txt"],
  });
});

const STREAM =
  '{"@level":"info","@message":"Terraform 1.5.7","type":"version"}\n{"@level":"info","type":"change_summary"}\n';
for (const [name, files, args, message] of [
  ["an empty folder", {}, "plan", /No configuration files/],
  ["a folder above the configurations", { "envs/a/main.tf": "" }, "check", /No configuration files.*-recursive/],
  ["a UTF-16 configuration", { "main.tf": utf16(SMALL) }, "plan", /main\.tf is UTF-16.*Save it as UTF-8/],
  [
    "a Latin-1 configuration",
    { "main.tf": Buffer.from('locals { a = "é" }', "latin1") },
    "plan",
    /main\.tf is not UTF-8/,
  ],
  ["a UTF-16 state", { "main.tf": "", "s.json": utf16("{}") }, "plan -state=s.json", /UTF-16.*terraform state pull/],
  ["a UTF-16 plan", { "plan.json": utf16("{}") }, "explain plan.json", /UTF-16.*PowerShell.*terraform show -json/],
  [
    "a binary plan",
    { tfplan: Buffer.from("PK\x03\x04\xff", "latin1") },
    "explain tfplan",
    /binary plan.*terraform show -json tfplan/,
  ],
  ["the output of plan -json", { "plan.json": STREAM }, "explain plan.json", /plan -json.*show -json/],
  [
    "the text of a plan",
    { "plan.txt": "Terraform will perform the following actions:" },
    "explain plan.txt",
    /show -json/,
  ],
]) {
  test(`${name} gets a message that names the cause`, () => void refuse(folder(files), args, message));
}
