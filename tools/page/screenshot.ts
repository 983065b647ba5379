// `npm run screenshot`: the README's pictures of the built playground.
import { join } from "node:path";
import { ROOT } from "../setup/shell.ts";
import { planned, withSite } from "./site.ts";

await withSite(async (browser, url) => {
  for (const colorScheme of ["light", "dark"] as const) {
    const page = await browser.newPage({ colorScheme, viewport: { width: 1360, height: 850 }, deviceScaleFactor: 1.5 });
    await page.goto(url);
    await planned(page);
    await page.locator(".tabs .count").waitFor();
    await page.screenshot({ path: join(ROOT, `docs/images/playground-${colorScheme}.png`) });
  }
});
