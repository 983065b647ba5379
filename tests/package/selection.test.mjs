// Which findings `check` and `review` tell, and which `fix` cures.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CURABLE, cli, commit, folder, git, read, refuse, succeed, trap, write } from "./support.mjs";

const NOTE = `resource "aws_sqs_queue" "jobs" {}

data "aws_iam_policy_document" "send" {
  statement { resources = [aws_sqs_queue.jobs.arn] }
}

resource "aws_iam_policy" "send" { policy = data.aws_iam_policy_document.send.json }
`;
const CALL = 'module "m" { source = "../shared" }\n';
const findingsOf = (cwd, flags) =>
  JSON.parse(cli(cwd, `check -json ${flags}`).stdout).folders.flatMap(({ findings }) => findings);

test("notes are counted until they are asked for", () => {
  const root = write(commit(folder({ "empty.tf": "" })), { "main.tf": NOTE });
  for (const format of ["text", "markdown", "github"]) {
    const report = succeed(root, `check -format=${format}`);
    assert.match(report, /1 note not shown/);
    assert.doesNotMatch(report, /needless-change/);
  }
  assert.match(succeed(root, "check -notes"), /^note needless-change/);
  assert.equal(cli(root, "check -fail-on=note").status, 2);
  assert.match(succeed(root, "review -base=HEAD"), /1 new note/);
  assert.match(succeed(root, "review -base=HEAD -notes"), /note needless-change/);
  assert.equal(succeed(root, "fix"), "");
  assert.match(succeed(root, "fix -notes"), /^\+locals/m);
});

test("-rule and -skip-rule choose rules, and a misspelt one is refused", () => {
  const root = folder({ "main.tf": trap() });
  const flags = ["-rule=early-read,needless-change", "-rule=early-read", "-skip-rule=needless-change"];
  assert.deepEqual(
    flags.map((flag) => cli(root, `check ${flag}`).status),
    [2, 0, 0],
  );
  refuse(root, "check -rule=early-reed", /Did you mean "?early-read/);
});

test("a shared line is told once, and copies are grouped", () => {
  const files = { "a/main.tf": CALL, "b/main.tf": CALL, "shared/main.tf": CURABLE };
  const root = commit(folder({ ...files, "c/main.tf": trap(), "d/main.tf": `\n${trap(30)}` }));
  assert.deepEqual(
    findingsOf(root, "-recursive").map(({ alsoIn, copies }) => [alsoIn, copies]),
    [
      [["b"], undefined],
      [undefined, ["d/main.tf:9"]],
    ],
  );
  assert.match(cli(root, "check -recursive").stdout, /Also in +b\n.*Copies +d\/main.tf:9\n.*^2 findings/ms);
});

test("-base reports only what is new, and knows what is deployed", () => {
  const early = (name) => `resource "terraform_data" "${name}" {}
    resource "terraform_data" "of_${name}" { for_each = toset([terraform_data.${name}.id]) }\n`;
  const root = commit(folder({ "a/main.tf": trap() + early("old") }));
  assert.deepEqual(findingsOf(root, "-recursive -base=HEAD"), []);
  write(root, { "a/main.tf": early("new") + trap() + early("old"), "b/main.tf": early("first") });
  assert.deepEqual(
    findingsOf(root, "-recursive -base=HEAD").map(({ severity, affected }) => `${severity} ${affected}`),
    ["error terraform_data.of_new", "warning terraform_data.of_first"],
  );
  refuse(root, "check -base=nowhere a", /nowhere/);
});

test("fix -recursive edits a shared module once, and its diff is what -write does", () => {
  const files = { "a/main.tf": CALL, "b/main.tf": CALL, "b/own.tf": CURABLE, "shared/main.tf": CURABLE };
  const [patched, written] = [commit(folder(files)), commit(folder(files))];
  write(patched, { "fixes.diff": succeed(patched, "fix -recursive") });
  git(patched, "apply", "fixes.diff");
  succeed(written, "fix -recursive -write");
  assert.equal(git(patched, "diff"), git(written, "diff"));
  assert.equal(read(written, "shared/main.tf").match(/^locals/gm).length, 1);
  assert.deepEqual(findingsOf(written, "-recursive"), []);
});

test("fix -finding takes a place as check prints it", () => {
  const root = folder({ "app/main.tf": CURABLE, "app/note.tf": NOTE });
  assert.deepEqual(succeed(root, "fix -finding=app/note.tf:4:28 app").match(/^\+\+\+.*/gm), ["+++ b/app/note.tf"]);
  refuse(root, "fix -finding=app/note.tf:1 app", /No finding points at app\/note.tf:1/);
  refuse(root, "fix -finding=note.tf app", /It takes FILE:LINE/);
});

test("a state or a base shows a missing move, and fix writes it", () => {
  const named = (name) => ({ "main.tf": `resource "aws_sqs_queue" "${name}" {\n  name = "jobs"\n}\n` });
  const root = commit(folder(named("old")));
  succeed(root, "apply -state-out=simulated.json");
  write(root, named("new"));
  assert.deepEqual(findingsOf(root, "."), []);
  for (const flag of ["-base=HEAD", "-state=simulated.json"]) {
    assert.equal(findingsOf(root, flag)[0].rule, "missing-move");
    assert.match(succeed(root, `fix ${flag}`), /^\+moved \{\n\+ {2}from = aws_sqs_queue.old$/m);
  }
  refuse(root, "fix -recursive -state=simulated.json", /one root/);
});
