// The built playground in a browser, for the programs that measure and photograph it.
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { preview } from "vite";
import { chromiumPath } from "../setup/chromium.ts";
import { ROOT } from "../setup/shell.ts";

export const SITE = join(ROOT, "www/dist");

export async function withSite(use: (browser: Browser, url: string) => Promise<void>): Promise<void> {
  const server = await preview({
    configFile: false,
    logLevel: "silent",
    build: { outDir: SITE },
    preview: { host: "127.0.0.1", port: 0 },
  });
  const browser = await chromium.launch({ executablePath: await chromiumPath() });
  try {
    await use(browser, server.resolvedUrls?.local[0] ?? "");
  } finally {
    await browser.close();
    await server.close();
  }
}

export const planned = (page: Page): Promise<void> => page.locator('.results[aria-busy="false"] .picture').waitFor();
