import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { preview } from "vite";
import { serveFolder } from "../../support/browser.mjs";
import {
  button,
  deleteLine,
  editor,
  lacks,
  lane,
  newPage,
  planText,
  ROOT,
  shows,
  site,
  storage,
  verdict,
} from "../page.mjs";

const EXAMPLES = `
<div style="height: 4000px">Far above</div>
<knownafter-example id="editable" editable playground="${site.url}" style="--knownafter-background: rgb(255, 250, 240)">
  <pre data-file="main.tf"><code>
    resource "terraform_data" "a" { input = "&lt;b&gt;one&lt;/b&gt;" }
    module "m" {
      source     = "./m"
      depends_on = [terraform_data.a]
    }
  </code></pre>
  <pre data-file="m/main.tf"><code>data "external" "b" { program = ["x"] }</code></pre>
</knownafter-example>
<knownafter-example id="fixed" release="0.12.31">
  <pre>
    resource "null_resource" "a" {}
    data "template_file" "b" {
      template   = "x"
      depends_on = [null_resource.a]
    }
  </pre>
  <pre data-step="2" data-title="Again"></pre>
</knownafter-example>
<knownafter-example id="wrong"><pre data-step="soon">locals {}</pre></knownafter-example>`;

/** A docs page on one origin, with the package's script on another, as on a CDN. */
async function openHostPage(t, options) {
  const build = { outDir: `${ROOT}pkg-js/dist` };
  const cdn = await preview({
    configFile: false,
    logLevel: "silent",
    appType: "mpa",
    build,
    preview: { host: "127.0.0.1", port: 0, cors: true },
  });
  const [scripts] = cdn.resolvedUrls.local;
  const folder = mkdtempSync(join(tmpdir(), "knownafter-host-"));
  const style = "<style>button, p { display: none }</style>";
  writeFileSync(
    join(folder, "index.html"),
    `<!doctype html>${style}<script type="module" src="${scripts}embed.js"></script>${EXAMPLES}`,
  );
  const host = await serveFolder(folder);
  const page = await newPage(t, { origins: [host.url, scripts, site.url], ...options });
  t.after(async () => {
    await Promise.all([cdn.close(), host.close()]);
    rmSync(folder, { recursive: true });
  });
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  await page.goto(host.url);
  return { page, requested };
}

export default function embedding() {
  test("one script tag brings examples to life when they are reached, with one engine", async (t) => {
    const { page, requested } = await openHostPage(t);
    const [editable, fixed] = [page.locator("#editable"), page.locator("#fixed")];
    await page.evaluate(() =>
      customElements.whenDefined("knownafter-example").then(() => new Promise(requestAnimationFrame)),
    );
    assert.equal(page.workers().length, 0);
    assert.ok(!requested.some((url) => url.endsWith(".wasm")));

    await editable.scrollIntoViewIfNeeded();
    await shows(lane(editable, "apply"), /data\.external\.b/);
    await shows(editable.locator(".file-tabs"), /m\/main\.tf/);
    const background = await editable.locator(".example").evaluate((it) => getComputedStyle(it).backgroundColor);
    assert.equal(background, "rgb(255, 250, 240)");
    await deleteLine(editable, "depends_on");
    await shows(lane(editable, "plan"), /data\.external\.b/);
    await button(editable, "Plan").click();
    await shows(planText(editable), /"<b>one<\/b>"/);

    await fixed.scrollIntoViewIfNeeded();
    await shows(verdict(fixed), /1 read waits/);
    await shows(fixed.locator(".foot"), /Terraform 0\.12\.31/);
    await editor(fixed).pressSequentially("typed");
    await lacks(editor(fixed), /typed/);
    await fixed.evaluate((element) => element.setAttribute("release", "1.15.5"));
    await shows(verdict(fixed), /No read waits/);
    await shows(page.locator("#wrong pre"), /locals/);
    assert.equal(page.workers().length, 1);
    assert.equal(await storage(page), "{}");

    const [opened] = await Promise.all([page.context().waitForEvent("page"), editable.getByRole("link").click()]);
    await shows(lane(opened, "plan"), /data\.external\.b/);
  });

  test("without JavaScript an example is a code block", async (t) => {
    const { page } = await openHostPage(t, { javaScriptEnabled: false });
    assert.ok(await page.locator("#editable pre").first().isVisible());
    await page.goto(`${site.url}read-timing.html`);
    await shows(page.locator("knownafter-example").first(), /random_pet[\s\S]*by_name will be read during apply/);
    await lacks(page.locator("main"), /# expect/);
  });

  test("the page on read timing has live examples", async (t) => {
    const page = await newPage(t);
    await page.goto(`${site.url}read-timing.html`);
    const example = page.locator("knownafter-example").nth(1);
    await example.scrollIntoViewIfNeeded();
    await shows(verdict(example), /causes 1 replacement/);
    await button(example, "Apply").click();
    await shows(verdict(example), /no resource changes/);
    await button(example, "Restore").click();
    await shows(verdict(example), /causes 1 replacement/);
  });
}
