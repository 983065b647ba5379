// The language server, through its protocol.
import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client, uriOf } from "./lsp-client.mjs";
import { CURABLE, commit, ENV, folder, git, read, trap, UNITS, write } from "./support.mjs";

const crlf = (text) => text.replaceAll("\n", "\r\n");

/** Gives the client and the paths of the files, which are open. */
async function edit(t, root, ...names) {
  const client = await Client.start([root], { env: { ...ENV, XDG_CACHE_HOME: folder() } });
  t.after(async () => {
    assert.deepEqual(client.logged, []);
    assert.equal(await client.stop(), 0);
  });
  const paths = names.map((name) => join(root, name));
  for (const path of paths) await client.open(path);
  return [client, ...paths];
}

const shown = async (client, path, text) => (await client.hover(path, text))?.contents.value;
const codes = (client, path) => (client.diagnostics.get(path) ?? []).map(({ code }) => code);
const hintBecomes = (client, path, name, label) => client.until(async () => (await client.hints(path))[name] === label);
const lensOf = async (client, path) =>
  (await client.request("textDocument/codeLens", { textDocument: { uri: uriOf(path) } }))[0].command.title;

const SERVICE = {
  "modules/service/main.tf": `variable "name" {}
variable "copies" { default = 1 }

resource "terraform_data" "copy" {
  count            = var.copies
  triggers_replace = "\${var.name}-\${count.index}"
}
`,
  "app/main.tf": `variable "copies" {}

module "service" {
  source   = "../modules/service"
  for_each = toset(["api", "web"])
  name     = each.key
  copies   = var.copies
}
`,
  "app/dev.tfvars": "copies = 1\n",
  "app/prod.tfvars": "copies = 3\n",
  "tools/main.tf": 'module "one" {\n  source = "../modules/service"\n  name   = "tool"\n}\n',
};

test("hints tell what the unsaved text does to the last commit, and nothing is written", async (t) => {
  const root = commit(folder({ "main.tf": trap() }));
  utimesSync(join(root, "main.tf"), 0, 0);
  const index = statSync(join(root, ".git/index")).mtimeMs;
  const [client, main] = await edit(t, root, "main.tf");
  assert.deepEqual(await client.hints(main), { app: "no change", main: "read at plan", web: "no change" });
  await client.replace(main, "= 7", "= 14");
  assert.deepEqual(await client.hints(main), { app: "~ update", main: "read at apply", web: "-/+ replace" });
  assert.match((await client.inlayHints(main))[1].tooltip, /depends_on.*aws_cloudwatch_log_group\.app.* against \w{7}/);
  assert.match(await shown(client, main, '"aws_security_group"'), /replace[\s\S]*1\. [\s\S]*`retention_in_days`/);
  await client.close(main);
  await client.open(main);
  assert.equal((await client.hints(main)).web, "no change");
  assert.equal(read(main), trap());
  assert.deepEqual(readdirSync(root).sort(), [".git", "main.tf"]);
  assert.equal(statSync(join(root, ".git/index")).mtimeMs, index);
});

test("outside git, and in a file that was never saved, hints start from nothing", async (t) => {
  const [client, main] = await edit(t, folder({ "main.tf": trap() }), "main.tf");
  assert.deepEqual(await client.hints(main), { app: "+ create", main: "read at apply", web: "+ create" });
  assert.match(await lensOf(client, main), /from nothing$/);
  const other = join(main, "../other.tf");
  await client.open(
    other,
    'resource "terraform_data" "none" {\n  count = 0\n}\nmodule "far" {\n  source = "a/b/c"\n}\n',
  );
  assert.deepEqual(await client.hints(other), {
    none: "no instances",
    far: "not installed, so the effect is not known",
  });
});

test("a last commit that cannot be planned is not passed off as an empty one", async (t) => {
  const root = commit(folder({ "main.tf": `${trap()}output "a" { value = local.lost }\n` }));
  const [client, main] = await edit(t, write(root, { "main.tf": trap() }), "main.tf");
  assert.equal((await client.hints(main)).web, "+ create (from nothing)");
  assert.match(await lensOf(client, main), /last commit cannot be planned: Reference to undeclared local value/);
});

test("a shared module has counts and values for each instance, in the root and environment that are chosen", async (t) => {
  const root = commit(folder(SERVICE));
  const [client, service, app, prod] = await edit(t, root, "modules/service/main.tf", "app/main.tf", "app/prod.tfvars");
  const roots = await client.command("roots", service);
  assert.deepEqual(
    roots.map(({ label, chosen }) => [label, chosen]),
    [
      ["app (dev)", true],
      ["app (prod)", false],
      ["tools", false],
    ],
  );
  assert.deepEqual(await client.hints(service), { copy: "2 instances: no change" });

  client.connection.onRequest("window/showMessageRequest", ({ actions }) => actions[1]);
  await client.command("chooseRoot", service);
  assert.match(await lensOf(client, app), /^Planned in app \(prod\), against/);
  await client.replace(prod, "3", "2");
  await client.replace(app, "each.key", 'each.key == "web" ? "www" : each.key');
  assert.deepEqual(await client.hints(service), { copy: "4 instances: -/+ 2 to replace, - 2 to destroy" });
  assert.deepEqual(await client.hints(app), { service: "2 instances: -/+ 2 to replace, - 2 to destroy" });
  const values = await shown(client, service, "triggers_replace");
  assert.match(values, /In `module.service\["web"\].terraform_data.copy\[1\]`:\s+```terraform\n"www-1"/);
  assert.match(values, /Changing `triggers_replace` forces replacement/);

  await client.command("chooseRoot", service, roots[2].id);
  assert.deepEqual(await client.hints(service), { copy: "1 instance: no change" });
  assert.match(await lensOf(client, app), /app \(prod\)/);
  await assert.rejects(client.command("chooseRoot", service, "nowhere"), /not planned in nowhere, but in app \(dev\)/);
  const sources = await client.actions(service, client.rangeOf(service, "name"), "source");
  assert.deepEqual(
    sources.map(({ command }) => command.command),
    ["knownafter.chooseRoot", "knownafter.showPlan"],
  );
});

test("hover gives chains, labels stand-ins, hides secrets and keeps text as text", async (t) => {
  const source = `variable "password" {
  default   = "hunter2-secret"
  sensitive = true
}
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
  enable_dns_support = true
  lifecycle { ignore_changes = [enable_dns_support] }
}
data "aws_caller_identity" "me" {}
locals {
  vpc     = aws_vpc.main.id
  later   = local.vpc
  account = data.aws_caller_identity.me.account_id
  login   = "admin:\${var.password}"
  markup  = "\`\`\` [a](command:x)"
}
`;
  const [client, main] = await edit(t, folder({ "main.tf": source }), "main.tf");
  assert.match(
    await shown(client, main, "= local.vpc"),
    /unknown until apply[\s\S]*2\. `aws_vpc.main[\s\S]*main\.tf#L\d+/,
  );
  assert.match(await shown(client, main, "account_id"), /\(stand-in\)[\s\S]*made one up/);
  for (const place of ["login", "var.password", "default", "hunter2"]) {
    assert.match(await shown(client, main, place), /sensitive/);
    assert.doesNotMatch(await shown(client, main, place), /hunter2/);
  }
  assert.match(await shown(client, main, "markup"), /````terraform\n"``` \[a\]\(command:x\)"\n````$/);
  assert.match(await shown(client, main, "cidr_block"), /Changing `cidr_block` forces replacement/);
  assert.match(await shown(client, main, "tags"), /does not force replacement/);
  assert.match(await shown(client, main, "enable_dns_support"), /does nothing, because of `ignore_changes`/);
  assert.equal(await client.hover(main, "locals"), null);

  await client.replace(main, "sensitive = true", "sensitive = true +");
  assert.doesNotMatch((await shown(client, main, "login")) ?? "", /hunter2/);
});

test("positions count UTF-16 units, with CRLF and a byte order mark", async (t) => {
  const source = crlf(`locals { é = { "😀😀" = "a", other = upper("b") } }
resource "terraform_data" "a" { # 😀
  input = ["😀", local.é.other, element([], 0)]
}
resource "terraform_data" "b" { # 😀😀
}
`);
  const [client, main] = await edit(t, folder({ "main.tf": `\uFEFF${source}` }), "main.tf");
  const { range, contents } = await client.hover(main, "local.é.other");
  assert.deepEqual(range, client.rangeOf(main, "local.é.other"));
  assert.match(contents.value, /"B"/);
  const [error] = await client.until(() => client.diagnostics.get(main));
  assert.match(client.document(main).getText(error.range), /^element\(/);
  await client.replace(main, ", element([], 0)", "");
  const positions = (await client.inlayHints(main)).map(({ position }) => position);
  assert.deepEqual(positions, [client.rangeOf(main, "# 😀").end, client.rangeOf(main, "# 😀😀").end]);
  await client.until(() => client.diagnostics.get(main).length === 0);
});

test("while one block is broken, the rest of the file keeps its hints and findings", async (t) => {
  const source = `${trap()}\nresource "terraform_data" "alone" {\n  input = 1\n}\n`;
  const [client, main] = await edit(t, commit(folder({ "main.tf": source })), "main.tf");
  const [{ range }] = await client.until(() => client.diagnostics.get(main));
  await client.hints(main);
  await client.replace(main, 'name              = "app"', '\n  name = "app');
  await client.replace(main, "input = 1", "input = 2");
  const stale = { app: "no change (stale)", main: "read at plan (stale)", web: "no change (stale)", alone: "~ update" };
  assert.deepEqual(await client.hints(main), stale);

  await client.replace(main, "input = 2", "input = 1");
  await client.until(() => client.diagnostics.get(main)[0]?.range.start.line === range.start.line + 1);
  assert.deepEqual(codes(client, main), ["needless-change"]);

  await client.replace(main, '"app\n', '"app"\n');
  for (const broken of [
    "input = ",
    "input = local.",
    "input = var.lost",
    "inpu = 1",
    "input = [1,",
    "count = (",
    "a {",
  ]) {
    await client.replace(main, "input = 1", broken);
    const { alone = "stale", ...rest } = await client.hints(main);
    assert.deepEqual(rest, { app: "no change", main: "read at plan", web: "no change" }, broken);
    assert.match(alone, /stale/, broken);
    await client.replace(main, `"alone" {\n  ${broken}`, '"alone" {\n  input = 1');
  }
});

test("a finding has its rule and its chain, follows .knownafter.hcl, and can be silenced", async (t) => {
  const root = folder({ "main.tf": crlf(trap()) });
  const [client, main] = await edit(t, root, "main.tf");
  const [finding] = await client.until(() => client.diagnostics.get(main));
  assert.deepEqual([finding.code, finding.source, finding.severity], ["needless-change", "knownafter", 1]);
  assert.equal(finding.range.start.line, client.rangeOf(main, "depends_on").start.line);
  const lines = finding.relatedInformation.map(({ location }) => [location.uri, location.range.start.line]);
  assert.deepEqual(lines[0], [uriOf(main), client.rangeOf(main, "vpc_id").start.line]);
  assert.ok(lines.length >= 3);

  write(root, { ".knownafter.hcl": 'rules {\n  needless-change = "note"\n}\n' });
  await client.until(() => client.diagnostics.get(main)[0].severity === 3);
  write(root, { ".knownafter.hcl": "nonsense = true\n" });
  await client.until(() => /not planned.*\.knownafter\.hcl:1/.test(client.diagnostics.get(main)[0]?.message));
  rmSync(join(root, ".knownafter.hcl"));
  await client.until(() => codes(client, main)[0] === "needless-change");

  const actions = await client.actions(main, finding.range);
  assert.match(actions[0].title, /\(gives up: .*aws_cloudwatch_log_group\.app/);
  assert.ok(!actions[0].isPreferred);
  await client.apply(actions.find(({ title }) => title === "Silence needless-change here").edit);
  const silenced = trap().replace("  depends_on", "  # knownafter:ignore needless-change\n$&");
  assert.equal(client.document(main).getText(), crlf(silenced));
  await client.until(() => codes(client, main).length === 0);
});

test("errors that only a plan finds are reported, and syntax errors are left to others", async (t) => {
  const source = `variable "size" { default = 1 }
resource "terraform_data" "a" {
  lifecycle {
    precondition {
      condition     = var.size > 1
      error_message = "Too small."
    }
  }
}
output "typing" {
  value = var.
}
`;
  const [client, main] = await edit(t, folder({ "main.tf": source }), "main.tf");
  const errors = await client.until(() => client.diagnostics.get(main));
  assert.deepEqual(
    errors.map(({ range }) => range),
    [client.rangeOf(main, "var.size > 1")],
  );
  assert.match(errors[0].message, /precondition failed.*Too small\.\nIn terraform_data\.a/);
  await client.close(main);
  await client.until(() => client.diagnostics.get(main).length === 0);
});

const ACROSS = {
  "app/main.tf": `resource "aws_sqs_queue" "jobs" {
  name = "jobs"
}

module "worker" {
  source     = "../worker"
  queue      = aws_sqs_queue.jobs.name
  depends_on = [aws_sqs_queue.jobs]
}
`,
  "worker/main.tf": `\uFEFF${crlf(`variable "queue" {}

data "aws_sqs_queue" "jobs" {
  name = var.queue
}

resource "terraform_data" "worker" {
  triggers_replace = ["😀", data.aws_sqs_queue.jobs.arn]
}`)}`,
};

async function fixFor(client, path, start) {
  const [finding] = await client.until(() => client.diagnostics.get(path));
  return (await client.actions(path, finding.range)).find(({ title }) => title.startsWith(start));
}

test("a proven fix removes the finding, also by editing a file that is not open or making a new one", async (t) => {
  const root = folder({ ...ACROSS, "own/main.tf": CURABLE });
  const [client, app, own] = await edit(t, root, "app/main.tf", "own/main.tf");
  const worker = join(root, "worker/main.tf");
  const { edit: across } = await fixFor(client, app, "Pass");
  const edited = Object.fromEntries(across.documentChanges.map(({ textDocument }) => Object.values(textDocument)));
  assert.deepEqual(edited, { [uriOf(app)]: 1, [uriOf(worker)]: null });
  await client.apply(across);
  await client.until(() => codes(client, app).length === 0);
  assert.match(client.document(worker).getText(), /\["😀", var\.\w+\]\r\n\}$/);
  assert.doesNotMatch(client.document(worker).getText(), /[^\r]\n|\uFEFF|^data/m);
  assert.equal(read(worker), ACROSS["worker/main.tf"]);

  const { edit: creating } = await fixFor(client, own, "Replace");
  assert.ok(creating.documentChanges.some(({ kind }) => kind === "create"));
  await client.apply(creating);
  await client.until(() => codes(client, own).length === 0);
  assert.deepEqual(readdirSync(join(root, "own")), ["main.tf"]);
});

test("a fix that would break another caller of the module is not offered", async (t) => {
  const other = 'module "worker" {\n  source = "../worker"\n  queue  = "other"\n}\n';
  const [client, app] = await edit(t, folder({ ...ACROSS, "other/main.tf": other }), "app/main.tf");
  assert.equal(await fixFor(client, app, "Pass"), undefined);
  assert.ok(await fixFor(client, app, "Silence"));
});

test("the fix command asks the editor to make every safe fix", async (t) => {
  const [client, main] = await edit(t, folder({ "main.tf": CURABLE }), "main.tf");
  client.connection.onRequest("workspace/applyEdit", ({ edit }) => client.apply(edit).then(() => ({ applied: true })));
  await client.command("fix", main);
  assert.notEqual(client.document(main).getText(), CURABLE);
  await assert.rejects(client.command("fix", main), /No safe fix/);
});

test("it follows files, commits and branches on the disk", async (t) => {
  const source =
    'variable "size" { default = 1 }\nresource "terraform_data" "a" {\n  input = [var.size, file("motd.txt")]\n}\n';
  const root = commit(folder({ "main.tf": source, "motd.txt": "hello" }));
  const [client, main] = await edit(t, root, "main.tf");
  assert.equal((await client.hints(main)).a, "no change");
  write(root, { "motd.txt": "goodbye" });
  await hintBecomes(client, main, "a", "~ update");
  commit(root);
  await hintBecomes(client, main, "a", "no change");
  write(root, { "terraform.tfvars": "size = 2\n" });
  await hintBecomes(client, main, "a", "~ update");
  rmSync(join(root, "terraform.tfvars"));
  await hintBecomes(client, main, "a", "no change");
  git(root, "reset", "--soft", "HEAD^");
  await hintBecomes(client, main, "a", "~ update");
});

test("workspace folders come and go, and may call each other or be reached through a link", async (t) => {
  const top = folder(SERVICE);
  const link = join(folder(), "link");
  symlinkSync(top, link);
  const [client, service] = await edit(t, join(link, "modules"), "service/main.tf");
  assert.match(await lensOf(client, service), /^Planned in service,/);
  const app = { uri: uriOf(join(link, "app")), name: "app" };
  await client.notify("workspace/didChangeWorkspaceFolders", { event: { added: [app], removed: [] } });
  await client.command("chooseRoot", service, "app (prod)");
  assert.deepEqual(await client.hints(service), { copy: "6 instances: + 6 to create" });
  write(top, { "app/prod.tfvars": "copies = -1\n" });
  await client.until(() => /Invalid count/.test(client.diagnostics.get(service)?.[0]?.message));
  await client.notify("workspace/didChangeWorkspaceFolders", { event: { added: [], removed: [app] } });
  await hintBecomes(client, service, "copy", "1 instance: + create");
});

test("an answer that an edit overtakes is dropped", async (t) => {
  const [client, main] = await edit(t, commit(folder({ "main.tf": trap() })), "main.tf");
  const overtaken = assert.rejects(client.inlayHints(main), { code: -32801 });
  await client.replace(main, "= 7", "= 14");
  await overtaken;
  assert.equal((await client.hints(main)).app, "~ update");
});

test("the plan and its picture are served with the unsaved text, and cannot be saved from there", async (t) => {
  const [client, main] = await edit(t, commit(folder({ "main.tf": trap() })), "main.tf");
  const opened = [];
  client.connection.onRequest("window/showDocument", ({ uri }) => ({ success: opened.push(uri) > 0 }));
  await client.replace(main, "= 7", "= 14");
  const { url } = await client.command("showPlan", main);
  await client.command("showPlan", main);
  assert.deepEqual(opened, [url, url]);
  const { input } = await (await fetch(new URL("project.json", url))).json();
  assert.equal(input.files["main.tf"], trap(14));
  assert.match(input.state, /"retention_in_days": ?7/);
  const body = JSON.stringify({ edits: { "main.tf": "" }, before: { "main.tf": trap() } });
  const saved = await fetch(new URL("save", url), { method: "POST", headers: { origin: new URL(url).origin }, body });
  assert.match(await saved.text(), /make the edits there/);
  assert.equal(read(main), trap());
});

test("a Terragrunt unit follows unsaved edits to its inputs, and to a unit that it depends on", async (t) => {
  const names = ["modules/app/main.tf", "live/app/terragrunt.hcl", "live/vpc/terragrunt.hcl"];
  const [client, module, app, vpc] = await edit(t, commit(folder(UNITS)), ...names);
  assert.deepEqual(await client.hints(module), { web: "no change" });
  assert.match(await lensOf(client, app), /^Planned in live\/app, against/);
  await client.replace(app, '"web"', '"www"');
  assert.deepEqual(await client.hints(module), { web: "-/+ replace" });
  assert.match(await shown(client, module, "var.name"), /"www"/);
  await client.replace(app, '"www"', '"web"');
  assert.deepEqual(await client.hints(module), { web: "no change" });
  await client.replace(vpc, "10.0", "10.1");
  assert.deepEqual(await client.hints(module), { web: "-/+ replace (rests on a stand-in)" });
  await client.replace(app, "outputs.id", "outputs.lost");
  await client.until(() => client.diagnostics.get(app)?.some(({ message }) => /lost/.test(message)));
});
