// The language server in real editors. `npm run test:editors` installs them and runs this.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { isolateFromNetwork } from "../conformance/workspace.mjs";
import { CLI, commit, ENV, folder, mustRun, ROOT, read, trap, write } from "../package/support.mjs";

isolateFromNetwork();

const { EDITOR_PROGRAMS, EDITOR_VSIX, EDITOR_SCREENSHOTS, KNOWNAFTER_CHROMIUM } = process.env;
const home = folder();
symlinkSync(CLI, join(home, "knownafter"));
const env = {
  HOME: home,
  XDG_CONFIG_HOME: home,
  XDG_DATA_HOME: home,
  PATH: [home, EDITOR_PROGRAMS, ENV.PATH].join(delimiter),
};

const FILES = {
  "main.tf": `${trap()}
module "queues" {
  source = "./modules/queue"
  names  = var.queues
}

variable "queues" {
  type = set(string)
}
`,
  "modules/queue/main.tf": `variable "names" {
  type = set(string)
}

resource "aws_sqs_queue" "this" {
  for_each = var.names
  name     = "app-\${each.key}"
}
`,
  "dev.tfvars": 'queues = ["mail"]\n',
  "prod.tfvars": 'queues = ["mail", "orders", "reports"]\n',
};
const project = () => commit(write(join(folder(), "shop"), FILES));

test("Neovim, set up as the manual says", () => {
  write(home, { "init.lua": /```lua\n([\s\S]*?)```/.exec(read(ROOT, "docs/editors.md"))[1] });
  const args = ["--headless", "-u", join(home, "init.lua"), "-l", join(ROOT, "tests/editors/neovim.lua")];
  const { hover, ...seen } = JSON.parse(mustRun(project(), join(EDITOR_PROGRAMS, "nvim"), args, { env }));
  assert.match(hover, /Changing `vpc_id` forces replacement[\s\S]*unknown until apply/);
  assert.deepEqual(seen, {
    clean: ["no change", "read at plan", "no change", "no change"],
    edited: ["~ update", "read at apply", "-/+ replace", "no change"],
    finding: "needless-change",
    fixed: ["~ update", "read at plan", "no change", "no change"],
    cleared: true,
    dev: ["1 instance: no change"],
    prod: ["3 instances: no change"],
  });
});

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.hover.above": false,
  "workbench.reduceMotion": "on",
  "files.autoSave": "off",
  "extensions.autoCheckUpdates": false,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
};

/** Gives its address. */
async function startCodeServer(t) {
  const program = join(EDITOR_PROGRAMS, "code-server");
  write(home, { "code-server/User/settings.json": JSON.stringify(SETTINGS) });
  mustRun(home, program, ["--install-extension", EDITOR_VSIX], { env });
  const quiet = ["telemetry", "update-check", "workspace-trust", "getting-started-override"].map(
    (it) => `--disable-${it}`,
  );
  const options = { env: { ...ENV, ...env }, stdio: ["ignore", "pipe", "ignore"], detached: true };
  const server = spawn(program, ["--bind-addr=127.0.0.1:0", "--auth=none", ...quiet], options);
  t.after(() => process.kill(-server.pid));
  const lines = createInterface(server.stdout);
  const listening = new Promise((resolve) =>
    lines.on("line", (line) => /listening on http/.test(line) && resolve(/http:\S+/.exec(line)[0])),
  );
  return Promise.race([listening, once(server, "exit").then(() => assert.fail("code-server ended"))]);
}

test("the extension in code-server", async (t) => {
  const url = await startCodeServer(t);
  const browser = await chromium.launch({ executablePath: KNOWNAFTER_CHROMIUM });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1100, height: 620 } });
  page.setDefaultTimeout(40_000);
  mkdirSync(EDITOR_SCREENSHOTS, { recursive: true });
  const screenshot = (name) =>
    page.screenshot({ path: join(EDITOR_SCREENSHOTS, `${name}.png`), animations: "disabled" });
  const inEditor = (text) => page.locator(".monaco-editor .view-lines").getByText(text).first();
  async function pick(key, text, entry = text) {
    if (key) await page.keyboard.press(key);
    await page.locator(".quick-input-box input").pressSequentially(text);
    await page.locator(".quick-input-list").getByText(entry).first().click();
  }
  async function goTo(place) {
    await page.keyboard.press("Control+g");
    await page.locator(".quick-input-box input").fill(`:${place}`);
    await page.keyboard.press("Enter");
  }

  try {
    await page.goto(`${url}?folder=${project()}`);
    await page.getByRole("treeitem", { name: "main.tf" }).dblclick();
    await inEditor("read at plan").waitFor();
    await page.keyboard.press("Control+b");
    await goTo("3:24");
    await page.keyboard.type("0");
    await inEditor("-/+ replace").waitFor();
    await page.locator(".squiggly-error").first().waitFor();
    await page.getByText("Planned in shop (dev)").waitFor();
    await goTo("13:4");
    await pick("F1", "Show or Focus Hover");
    await page.locator(".monaco-hover").getByText("unknown until apply").waitFor();
    await screenshot("hover");
    await page.keyboard.press("Escape");

    await page.getByText("Show the plan").click();
    const plan = page.frameLocator("iframe.webview").frameLocator("#active-frame").frameLocator("iframe");
    await plan
      .getByRole("region", { name: "Picture of the run" })
      .getByText("aws_security_group.web")
      .first()
      .waitFor();
    await screenshot("plan");
    await pick("F1", "View: Close Editor");

    await goTo("8:20");
    await page.keyboard.press("Control+.");
    await page.locator(".action-widget").getByText("Silence needless-change here").waitFor();
    await screenshot("fixes");
    await page.keyboard.press("Enter");
    await inEditor("read at plan").waitFor();
    await page.locator(".squiggly-error").first().waitFor({ state: "detached" });

    await pick("Control+p", "queue/main", "main.tf");
    await inEditor("1 instance").waitFor();
    await page.getByText("Planned in shop (dev)").click();
    await pick(undefined, "prod", "shop (prod)");
    await inEditor("3 instances").waitFor();
    await goTo("7:4");
    await pick("F1", "Show or Focus Hover");
    await page.locator(".monaco-hover").getByText("app-orders").waitFor();
  } finally {
    await screenshot("last");
  }
});
