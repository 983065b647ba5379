// Runs the manual's examples. Each page gets one scratch folder, and its fenced blocks act on it in order:
//   ```hcl file=NAME   writes that file (any language will do)
//   ```js run          runs as a module; a comment `// => text` is a line that it must print
//   ```console         runs each `$ ` line; the lines after it are its output, in which `...` stands for any lines
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { CLI, folder, mustRun, ROOT, read, run, succeed, write } from "./support.mjs";

const pages = [...readdirSync(ROOT), ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);

const bin = folder();
symlinkSync(CLI, join(bin, "knownafter"));
write(bin, { npx: '#!/bin/sh\nexec "$@"\n' });
mustRun(bin, "chmod", ["+x", "npx"]);
const author = { GIT_AUTHOR_NAME: "test", GIT_COMMITTER_NAME: "test", EMAIL: "test@example.invalid" };
const env = { PATH: bin + delimiter + process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", ...author };

function runConsole(root, body) {
  for (const step of body.split(/^\$ /m).slice(1)) {
    const [command, ...lines] = step.trimEnd().split("\n");
    const { stdout } = run(root, "sh", ["-c", `exec 2>&1; ${command}`], { env });
    const literal = (line) => line.trimEnd().replace(/[^\w\s]/g, "\\$&");
    const pattern = lines.map((line) => (line.trim() === "..." ? "(?:.*\\n)*?" : `${literal(line)} *\\n`)).join("");
    assert.ok(new RegExp(`^${pattern}\\s*$`).test(stdout), `$ ${command}\n${stdout}`);
  }
}

function runScript(root, body) {
  write(root, { "example.mjs": body });
  const expected = [...body.matchAll(/\/\/ => (.*)/g)].map(([, line]) => `${line}\n`).join("");
  assert.equal(mustRun(root, process.execPath, ["example.mjs"]), expected);
}

for (const page of pages) {
  const blocks = [...read(ROOT, page).matchAll(/^(`{3,})(.*)\n([\s\S]*?)^\1$/gm)].filter(([, , info]) =>
    /^console$|^js run$| file=/.test(info),
  );
  if (blocks.length === 0) continue;
  test(`the examples in ${page} do what it says`, () => {
    const root = folder({ ".gitignore": "node_modules\n" });
    mkdirSync(join(root, "node_modules"));
    symlinkSync(ROOT, join(root, "node_modules/knownafter"));
    for (const [, , info, body] of blocks) {
      if (info === "console") runConsole(root, body);
      else if (info === "js run") runScript(root, body);
      else write(root, { [info.match(/ file=(\S+)/)[1]]: body });
    }
  });
}

test("docs/cli.md names every command and flag", () => {
  const manual = read(ROOT, "docs/cli.md");
  const [, commands] = succeed(ROOT, "-help").match(/Commands\n([\s\S]*?)\n\n/);
  for (const [, command] of commands.matchAll(/^ {2}(\w+)/gm)) {
    assert.ok(manual.includes(`\`${command}`), command);
    for (const [, flag] of succeed(ROOT, [command, "-help"]).matchAll(/^ {2}(-[\w-]+)/gm))
      assert.ok(manual.includes(`\`${flag}`), flag);
  }
});
