// The built playground: its bytes to the first plan, and its time from a gesture to the painted answer.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { toFragment } from "../../pkg-js/src/views/model/link.ts";
import { EXAMPLES } from "../../www/src/gallery/index.ts";
import { planned, SITE, withSite } from "../page/site.ts";
import { inputOf, knownafter, percentile, verdict } from "./measure.ts";
import { EDIT, INSTANCES, SHAPES, type Shape } from "./shapes.ts";

const PLAN = ".results";
/** Typing goes into this string, so that each keystroke changes the plan. Every release can plan it. */
const TYPED_INTO = ['\nresource "null_resource" "typed" {\n  triggers = { text = "', '" }\n}\n'] as const;

export const playground = () =>
  withSite(async (browser, url) => {
    console.log(`Chromium ${browser.version()}`);
    await weight(browser, url);
    await gallery(browser, url);
  });

export const playgroundVerbs = () =>
  withSite(async (browser, url) => {
    const rows: Record<string, object> = {};
    for (const [name, shape] of Object.entries(SHAPES))
      if (!shape.deployed) rows[name] = await timeVerbs(browser, url, shape);
    console.log(`The playground on ${INSTANCES} instances, in ms; check and compare first wait for typing to pause`);
    console.table(rows);
  });

/** Everything that the page and its worker ask for before the plan is drawn, fonts included. */
async function weight(browser: Browser, url: string): Promise<void> {
  const page = await browser.newPage();
  const paths = new Set<string>();
  // The editor's assists are asked for at the very moment that the plan is drawn. So no script is delivered, or
  // counted, once the engine has been asked for, and the plan must be drawn without them.
  await page.context().route("**", async (route) => {
    const path = route.request().url().slice(url.length) || "index.html";
    if (path.endsWith(".js") && [...paths].some((earlier) => earlier.endsWith(".wasm"))) return;
    paths.add(path);
    await route.continue();
  });
  await page.goto(url);
  await planned(page);
  await page.close();
  const files = [...paths].map((file) => ({
    file,
    bytes: gzipSync(readFileSync(join(SITE, file)), { level: 9 }).length,
  }));
  console.table(files);
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  verdict("kB to the first plan, gzipped", total / 1000, { atMost: 1700 });
}

async function gallery(browser: Browser, url: string): Promise<void> {
  const rows = [];
  for (const { id } of EXAMPLES) {
    const page = await openAt(browser, `${url}#example=${id}`);
    const times = await timeTyping(page, 30);
    rows.push({ example: id, median: percentile(times, 0.5), "90th": percentile(times, 0.9) });
    await page.close();
  }
  console.table(rows);
  const slowest = Math.max(...rows.map(({ median }) => median));
  verdict("ms from a keystroke to the plan, on the slowest example", slowest, { atMost: 16 });
}

/** The page applies a step in order to plan the next, so `apply` includes a plan. At this size it offers no fixes. */
async function timeVerbs(browser: Browser, url: string, shape: Shape): Promise<Record<string, number>> {
  const files = shape.files(INSTANCES);
  const steps = [{ files }, { files: { ...files, ...EDIT } }];
  const page = await openAt(browser, url + (await toFragment({ steps, current: 0 })));
  const click = (selector: string) => () => page.locator(selector).first().click();
  const times: Record<string, number> = {};

  times.apply = await timed(page, click(".guide .primary"), PLAN);
  times.why = await timed(page, click('.line.asks:has-text("(known after apply)")'), ".causes");
  times.replan = percentile(await timeTyping(page, 7), 0.5);
  times.compare = await timed(page, click("#tab-Releases"), ".releases");
  await click("#tab-Findings")();
  await page.locator(".cm-content").focus();
  times.check = await timed(page, () => page.keyboard.press("x"), ".panel");
  await click("#tab-Plan")();
  await timed(page, click(".steps button"), PLAN);
  times.plan = percentile(await timeTyping(page, 7), 0.5);

  const { json } = await knownafter.plan(await inputOf({ ...shape, deployed: true }, INSTANCES));
  const plan = { name: "plan.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(json)) };
  await page.getByRole("button", { name: "Open", exact: true }).click();
  times.explain = await timed(page, () => page.locator("input[multiple]").setInputFiles(plan), PLAN);
  await page.close();
  return times;
}

async function openAt(browser: Browser, address: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(address);
  await page.locator(".editor[data-assisted]").waitFor();
  return page;
}

async function timeTyping(page: Page, keystrokes: number): Promise<number[]> {
  await page.locator(".file-tabs button", { hasText: /^main\.tf/ }).click();
  await page.locator(".cm-content").press("ControlOrMeta+End");
  await page.keyboard.insertText(TYPED_INTO.join(""));
  for (const _ of TYPED_INTO[1]) await page.keyboard.press("ArrowLeft");
  await planned(page);
  const times = [];
  while (times.length < keystrokes) times.push(await timed(page, () => page.keyboard.press("x"), PLAN));
  if ((await page.locator(PLAN).getAttribute("data-stale")) === "true") throw new Error("Typing broke the source.");
  return times;
}

/** From the gesture's event to the end of the first frame after `view` has been busy, or absent, and no longer is. */
async function timed(page: Page, gesture: () => Promise<void>, view: string): Promise<number> {
  // As text, since the names that tsx gives to functions do not exist in the page.
  const timing = await page.evaluateHandle(`({ done: new Promise((resolve) => {
    let start, waited;
    for (const type of ["keydown", "click", "change"])
      addEventListener(type, ({ timeStamp }) => (start ??= timeStamp), { once: true, capture: true });
    new MutationObserver((_, observer) => {
      if (!document.querySelector('${view}[aria-busy="false"]')) waited = start;
      else if (waited) {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(Math.round(performance.now() - start))));
      }
    }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
  }) })`);
  await gesture();
  return timing.evaluate((it) => (it as { done: Promise<number> }).done);
}
