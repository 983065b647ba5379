// The built playground's bytes to its first plan, and its time from a keystroke to the next.
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { EXAMPLES } from "../../www/src/gallery/index.ts";
import { planned, SITE, withSite } from "./site.ts";

const MOST_KILOBYTES = 900;
const MOST_MILLISECONDS = 50;
const KEYSTROKES = 30;
/** Typing goes into this string, so that each keystroke changes the plan. Every release can plan it. */
const TYPED_INTO = ['\nresource "null_resource" "typed" {\n  triggers = { text = "', '" }\n}\n'] as const;

const percentile = (times: number[], share: number) =>
  times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1] ?? 0;

/** Everything that the page and its worker ask for before the plan is drawn, fonts included. */
async function kilobytesToFirstPlan(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage();
  const paths = new Set<string>();
  page.context().on("request", (request) => paths.add(request.url().slice(url.length) || "index.html"));
  // The editor's assists are asked for at the very moment that the plan is drawn. Without them it must still be.
  await page.route("**/assists-*.js", () => {});
  await page.goto(url);
  await planned(page);
  await page.close();
  const needed = [...paths].filter((path) => !path.includes("/assists-"));
  const sizes = needed.map((path) => ({
    path,
    kB: gzipSync(readFileSync(join(SITE, path)), { level: 9 }).length / 1000,
  }));
  console.table(sizes.map(({ path, kB }) => ({ file: path, "kB gzipped": Number(kB.toFixed(1)) })));
  return sizes.reduce((sum, { kB }) => sum + kB, 0);
}

/** From the key going down to the end of the first frame after the new plan is in the page. */
async function timeKeystroke(page: Page): Promise<number> {
  const timing = await page.evaluateHandle(`({ done: new Promise((resolve) => {
    addEventListener("keydown", ({ timeStamp }) => {
      const results = document.querySelector(".results");
      const observer = new MutationObserver(() => {
        if (results.ariaBusy === "true") return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
      });
      observer.observe(results, { attributeFilter: ["aria-busy"] });
    }, { once: true, capture: true });
  }) })`);
  await page.keyboard.press("x");
  return timing.evaluate((it) => (it as { done: Promise<number> }).done);
}

async function timeExample(browser: Browser, url: string, id: string): Promise<number[]> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${url}#example=${id}`);
  await page.locator(".editor[data-assisted]").waitFor();
  await page
    .getByRole("list", { name: "Files" })
    .getByRole("button", { name: /^main\.tf/ })
    .click();
  await page.locator(".cm-content").press("ControlOrMeta+End");
  await page.keyboard.insertText(TYPED_INTO.join(""));
  for (const _ of TYPED_INTO[1]) await page.keyboard.press("ArrowLeft");
  await planned(page);
  const times = [];
  while (times.length < KEYSTROKES) times.push(await timeKeystroke(page));
  if ((await page.locator(".results").getAttribute("data-stale")) === "true") throw new Error(`Typing broke ${id}.`);
  await page.close();
  return times;
}

await withSite(async (browser, url) => {
  console.log(`Chromium ${browser.version()} on ${cpus().length} cores of ${cpus()[0]?.model}`);
  const kilobytes = await kilobytesToFirstPlan(browser, url);
  const rows = [];
  for (const { id } of EXAMPLES) {
    const times = await timeExample(browser, url, id);
    rows.push({ example: id, median: Math.round(percentile(times, 0.5)), "90th": Math.round(percentile(times, 0.9)) });
  }
  console.table(rows);
  const slowest = Math.max(...rows.map(({ median }) => median));
  console.log(`To the first plan: ${Math.round(kilobytes)} kB gzipped (at most ${MOST_KILOBYTES})`);
  console.log(`Keystroke to plan, the slowest example's median: ${slowest} ms (at most ${MOST_MILLISECONDS})`);
  process.exitCode ||= Number(kilobytes > MOST_KILOBYTES || slowest > MOST_MILLISECONDS);
});
