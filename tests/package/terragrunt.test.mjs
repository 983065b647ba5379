// Terragrunt units through the command and the library. tests/terragrunt compares their plans with Terragrunt's.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadFolder, plan, redact, review } from "knownafter";
import { CURABLE, cli, commit, folder, outputs, read, refuse, succeed, UNITS, write } from "./support.mjs";

const echo = (name) => `variable "${name}" {}\noutput "${name}" { value = var.${name} }\n`;
const changesOf = ({ plans }) =>
  Object.fromEntries(plans.map(({ folder, changes }) => [folder, changes.map((it) => `${it.symbol} ${it.address}`)]));

test("a review follows an edit through outputs, and leaves the other units alone", async () => {
  const root = write(commit(folder(UNITS)), {
    "live/vpc/terragrunt.hcl": UNITS["live/vpc/terragrunt.hcl"].replace("10.0", "10.1"),
  });
  const result = await review(root, { base: "HEAD" });
  assert.deepEqual(changesOf(result), {
    "live/app": ["-/+ aws_security_group.web"],
    "live/vpc": ["-/+ aws_vpc.main"],
  });
  assert.match(result.plans[0].diagnostics[0].detail, /alters outputs of \.\.\/vpc that this unit uses: id\./);
  const why = succeed(root, "why -base=HEAD aws_security_group.web live/app");
  assert.match(why, /dependency\.vpc\.outputs\.id[\s\S]*● aws_vpc\.main[\s\S]*live\/vpc\/terragrunt\.hcl:7/);
});

test("what is unseen in one unit is unseen in those that use its outputs", async () => {
  const user = (other) =>
    `dependency "d" {\n  config_path = "../${other}"\n}\ninputs = { id = dependency.d.outputs.id }\n`;
  const remote = (version) => `terraform {\n  source = "tfr:///a/b/c?version=${version}"\n}\n`;
  const files = { "a/terragrunt.hcl": remote("1.0.0"), "other/terragrunt.hcl": remote("1.0.0") };
  Object.assign(files, { "b/terragrunt.hcl": user("a"), "b/main.tf": echo("id") });
  Object.assign(files, { "c/terragrunt.hcl": user("b"), "c/main.tf": echo("id") });
  const root = write(commit(folder(files)), { "a/terragrunt.hcl": remote("2.0.0") });
  const { plans } = await review(root, { base: "HEAD" });
  assert.deepEqual(
    plans.map(({ folder, unseen }) => `${folder} ${unseen.map(({ address }) => address)}`),
    ["a module.source", "b dependency", "c dependency"],
  );
  assert.match(plans[2].unseen[0].message, /outputs of a,/);
});

test("an edit to what Terraform is run with is unseen, although no file is generated from it", async () => {
  const unit = `remote_state {
    backend = "s3"
    config  = { key = "state-1" }
  }
  iam_role = "role-1"
  terraform {
    extra_arguments "a" {
      commands = ["plan"]
      env_vars = { AWS_PROFILE = "profile-1" }
    }
  }`;
  const root = commit(folder({ "terragrunt.hcl": unit, "main.tf": 'terraform {\n  backend "s3" {}\n}\n' }));
  for (const [word, expected] of Object.entries({
    state: "terraform:1",
    role: "iam_role:5",
    profile: "env_vars.AWS_PROFILE:9",
  })) {
    write(root, { "terragrunt.hcl": unit.replace(`${word}-1`, `${word}-2`) });
    const [{ unseen }] = (await review(root, { base: "HEAD" })).plans;
    assert.deepEqual(
      unseen.map(({ address, location }) => `${address}:${location.start.line}`),
      [expected],
    );
  }
});

test("a source that is at hand in only one revision is unseen, and makes up no changes", async () => {
  const local = { "live/vpc/terragrunt.hcl": UNITS["live/vpc/terragrunt.hcl"] };
  const remote = {
    "live/vpc/terragrunt.hcl": local["live/vpc/terragrunt.hcl"].replace(
      /source = .*/,
      'source = "tfr:///a/b/c?version=1.0.0"',
    ),
  };
  for (const [before, after, which] of [
    [local, remote, "new"],
    [remote, local, "old"],
  ]) {
    const result = await review(write(commit(folder({ ...UNITS, ...before })), after), { base: "HEAD" });
    const units = result.plans.filter(({ folder }) => folder.startsWith("live/"));
    assert.deepEqual(
      units.map(({ folder, changes, unseen }) => [folder, changes, unseen.map(({ address }) => address)]).sort(),
      [
        ["live/app", [], ["dependency"]],
        ["live/vpc", [], ["module.source"]],
      ],
    );
    assert.match(JSON.stringify(units), new RegExp(`the ${which} one is not installed`));
  }
});

test("an edited value is unseen only in the units that use the variable", async () => {
  const unit = 'inputs = jsondecode(read_tfvars_file("../shared.tfvars"))\n';
  const declared = 'variable "size" {}\nvariable "key" {}\n';
  const root = commit(
    folder({
      "shared.tfvars": "size = 1\n",
      "a/terragrunt.hcl": unit,
      "a/main.tf": `${declared}output "a" { value = var.key == "x" ? var.size : 0 }\n`,
      "b/terragrunt.hcl": unit,
      "b/main.tf": declared,
    }),
  );
  const { plans } = await review(write(root, { "shared.tfvars": "size = 2\n" }), { base: "HEAD" });
  assert.deepEqual(
    plans.map(({ unseen }) => unseen.map(({ address }) => address)),
    [["var.size"], []],
  );
});

test("a review warns when a required variable loses its input", async () => {
  const root = commit(folder({ "terragrunt.hcl": "inputs = { days = 7 }\n", "main.tf": echo("days") + echo("key") }));
  const { plans } = await review(write(root, { "terragrunt.hcl": "inputs = { dayz = 7 }\n" }), { base: "HEAD" });
  assert.equal(plans[0].diagnostics.length, 1);
  assert.match(plans[0].diagnostics[0].detail, /takes away the value of var\.days,/);
});

test("a review follows an edit to an included file, and to a shared module", async () => {
  const root = write(commit(folder(UNITS)), { "live/root.hcl": 'inputs = { owner = "data" }\n' });
  assert.deepEqual(changesOf(await review(root, { base: "HEAD" }))["live/vpc"], ["~ aws_vpc.main"]);
  write(commit(root), { "modules/app/more.tf": 'resource "terraform_data" "more" {}\n' });
  assert.deepEqual(changesOf(await review(root, { base: "HEAD" })), { "live/app": ["+ terraform_data.more"] });
});

test("the roots are the units, and an unused module beside theirs is checked as a module", () => {
  const root = commit(folder({ ...UNITS, "modules/old/main.tf": 'resource "aws_eip" "a" { provider = aws.east }\n' }));
  const { folders } = JSON.parse(succeed(root, "check -recursive -json"));
  assert.deepEqual(
    folders.map(({ folder, diagnostics }) => [folder, diagnostics]),
    ["live/app", "live/vpc", "modules/old"].map((folder) => [folder, []]),
  );
});

test("a lock file that git ignores is not taken for a build product", () => {
  const root = commit(folder({ ...UNITS, ".gitignore": ".terraform*\n.terragrunt-cache\n" }));
  const { folders } = JSON.parse(succeed(root, "check -recursive -json"));
  assert.deepEqual(
    folders.map(({ diagnostics }) => diagnostics),
    [[], []],
  );
});

test("a warning about a shared module is printed once, and fix edits the module", () => {
  const unit = 'terraform {\n  source = "../module"\n}\n';
  const module = `${CURABLE}module "far" {\n  source = "a/b/c"\n}\n`;
  const root = commit(folder({ "a/terragrunt.hcl": unit, "b/terragrunt.hcl": unit, "module/main.tf": module }));
  assert.equal(cli(root, "check -recursive").stderr.match(/Module not installed/g).length, 1);
  succeed(root, "fix -write a");
  assert.match(read(root, "module/main.tf"), /^locals/m);
  succeed(root, "check -recursive");
});

test("nothing is run, and the environment is read only where it is allowed", async () => {
  const unit = `terraform {
    before_hook "a" {
      commands = ["plan"]
      execute  = ["touch", "ran"]
    }
  }
  inputs = { a = get_env("COLOUR", "none"), b = run_cmd("touch", "ran") }`;
  const root = folder({ "terragrunt.hcl": unit, "main.tf": echo("a") + echo("b") });
  const env = { COLOUR: "teal" };
  assert.equal(outputs(root, [], { env }).a, "none");
  assert.equal(outputs(root, ["-allow-env=COLOUR"], { env }).a, "teal");
  assert.equal(existsSync(join(root, "ran")), false);
});

test("where a stand-in picks the source, the local one is taken and listed", async () => {
  for (const choice of [
    '"git::https://example.invalid/a.git" : "../module"',
    '"../module" : "git::https://example.invalid/a.git"',
  ]) {
    const unit = `terraform {\n  source = get_env("STAGE") == "prod" ? ${choice}\n}\n`;
    const root = commit(folder({ "a/terragrunt.hcl": unit, "module/main.tf": 'resource "terraform_data" "a" {}\n' }));
    const { changes, assumptions } = await plan(await loadFolder(join(root, "a")));
    assert.deepEqual([changes.length, assumptions.map(({ address }) => address)], [1, ["terraform.source"]]);
  }
});

test("what is not modelled, and a cycle of units, are named", () => {
  refuse(
    folder({ "terragrunt.stack.hcl": 'unit "a" {}\n' }),
    "plan",
    /terragrunt\.stack\.hcl is a Terragrunt stack file/,
  );
  const on = (other) => `dependency "d" {\n  config_path = "../${other}"\n}\n`;
  const root = commit(folder({ "a/terragrunt.hcl": on("b"), "b/terragrunt.hcl": on("a") }));
  refuse(root, "plan a", /depend on each other: a -> b -> a/);
});

test("Terragrunt files with a BOM and CRLF give the same plan", () => {
  const windows = Object.entries(UNITS).map(([path, text]) => [path, `\ufeff${text.replaceAll("\n", "\r\n")}`]);
  const [clean, other] = [UNITS, Object.fromEntries(windows)].map((files) =>
    succeed(commit(folder(files)), "plan live/app"),
  );
  assert.equal(other, clean);
});

const SECRET = 'variable "key" { sensitive = true }\nvariable "pin" {\n  sensitive = true\n  default = "hunter4"\n}\n';

test("a secret is redacted in the unit, in what it includes and in its module", async () => {
  const files = {
    "root.hcl": 'inputs = { key = "hunter2" }\n',
    "a/terragrunt.hcl":
      'include {\n  path = "../root.hcl"\n}\nterraform {\n  source = "../module"\n}\ninputs = { pin = "hunter3" }\n',
    "module/main.tf": SECRET,
  };
  const input = await loadFolder(join(commit(folder(files)), "a"));
  const { steps, replaced } = await redact([input]);
  assert.deepEqual(Object.keys(steps[0].files), Object.keys(input.files).sort());
  assert.doesNotMatch(JSON.stringify(steps), /hunter/);
  assert.equal(replaced.length, 3);
});

test("a secret in a generated file cannot be redacted, so nothing is given", async () => {
  const unit = `generate "a" {\n  path = "a.tf"\n  if_exists = "overwrite"\n  contents = <<-EOT\n${SECRET}EOT\n}\n`;
  const { steps, diagnostics } = await redact([await loadFolder(folder({ "terragrunt.hcl": unit }))]);
  assert.deepEqual([steps, diagnostics.map(({ summary }) => summary)], [[], ["Secret in a generated file"]]);
});

test("a parent's skip leaves no unit out, and a folder of snippets is no root", () => {
  const generate =
    'generate "a" {\n path = "a.tf"\n if_exists = "overwrite"\n contents = file("../../snippets/a.tf")\n}\n';
  const files = {
    "live/terragrunt.hcl": "skip = true\n",
    "live/a/terragrunt.hcl": `include {\n path = find_in_parent_folders()\n}\n${generate}`,
    "live/a/main.tf": "locals { a = 1 }\n",
    "live/.c/terragrunt.hcl": "",
    "live/.c/main.tf": "",
    "live/b/terragrunt.hcl": "skip = true\n",
    "snippets/a.tf": 'output "a" { value = local.a }\n',
  };
  const { folders } = JSON.parse(succeed(commit(folder(files)), "check -recursive -json"));
  assert.deepEqual(
    folders.map(({ folder }) => folder),
    ["live/.c", "live/a"],
  );
});

test("the default of get_env is no error where it does not fit the variable", () => {
  const main =
    'variable "a" { type = number }\nvariable "b" { type = list(string) }\noutput "a" { value = [var.a + 1, length(var.b)] }\n';
  const root = folder({
    "terragrunt.hcl": 'inputs = { a = get_env("A", ""), b = get_env("B", "") }\n',
    "main.tf": main,
  });
  assert.match(succeed(root, "plan"), /Changes to Outputs/);
});

test("every edit to a unit whose module is not downloaded is unseen", async () => {
  const unit = `terraform {
    source = "tfr:///a/b/c?version=1.0.0"
    extra_arguments "a" {
      commands           = ["plan"]
      required_var_files = ["\${get_terragrunt_dir()}/../common.tfvars"]
    }
  }
  generate "a" {
    path      = "a.tf"
    if_exists = "overwrite"
    contents  = file("../snippet.txt")
  }
  inputs = { a = "one" }`;
  const files = {
    "a/terragrunt.hcl": unit,
    "a/terraform.tfvars": 'b = "one"\n',
    "a/more.tf": 'resource "terraform_data" "one" {}\n',
    "common.tfvars": 'c = "one"\n',
    "snippet.txt": 'locals { d = "one" }\n',
  };
  const root = commit(folder(files));
  for (const [path, text] of Object.entries(files)) {
    const { plans } = await review(write(root, { ...files, [path]: text.replace("one", "two") }), { base: "HEAD" });
    assert.deepEqual(
      plans.map(({ folder, unseen }) => [folder, unseen[0]?.address]),
      [["a", "module.source"]],
      path,
    );
  }
});

test("a plan says when a unit upstream is edited whose source is not installed", () => {
  const vpc = (cidr) => ({
    "live/vpc/terragrunt.hcl": `terraform {\n  source = "tfr:///a/b/c?version=1.0.0"\n}\ninputs = { cidr = "${cidr}" }\n`,
  });
  const root = commit(folder({ ...UNITS, ...vpc("10.0.0.0/16") }));
  const warnings = () => cli(root, "plan -base=HEAD live/app").stderr;
  assert.doesNotMatch(warnings(), /not seen in full/);
  write(root, vpc("10.1.0.0/16"));
  assert.match(warnings(), /Dependency not seen in full\s+\.\.\/vpc is edited/);
});
