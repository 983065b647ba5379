import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button,
  editor,
  inView,
  lacks,
  lane,
  linkTo,
  openPlayground,
  planText,
  replaceSource,
  shows,
  site,
  tab,
  verdict,
} from "../page.mjs";

export default function explaining() {
  test("the page opens on a deferred read and the replacement that it causes", async (t) => {
    const page = await openPlayground(t);
    await shows(verdict(page), /1 read waits for apply, which causes 1 replacement/);
    await shows(lane(page, "plan"), /data\.local_file\.image/);
    await shows(lane(page, "apply"), /firewall[\s\S]*data\.local_file\.key[\s\S]*server/);
    await shows(page.locator(".arrow-label"), /holds back: depends_on/);
    await shows(page.locator(".badge"), /^plan\napply$/);
    await shows(page.locator(".signs .sign"), /^-\/\+\n<=\n-\/\+$/);
    await shows(planText(page), /null_resource\.server must be replaced/);
    await shows(page.locator(".legend"), /<= read during apply/);
    await shows(page.locator(".link"), /server.*\s*main[\s\S]*local_file\.key[\s\S]*"80" to "443"[\s\S]*root cause/);
  });

  test("a cycle lists its edges, and an edit with no effect says why", async (t) => {
    const data = (name, body) => `resource "terraform_data" "${name}" {\n  ${body}\n}\n`;
    const ignored = (input) => ({ "main.tf": data("a", `input = ${input}\n  lifecycle { ignore_changes = [input] }`) });
    const page = await openPlayground(t, linkTo([ignored(1), ignored(2)]));
    await shows(page.locator(".link"), /changes from 1 to 2, but it is in ignore_changes/);
    await replaceSource(page, data("a", "input = terraform_data.b.id") + data("b", "input = terraform_data.a.id"));
    await button(page.locator(".error-causes"), "main.tf:5").click();
    await shows(page.locator(".revealed"), /terraform_data\.a\.id/);
  });

  test("a card, a badge, a gutter symbol and a plan line each ask why, and a link jumps to its source", async (t) => {
    const page = await openPlayground(t);
    const question = page.locator(".question");
    await lane(page, "plan").click();
    await shows(question, /data\.local_file\.image read during plan/);
    await page.locator(".badge.apply").click();
    await shows(question, /data\.local_file\.key wait for apply/);
    await page.locator(".signs .sign").first().click();
    await shows(question, /firewall replaced/);
    await planText(page).getByText("(known after apply)").last().click();
    await shows(question, /server replaced/);
    await page.locator(".link button", { hasText: "main.tf:11" }).click();
    await shows(page.locator(".revealed"), /null_resource\.firewall/);
  });

  test("every example in the gallery opens and is drawn", async (t) => {
    const page = await openPlayground(t);
    await button(page, "Examples").click();
    await page.locator(".tile").first().waitFor();
    const titles = await page.locator(".example-group:not(:last-child) .tile strong").allInnerTexts();
    assert.ok(titles.length >= 12);
    for (const title of titles) {
      await page.locator(".tile", { hasText: title }).click();
      await page.getByRole("heading", { name: title, level: 1 }).waitFor();
      await page.locator('.results[aria-busy="false"][data-stale="false"] .card').first().waitFor();
      await button(page, "Examples").click();
    }
  });

  test("a large plan is drawn as the paths that matter", async (t) => {
    const many = Array.from({ length: 60 }, (_, n) => n).map(
      (n) => `resource "terraform_data" "user_${n}" { input = data.external.lookup[${n}].id }`,
    );
    const source = `resource "terraform_data" "root" {}
      data "external" "lookup" {
        count      = 300
        program    = ["x"]
        depends_on = [terraform_data.root]
      }
      ${many.join("\n")}`;
    const page = await openPlayground(t, linkTo([{ "main.tf": source }]));
    await shows(lane(page, "apply"), /data\.external\.lookup\[\*\]\s+300 ×/);
    await shows(page.locator(".lane.apply .lane-title"), /others not drawn/);
    assert.ok((await page.locator(".card").count()) <= 16);
    await page.locator(".signs .sign").last().click();
    await shows(page.locator(".card.chosen"), /terraform_data\.user_\d\d/);
    await shows(planText(page).locator(".chosen"), /user_\d\d will be created/);
    await button(page, "draw more").click();
    await page.locator(".card").nth(20).waitFor();
  });

  test("a long plan keeps its page when a change that starts on the page before is clicked", async (t) => {
    const source = 'resource "terraform_data" "a" {\n  count = 3\n  input = range(900)\n}';
    const more = '\nresource "terraform_data" "z" {}';
    const page = await openPlayground(t, linkTo([{ "main.tf": source + more }]));
    await page.locator(".signs .sign").last().click();
    await shows(planText(page).locator(".chosen"), /terraform_data\.z will be created/);
    const earlier = await planText(page).locator(".more").first().innerText();
    await planText(page).locator(".line").first().click();
    await shows(page.locator(".question"), /terraform_data\.a\[1\]/);
    assert.equal(await planText(page).locator(".more").first().innerText(), earlier);
  });

  test("a fix is shown as a diff, scrolled to once it is applied, and can be undone", async (t) => {
    const page = await openPlayground(t, "#example=azure-location", { viewport: { width: 390, height: 600 } });
    const before = await editor(page).innerText();
    await tab(page, "Findings");
    await shows(page.locator(".finding"), /A needless change/);
    await shows(page.locator(".fix .diff").first(), /\n-.*data\.azurerm_resource_group[\s\S]*\n\+/);
    await page.locator('.fix button[aria-disabled="false"]').first().click();
    await inView(page.locator(".revealed").first());
    await lacks(verdict(page), /replacement/);
    await shows(page.locator(".panel"), /No traps found/);
    await button(page, "Undo").click();
    await shows(verdict(page), /1 replacement/);
    assert.equal(await editor(page).innerText(), before);
  });

  test("the release picker replays the history, and releases compare side by side", async (t) => {
    const page = await openPlayground(t, "#example=depends-on-in-0-12");
    await shows(planText(page), /null_resource\.machine must be replaced/);
    await page.getByLabel("Release", { exact: true }).selectOption("1.15.5");
    await shows(planText(page), /No changes/);
    await tab(page, "Releases");
    await shows(page.locator(".table"), /null_resource\.machine/);
    await shows(page.locator(".rules"), /depends_on/);
    await shows(page.locator(".side pre").first(), /must be replaced/);
    await shows(page.locator(".side pre").last(), /No changes/);
  });

  test("the releases are compared past a step that failed", async (t) => {
    const page = await openPlayground(t, "#example=early-read");
    await button(page, /The price/).click();
    await tab(page, "Releases");
    await shows(page.locator(".side pre").last(), /database must be replaced/);
  });

  test("a read in a check block is drawn in both lanes", async (t) => {
    const page = await openPlayground(t, "#example=check-block");
    await shows(verdict(page), /No read waits for apply, but 1 read is repeated/);
    await shows(lane(page, "plan"), /status\s+read now/);
    await shows(lane(page, "apply"), /status\s+read again/);
  });

  test("on a phone, asking why brings the chain into view", async (t) => {
    const page = await openPlayground(t, "", { viewport: { width: 390, height: 700 } });
    for (const asker of [page.locator(".badge.apply"), planText(page).locator(".why").last()]) {
      await asker.click();
      await inView(page.locator(".link").first());
    }
  });

  test("a chain's last link goes to the variable or local that was edited", async (t) => {
    const main = (prefix) => `variable "size" {}
locals {
  prefix = "${prefix}"
}
resource "terraform_data" "a" { input = "\${local.prefix}-\${var.size}" }`;
    const steps = [
      { "main.tf": main("web"), "terraform.tfvars": 'size = "small"' },
      { "terraform.tfvars": 'size = "large"' },
      { "main.tf": main("app") },
    ];
    const page = await openPlayground(t, linkTo(steps));
    for (const [step, name, edited] of [
      [2, /edit is to local\.prefix/, /^prefix[\s\S]*app/],
      [1, /edit is to var\.size/, /large/],
    ]) {
      await page.locator(".steps button").nth(step).click();
      await shows(page.locator(".chain"), name);
      await page.locator(".link > button").last().click();
      await shows(page.locator(".revealed"), edited);
    }
  });

  test("the page never says that real infrastructure was compared, nor No changes while something is unseen", async (t) => {
    const call = (size) => `module "far" {\n  source = "example/far/aws"\n  size = ${size}\n}`;
    const page = await openPlayground(t, linkTo([{ "main.tf": 'resource "terraform_data" "a" {}' }, {}]));
    await shows(planText(page), /No changes/);
    await lacks(planText(page), /real infrastructure|Your infrastructure/);
    await page.goto(site.url + linkTo([{ "main.tf": call(1) }, { "main.tf": call(2) }]));
    await shows(planText(page), /Unseen\. In module\.far.*main\.tf:\d/);
    await shows(verdict(page), /The plan is incomplete/);
    await lacks(page.locator(".results"), /No changes|no resource changes|Nothing to do/);
  });

  test("HTML in names, values and notes stays text", async (t) => {
    const html = "<img src=x onerror=alert(1)><b>bold</b>";
    const source = `resource "terraform_data" "a" {
        for_each = toset(["${html}"])
        input    = each.key
      }
      data "external" "b" {
        for_each   = toset(["${html}"])
        program    = ["x"]
        depends_on = [terraform_data.a]
      }`;
    const steps = [
      { files: { "main.tf": source, [`${html}.txt`]: html }, title: html, note: `\`${html}\` ${html}` },
      { files: {} },
    ];
    const page = await openPlayground(t, linkTo([], { title: html, steps, current: 0 }));
    for (const place of ["h1", ".note", ".steps", ".file-tabs", ".card", ".chain", ".plan-text"])
      await shows(page.locator(place), /<b>bold<\/b>/);
    assert.equal(await page.locator('img[src="x"], b').count(), 0);
    await button(page, "Apply").click();
    await tab(page, "State");
    await shows(page.locator(".state"), /<b>bold<\/b>/);
    assert.equal(await page.locator('img[src="x"], b').count(), 0);
  });
}
