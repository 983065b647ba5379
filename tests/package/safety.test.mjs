// What the command must never write, read, run, show or serve.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, symlinkSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { CLI, CURABLE, cli, commit, ENV, folder, outputs, read, refuse, SMALL, succeed, write } from "./support.mjs";

const REAL_STATE = '{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"real","outputs":{},"resources":[]}';

test("a simulated state goes only where the user says, and never over anything else", () => {
  const root = folder({ "main.tf": SMALL, "terraform.tfstate": REAL_STATE, "copy.json": REAL_STATE });
  symlinkSync("copy.json", join(root, "link.json"));
  refuse(root, "apply", /-state-out/);
  for (const name of ["copy.json", "link.json", "main.tf"])
    refuse(root, `apply -state-out=${name}`, /not a simulated state/);
  refuse(root, "apply -state=copy.json", /not a simulated state/);
  refuse(root, "apply -state-out=terraform.tfstate", /for a real state/);
  refuse(folder({ "main.tf": SMALL }), "apply -state-out=terraform.tfstate", /for a real state/);
  refuse(root, "apply -state-out=nowhere/sim.json", /Could not write/);

  assert.match(succeed(root, "apply -state-out=sim.json"), /state from terraform\.tfstate/);
  assert.deepEqual(readdirSync(root).sort(), ["copy.json", "link.json", "main.tf", "sim.json", "terraform.tfstate"]);
  assert.deepEqual([read(root, "terraform.tfstate"), read(root, "copy.json")], [REAL_STATE, REAL_STATE]);
});

test("nothing in a configuration is run or written", () => {
  const root = folder({
    "main.tf": `data "external" "e" { program = ["touch", "ran"] }
      resource "local_file" "f" {
        filename = "written"
        content  = "x"
        provisioner "local-exec" { command = "touch provisioned" }
      }`,
  });
  succeed(root, "apply -state-out=sim.json");
  assert.deepEqual(readdirSync(root).sort(), ["main.tf", "sim.json"]);
});

test("files and modules stay inside the repository, or the folder outside one", () => {
  const parent = folder({ "private/note.txt": "PRIVATE", "private/main.tf": 'output "a" { value = "PRIVATE" }' });
  const root = write(join(parent, "work"), { "main.tf": "" });
  symlinkSync("../private", join(root, "linked"));
  const sources = [
    ...['file("../private/note.txt")', 'file("linked/note.txt")'].map((call) => `output "a" { value = ${call} }`),
    ...["../private", "./linked"].map((path) => `module "m" { source = "${path}" }\noutput "a" { value = module.m.a }`),
  ];
  for (const source of sources) {
    write(root, { "main.tf": source });
    const { stdout, stderr } = cli(root, "plan");
    assert.doesNotMatch(stdout + stderr, /PRIVATE/, source);
    assert.match(stderr, /Path not read[\s\S]*-allow/, source);
    assert.deepEqual(outputs(root, ["-allow=../private"]), { a: "PRIVATE" }, source);
  }
  commit(parent);
  assert.deepEqual(outputs(root), { a: "PRIVATE" });
  write(root, { "main.tf": 'output "a" { value = file("../.git/config") }' });
  refuse(root, "plan", /Path not read/);
});

test("fix never edits a downloaded module", () => {
  const root = folder({
    "main.tf": 'module "m" { source = "example/m/null" }',
    ".terraform/modules/modules.json": JSON.stringify({
      Modules: [
        { Key: "m", Source: "registry.terraform.io/example/m/null", Version: "1.0.0", Dir: ".terraform/modules/m" },
      ],
    }),
    ".terraform/modules/m/main.tf": CURABLE,
  });
  assert.match(succeed(root, "plan"), /module\.m\.terraform_data\.server/);
  succeed(root, "fix -write -give-up-ordering");
  assert.equal(read(root, ".terraform/modules/m/main.tf"), CURABLE);
});

const variable = (more) => `variable "password" {\n  type = number\n  sensitive = true\n${more}}\n`;
for (const [name, files] of Object.entries({
  "a default": { "main.tf": variable('  default = "hunter2"\n') },
  "a tfvars file": { "main.tf": variable(""), "terraform.tfvars": 'password = "hunter2"' },
  "a tfvars file that does not parse": { "main.tf": variable(""), "terraform.tfvars": 'password = "hunter2' },
  "a mistyped name": { "main.tf": variable(""), "terraform.tfvars": 'pasword = "hunter2"' },
  "a module argument": {
    "main.tf": 'module "m" {\n source = "./m"\n password = "hunter2"\n}',
    "m/main.tf": variable(""),
  },
})) {
  test(`a sensitive value in ${name} is not shown`, () => {
    const root = folder(files);
    for (const args of [
      "plan",
      "check",
      "check -json",
      "check -format=sarif",
      "check -format=markdown",
      "check -format=github",
    ]) {
      const { stdout, stderr } = cli(root, args);
      assert.match(stdout + stderr, /error|warning/i, args);
      assert.doesNotMatch(stdout + stderr, /hunter2/, args);
    }
  });
}

test("text from a configuration cannot steer the terminal", () => {
  const root = folder({ "main.tf": 'output "a" { value = nope } # \x1b]0;title\x07 \x1b[31m' });
  assert.match(refuse(root, "plan", /nope/), /\\u001b\]0;title\\u0007 \\u001b\[31m/);
});

test("ui serves the page and the project's own files, to its own address only", async (t) => {
  const root = folder({ "main.tf": SMALL, ".env": "PRIVATE", "notes.txt": "PRIVATE" });
  const server = spawn(process.execPath, [CLI, "ui", "-json"], { cwd: root, env: { ...ENV, TF_VAR_token: "PRIVATE" } });
  t.after(() => server.kill());
  const [line] = await Promise.race([once(server.stdout, "data"), once(server.stderr, "data")]);
  const url = new URL(JSON.parse(line).url);
  assert.equal(url.hostname, "127.0.0.1");
  const request = async (path, headers) => {
    const [response] = await once(get({ host: url.hostname, port: url.port, path, headers }), "response");
    return { status: response.statusCode, body: Buffer.concat(await response.toArray()).toString() };
  };

  assert.match((await request(url.pathname + url.search)).body, /<html/i);
  write(root, { "more.tf": "# added since" });
  const { body } = await request(`${url.pathname}project.json`);
  assert.deepEqual(Object.keys(JSON.parse(body).input.files), ["main.tf", "more.tf"]);
  assert.doesNotMatch(body, /PRIVATE/);
  for (const path of [
    "/",
    "/project.json",
    ...[".env", "../../package.json", "..%2f..%2fpackage.json"].map((each) => url.pathname + each),
  ]) {
    assert.equal((await request(path)).status, 404, path);
  }
  assert.equal((await request(`${url.pathname}project.json`, { host: "example.invalid" })).status, 403);
  refuse(root, `ui -port=${url.port}`, /it is in use/);
});
