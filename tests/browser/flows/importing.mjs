import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { apply } from "knownafter";
import { UNITS } from "../../package/support.mjs";
import {
  button,
  copied,
  drop,
  editor,
  eventually,
  lacks,
  lane,
  newPage,
  onDisk,
  openFile,
  openPlayground,
  planText,
  ROOT,
  replaceSource,
  shows,
  storage,
  tab,
} from "../page.mjs";
import { contentOf } from "./sharing.mjs";

const PROJECT = {
  "main.tf": '\uFEFFmodule "app" {\r\n  source = "./modules/my app"\r\n}\r\n',
  "modules/my app/main.tf": 'resource "terraform_data" "motd" { input = file("${path.module}/motd.txt") }\n',
  "modules/my app/motd.txt": "olá",
};
const { state } = await apply({ files: { ...PROJECT, "modules/my app/motd.txt": "only-in-the-state" } });
const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");

async function assertKeptPrivate(page, secret, saved) {
  const { text, said } = await copied(page, "link");
  assert.match(said, /The link lacks the (state|plan) that you opened/);
  assert.doesNotMatch(contentOf(text), secret);
  await eventually(async () => assert.match(await storage(page), saved));
  assert.doesNotMatch(await storage(page), secret);
}

/** Starts `knownafter ui`, and opens its page. */
async function openUi(t, folder, ...flags) {
  const server = spawn(process.execPath, [`${ROOT}pkg-js/dist/cli.js`, "ui", "-json", ...flags], { cwd: folder });
  t.after(() => server.kill());
  const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
  const page = await newPage(t, { origins: [url] });
  await page.goto(url);
  return page;
}

export default function importing() {
  test("a dropped folder is planned on its state; the state and unused files go nowhere", async (t) => {
    const page = await openPlayground(t);
    const others = {
      "terraform.tfstate": state,
      "terraform.tfstate.backup": state,
      ".env": "unused-file",
      id_rsa: "unused-file",
    };
    await drop(page, onDisk(t, { ...PROJECT, ...others }));
    await shows(planText(page), /"only-in-the-state" -> "olá"/);
    await shows(page.locator(".notice"), /Opened 3 files and a state/);
    await tab(page, "State");
    await shows(page.locator(".state"), /1 object in the state that you opened[\s\S]*motd[\s\S]*only-in-the-state/);
    await tab(page, "Plan");
    await button(page, "Apply").click();
    await shows(planText(page), /No changes/);
    await assertKeptPrivate(page, /only-in-the-state|unused-file/, /motd/);
  });

  test("a Terragrunt unit is planned, and is still one in a link and after a reload", async (t) => {
    const folder = onDisk(t, UNITS);
    const page = await openPlayground(t);
    await drop(page, folder);
    await shows(planText(page), /aws_security_group\.web will be created[\s\S]*"web"/);
    await openFile(page, "main.tf");
    await replaceSource(page, 'variable "name" {}\noutput "name" { value = var.name }\n');
    await shows(planText(page), /name = "web"/);
    const { text: link, said } = await copied(page, "link");
    assert.match(said, /The link lacks the outputs of \.\.\/vpc/);
    assert.ok(!contentOf(link).includes(folder));
    await shows(planText(await openPlayground(t, link.slice(link.indexOf("#")))), /name = "web"/);
    await page.reload();
    await shows(planText(page), /name = "web"/);
  });

  test("a folder is picked, and a state is dropped on it", async (t) => {
    const page = await openPlayground(t);
    await button(page, "Open").click();
    await page.getByLabel("A folder").setInputFiles(onDisk(t, PROJECT));
    await shows(planText(page), /motd will be created/);
    await drop(page, join(onDisk(t, { "pulled.json": state }), "pulled.json"));
    await shows(planText(page), /motd will be updated/);
    await lacks(editor(page), /lineage/);
  });

  test("any root module and environment is chosen on the page, with its variables, workspace and release", async (t) => {
    const page = await openPlayground(t);
    const call = (name) =>
      `variable "size" {}\nmodule "${name}" {\n  source = "../../modules/app"\n  size = var.size\n}\n`;
    const folder = onDisk(t, {
      "stacks/db/main.tf": call("db"),
      "stacks/db/dev.tfvars": 'size = "small"',
      "stacks/db/prod.tfvars": 'size = "large"',
      "stacks/db/.terraform-version": "1.5.7\n",
      "stacks/db/.terraform/environment": "blue",
      "stacks/web/main.tf": call("web"),
      "modules/app/main.tf":
        'variable "size" {}\nresource "terraform_data" "a" { input = "${var.size} ${terraform.workspace}" }',
    });
    await drop(page, folder);
    await shows(planText(page), /module\.db\.terraform_data\.a[\s\S]*"small blue"/);
    assert.equal(await page.getByLabel("Release", { exact: true }).inputValue(), "1.5.7");
    await button(page, "Dismiss").click();
    await replaceSource(page, call("edited"));
    await page.getByLabel("Environment").selectOption("prod");
    await shows(planText(page), /module\.edited[\s\S]*"large blue"/);
    await lacks(page.locator(".file-tabs"), /dev\.tfvars/);
    await page.getByLabel("Root module").selectOption("infra/stacks/web/");
    await shows(planText(page), /module\.web\.terraform_data\.a/);
    await page.getByLabel("Root module").selectOption("infra/stacks/db/");
    await shows(planText(page), /module\.edited[\s\S]*"large blue"/);
    await page.reload();
    await shows(planText(page), /module\.edited[\s\S]*"large blue"/);
  });

  test("a file that is not text is used, and cannot be typed into", async (t) => {
    const page = await openPlayground(t);
    await drop(
      page,
      onDisk(t, { "main.tf": 'output "a" { value = filebase64("app.zip") }', "app.zip": Buffer.from([255, 0, 1]) }),
    );
    await shows(planText(page), /a = "\/wAB"/);
    await openFile(page, "app.zip");
    await editor(page).press("x");
    await shows(editor(page), /^This is not UTF-8 text/);
    assert.equal(await page.locator(".file-tabs .changed").count(), 0);
  });

  test("a real plan is explained alone, and then through its sources", async (t) => {
    const page = await openPlayground(t);
    await drop(page, join(onDisk(t, { "plan.json": fixture("real-plan.json") }), "plan.json"));
    await shows(page.locator("h1"), /A real plan/);
    await shows(lane(page, "apply"), /data\.local_file\.key[\s\S]*server/);
    await drop(page, onDisk(t, { "main.tf": fixture("real-plan.tf") }));
    await shows(page.locator(".chain"), /main\.tf:\d+[\s\S]*firewall[\s\S]*root cause/);
    await editor(page).press("Enter");
    await assertKeptPrivate(page, /AAAAexample/, /firewall/);
  });

  test("what cannot be opened is named, and nothing is lost", async (t) => {
    const page = await openPlayground(t);
    await replaceSource(page, 'resource "terraform_data" "mine" {}');
    const folder = onDisk(t, {
      "utf16.json": Buffer.from(`\uFEFF${fixture("real-plan.json")}`, "utf16le"),
      tfplan: Buffer.from([0x50, 0x4b, 3, 4, 0xff]),
      "notes.txt": "hello",
      "package.json": '{ "name": "not-a-plan" }',
    });
    const reasons = {
      "utf16.json": /UTF-16/,
      tfplan: /binary plan.*terraform show -json/,
      "notes.txt": /no \.tf file/,
      "package.json": /Nothing was opened.*terraform show -json/,
    };
    for (const [name, reason] of Object.entries(reasons)) {
      await drop(page, join(folder, name));
      await shows(page.locator(".notice"), reason);
    }
    await shows(planText(page), /terraform_data\.mine/);
    await shows(page.locator(".steps"), /Deploy[\s\S]*The cure/);
  });

  test("under `knownafter ui`, edits survive a reload until the folder changes", async (t) => {
    const variables = {
      "token.tf": 'variable "token" { sensitive = true }\nvariable "region" { default = "eu" }',
      "prod.vars": 'token = "hunter2"',
    };
    const folder = onDisk(t, { ...PROJECT, ...variables, "terraform.tfstate": state });
    const page = await openUi(t, folder, "-var-file=prod.vars", "-var=region=hunter2");
    await shows(planText(page), /motd will be updated/);
    const link = await copied(page, "link");
    assert.match(link.said, /-var-file=prod\.vars[\s\S]*lacks the state that you opened, the value of -var region/);
    assert.match(link.said, /plan differs from yours.*motd is created, where in yours it is updated/);
    assert.doesNotMatch(contentOf(link.text), /hunter2/);
    await replaceSource(page, "# emptied");
    await page.reload();
    await shows(planText(page), /motd will be destroyed/);
    await assertKeptPrivate(page, /only-in-the-state/, /emptied/);

    await button(page, "Apply").click();
    await shows(planText(page), /No changes/);
    writeFileSync(join(folder, "modules/my app/motd.txt"), "edited on disk");
    writeFileSync(join(folder, "terraform.tfstate"), state.replaceAll("only-in-the-state", "newer state"));
    await page.reload();
    await shows(planText(page), /"newer state" -> "edited on disk"/);
    await shows(page.locator(".notice"), /earlier work on it is under Examples/);
  });

  test("under `knownafter ui`, edits are saved on request, unless the file has changed", async (t) => {
    const folder = onDisk(t, { "main.tf": "# one\n" });
    const page = await openUi(t, folder);
    const save = async (text) => {
      await replaceSource(page, text);
      await button(page, "Save").click();
      await button(page, "Save to disk").click();
    };
    const onDiskNow = () => readFileSync(join(folder, "main.tf"), "utf8");
    for (const text of ["# two\n", "# three\n"]) {
      await save(text);
      await page.getByRole("dialog").waitFor({ state: "detached" });
      assert.equal(onDiskNow(), text);
    }
    writeFileSync(join(folder, "main.tf"), "# theirs\n");
    await save("# four\n");
    await shows(page.getByRole("alert"), /main\.tf.*Nothing was changed/);
    assert.equal(onDiskNow(), "# theirs\n");

    const post = (origin, edits) =>
      fetch(new URL("save", page.url()), {
        method: "POST",
        headers: { origin },
        body: JSON.stringify({ edits, before: {} }),
      });
    const own = new URL(page.url()).origin;
    assert.equal((await post("http://localhost:1", { "new.tf": "" })).status, 403);
    assert.equal((await post(own, { "new.tf": 1 })).status, 400);
    assert.match(await (await post(own, { "../out.tf": "" })).text(), /outside.*Nothing was changed/);
    assert.match(await (await post(own, { ".terraform/modules/a/main.tf": "" })).text(), /downloaded module/);
  });
}
