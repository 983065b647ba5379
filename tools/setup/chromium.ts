// Finds or installs the browser that the tests drive.
import { existsSync } from "node:fs";
import { findProgram, run, runDependency, say } from "./shell.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

const onPath = () => NAMES.map((name) => findProgram(name)).find(Boolean);

/** The path of a Chromium: the one named by KNOWNAFTER_CHROMIUM, one on PATH, Debian's, or Playwright's. */
export async function chromiumPath(): Promise<string> {
  const present = process.env.KNOWNAFTER_CHROMIUM ?? onPath();
  if (present) return present;

  // Ubuntu's package of that name only installs a snap, which does not run in a container.
  if (process.getuid?.() === 0 && findProgram("apt-get") && !existsSync("/etc/lsb-release")) {
    say("Installing Chromium with apt");
    const env = { DEBIAN_FRONTEND: "noninteractive" };
    run("apt-get", ["update", "-qq"], env);
    run("apt-get", ["install", "-qq", "-y", "--no-install-recommends", "chromium", "fonts-dejavu-core"], env);
    const installed = onPath();
    if (installed) return installed;
  }

  const path = (await import("playwright-core")).chromium.executablePath();
  if (!existsSync(path)) {
    say("Installing Playwright's Chromium");
    runDependency("playwright-core", ["install", "--no-shell", "chromium"]);
  }
  return path;
}
