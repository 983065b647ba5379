import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { commit, folder, mustRun, ROOT, SMALL } from "./support.mjs";

test("an install from git builds the package and gives a working command", () => {
  // A repository of the working tree as it is, so that the test does not pass on the last commit.
  const repository = folder();
  const paths = mustRun(ROOT, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!tests"]).split(
    "\0",
  );
  for (const path of paths.filter((each) => each && existsSync(join(ROOT, each))))
    cpSync(join(ROOT, path), join(repository, path));
  commit(repository);

  const app = folder({ "package.json": "{}", "main.tf": SMALL });
  mustRun(app, "npm", ["install", "--prefer-offline", "--no-audit", `git+file://${repository}`]);
  assert.match(mustRun(app, "npx", ["--no", "knownafter", "plan"]), /apply {2}data\.template_file\.t/);
});
