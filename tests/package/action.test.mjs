// The script of action.yml, against a stand-in for GitHub's API on loopback, and that of the GitLab recipe.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { serve, start } from "./servers.mjs";
import { CLI, commit, folder, git, mustRun, ROOT, read, trap, write } from "./support.mjs";

test("the action keeps one comment of its own, and does without where it may not write", async (t) => {
  const comments = Array.from({ length: 100 }, (_, id) => ({ id, body: "Fine", user: { type: "User" } }));
  let mayWrite = true;
  const api = await serve(t, async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, api.url);
    const [route, page] = [`${request.method} ${pathname}`, Number(searchParams.get("page"))];
    if (request.headers.authorization !== "Bearer t0ken") return response.writeHead(401).end();
    if (route === "GET /repos/a/b/issues/7/comments")
      return response.end(JSON.stringify(comments.slice((page - 1) * 100, page * 100)));
    const edited = /^PATCH \/repos\/a\/b\/issues\/comments\/(\d+)$/.exec(route)?.[1];
    if (!mayWrite || (!edited && route !== "POST /repos/a/b/issues/7/comments")) return response.writeHead(403).end();
    const id = Number(edited ?? comments.length);
    comments[id] = { id, user: { type: "Bot" }, ...(await json(request)) };
    response.end("{}");
  });
  const directory = "-a $(b)";
  const root = write(commit(folder({ [`${directory}/main.tf`]: trap(7) })), { [`${directory}/main.tf`]: trap(30) });
  const runner = folder({ "event.json": '{"pull_request": {"number": 7}}' });
  const action = (env) =>
    start(root, process.execPath, [join(ROOT, "pkg-js/dist/action.js")], {
      GITHUB_API_URL: api.url,
      GITHUB_REPOSITORY: "a/b",
      GITHUB_EVENT_PATH: join(runner, "event.json"),
      GITHUB_STEP_SUMMARY: join(runner, "summary.md"),
      INPUT_TOKEN: "t0ken",
      INPUT_BASE: "HEAD",
      INPUT_DIRECTORY: directory,
      ...env,
    });

  const first = await action({ INPUT_FAIL_ON: "destroy" });
  assert.equal(first.status, 2, first.stderr);
  assert.match(first.stdout, /^::\w+ .*aws_security_group\.web/m);
  const { body } = comments[100];
  assert.match(body, /aws_security_group\.web/);
  assert.ok(body.endsWith(read(runner, "summary.md")));

  comments[3].body = body;
  assert.equal((await action({ INPUT_BASE: "absent" })).status, 1);
  assert.deepEqual([comments.length, comments[3].body], [101, body]);
  assert.match(comments[100].body, /could not review/);

  mayWrite = false;
  const fork = await action();
  assert.equal(fork.status, 0, fork.stderr);
  assert.match(fork.stdout, /^::warning::The comment was not written: GitHub answered 403/m);
});

test("the GitLab recipe reviews only the merge request, in both kinds of pipeline", () => {
  const recipe = read(ROOT, "docs/ci.md").split("## GitLab")[1];
  const script = [...recipe.matchAll(/^ +- ((?:BASE|npx).*)/gm)].map(([, line]) => line).join("\n");
  const root = folder({ ".gitignore": "node_modules\nreview.md", "package.json": "{}", "app/main.tf": trap(7) });
  const tip = () => git(commit(root), "rev-parse", "HEAD").trim();
  const branchedAt = tip();
  write(root, { "theirs/main.tf": trap(7) });
  const target = tip();
  commit(write(root, { "app/main.tf": trap(30) }));
  mkdirSync(join(root, "node_modules/.bin"), { recursive: true });
  symlinkSync(CLI, join(root, "node_modules/.bin/knownafter"));
  for (const [older, newer] of [
    [target, ""],
    [branchedAt, target],
  ]) {
    const env = {
      CI_MERGE_REQUEST_DIFF_BASE_SHA: older,
      CI_MERGE_REQUEST_TARGET_BRANCH_SHA: newer,
      npm_config_offline: "true",
    };
    mustRun(root, "sh", ["-ec", script], { env });
    assert.match(read(root, "review.md"), /aws_security_group\.web/);
    assert.doesNotMatch(read(root, "review.md"), /theirs/);
  }
});
