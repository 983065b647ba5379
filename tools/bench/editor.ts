// The language server as an editor meets it: from a keystroke to fresh hints, and its memory over a long session.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "../../tests/package/lsp-client.mjs";
import { fail } from "../setup/shell.ts";
import { percentile, rounded, verdict } from "./measure.ts";

const KEYSTROKES = 60;
const EDITS = 10_000;
/** The collectors of four threads make the resident size wander by a few megabytes. */
const NOISE_MEGABYTES = 10;

const SMALL_ROOT = `resource "aws_cloudwatch_log_group" "app" {
  name = "app-0"
}

data "aws_vpc" "main" {
  depends_on = [aws_cloudwatch_log_group.app]
}

resource "aws_security_group" "web" {
  vpc_id = data.aws_vpc.main.id
}

# ${"x".repeat(20_000)}
`;

export async function editor(modules: string[]): Promise<void> {
  for (const module of modules) await typingIn(module);
  await longSession();
}

/** Types into the first name in the example's `main.tf`. Each keystroke waits for the last one's hints. */
async function typingIn(module: string): Promise<void> {
  const [client, path] = [await Client.start([module]), join(module, "main.tf")];
  const hints = async () => (await client.inlayHints(path))?.length || fail(`There are no hints in ${path}.`);
  const opening = performance.now();
  await client.open(path);
  await hints();
  console.log(`${module}: first hints after ${rounded(performance.now() - opening)} ms`);

  let typed =
    /^ {2}name += "[^"$]*/m.exec(client.document(path).getText())?.[0] ?? fail(`${path} has no name to edit.`);
  async function keystrokes(count: number): Promise<number[]> {
    const times: number[] = [];
    while (times.length < count) {
      // Providers limit the length of names, so the last letter is typed over.
      const next = typed.slice(0, -1) + String.fromCharCode(97 + (times.length % 26));
      const start = performance.now();
      await client.replace(path, typed, next);
      await hints();
      times.push(performance.now() - start);
      typed = next;
    }
    return times;
  }
  const report = (what: string, times: number[]) => {
    verdict(`ms from a keystroke to fresh hints, ${what}, median`, percentile(times, 0.5), { atMost: 100 });
    console.log(`     the slowest twentieth start at ${rounded(percentile(times, 0.95))}`);
  };
  await keystrokes(10);
  report("in whole text", await keystrokes(KEYSTROKES));
  await client.replace(path, 'module "', 'output "typing" {\n  value = [\n}\n\nmodule "');
  report("while a block is broken", await keystrokes(KEYSTROKES));
  await client.stop();
}

/** The root is small, so that the edits take seconds. Each text is new and 20 kB long, so that keeping any would show. */
async function longSession(): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "knownafter-"));
  writeFileSync(join(root, "main.tf"), SMALL_ROOT);
  const [client, path] = [await Client.start([root]), join(root, "main.tf")];
  await client.open(path);
  let edits = 0;
  async function megabytesAfter(count: number): Promise<number> {
    const sizes = [];
    for (const last = edits + count; edits < last; edits++) {
      await client.replace(path, `app-${edits}`, `app-${edits + 1}`);
      await client.inlayHints(path);
      if (edits % 500 !== 0) continue;
      await client.hover(path, "main.id");
      // This has the other two workers search and check, as a pause in the typing would.
      await client.until(() => client.diagnostics.get(path)?.length);
      await client.actions(path, client.rangeOf(path, "depends_on"));
      sizes.push(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${client.server.pid}/status`, "utf8"))?.[1]) / 1024);
    }
    return percentile(sizes.slice(-4), 0.5);
  }
  const before = await megabytesAfter(4000);
  const after = await megabytesAfter(EDITS);
  console.log(`The server holds ${rounded(before)} MB after 4,000 edits, and ${rounded(after)} MB 10,000 later`);
  verdict("MB gained in 10,000 edits", Math.max(after - before, 0), { atMost: NOISE_MEGABYTES });
  await client.stop();
  rmSync(root, { recursive: true });
}
