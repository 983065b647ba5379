// Remote modules, against registries and git servers on loopback. No source here names another host.
import assert from "node:assert/strict";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { Header } from "tar";
import { certificate, gitBackend, serve, start } from "./servers.mjs";
import { CLI, commit, folder, git, mustRun, write } from "./support.mjs";

const server = (name) => `resource "terraform_data" "server" {\n  triggers_replace = "${name}"\n}\n`;
const saying = (word) => `output "word" {\n  value = "${word}"\n}\n`;
const call = (name, source, version) =>
  `module "${name}" {\n  source = ${JSON.stringify(source)}\n${version ? `  version = "${version}"\n` : ""}}\n`;
const shown = (name, source, version) =>
  `${call(name, source, version)}output "${name}" {\n  value = module.${name}.word\n}\n`;
const calls = (sources) => sources.map((source, at) => call(`m${at}`, source)).join("");

/** Each entry is a file's text, or the fields of its header. */
function tarball(entries) {
  const blocks = Object.entries(entries).flatMap(([path, entry]) => {
    const content = Buffer.from(typeof entry === "string" ? entry : "");
    const header = new Header({ path, type: "File", size: content.length, ...(typeof entry === "object" && entry) });
    header.encode();
    return [header.block, content, Buffer.alloc(-content.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** A user with an empty cache. */
function user(env = {}) {
  const home = folder();
  const run = (cwd, args) =>
    start(cwd, process.execPath, [CLI, ...args.split(" ")], {
      XDG_CACHE_HOME: home,
      NODE_EXTRA_CA_CERTS: certificate(),
      ...env,
    });
  const json = async (cwd, args) => {
    const { status, stdout, stderr } = await run(cwd, `${args} -json`);
    assert.equal(status, 0, stderr + stdout);
    return JSON.parse(stdout);
  };
  return {
    run,
    json,
    failures: async (cwd, flags = "") => JSON.parse((await run(cwd, `get -json${flags}`)).stdout).failures,
    outputs: async (cwd, flags = "") =>
      Object.fromEntries(
        Object.entries((await json(cwd, `plan${flags}`)).output_changes).map(([name, { after }]) => [name, after]),
      ),
    cached: () => readdirSync(home, { recursive: true }).filter((path) => /modules.+[/\\]/.test(path)),
  };
}

/** Has one module, whose versions are archives of these files. `first` may answer a request itself. */
async function registry(t, versions, first = () => false) {
  const handle = (request, response) => {
    if (first(request, response)) return;
    const { url } = request;
    const version = /\d+\.\d+\.\d+(-\w+)?/.exec(url)?.[0];
    const listed = Object.keys(versions).map((version) => ({ version }));
    if (url === "/.well-known/terraform.json") response.end('{"modules.v1": "../api/"}');
    else if (url === "/api/acme/app/aws/versions") response.end(JSON.stringify({ modules: [{ versions: listed }] }));
    else if (url === `/api/acme/app/aws/${version}/download`) {
      const own = `/files/${version}//*?archive=tar.gz`;
      const location = typeof versions[version] === "string" ? versions[version] : own;
      response.writeHead(204, { "x-terraform-get": location }).end();
    } else if (url === `/files/${version}`)
      response.end(tarball(Object.fromEntries(Object.entries(versions[version]).map(([a, b]) => [`app/${a}`, b]))));
    else response.writeHead(404).end();
  };
  const served = await serve(t, handle, { secure: true });
  return { ...served, source: `${served.host}/acme/app/aws` };
}

async function gitServer(t, repository) {
  const served = await serve(t, (request, response) => gitBackend(dirname(repository), request, response));
  return { ...served, source: `git::${served.url}/${basename(repository)}` };
}

test("an upgrade shows what it replaces, and later commands need no network", async (t) => {
  const where = 'resource "terraform_data" "where" {\n  triggers_replace = path.module\n}\n';
  const { source, requests } = await registry(t, {
    "1.0.0": { "main.tf": server("blue") + where },
    "2.0.0": { "main.tf": server("green") + where },
  });
  const root = commit(folder({ "app/main.tf": call("app", source, "1.0.0") }));
  write(root, { "app/main.tf": call("app", source, "2.0.0") });
  const me = user();
  const [unfetched] = (await me.json(root, "review -base=HEAD")).plans;
  assert.deepEqual([unfetched.changes, unfetched.unseen.length, requests.length], [[], 1, 0]);

  const [plan] = (await me.json(root, "review -base=HEAD -fetch")).plans;
  const changes = plan.changes.map(({ symbol, address }) => `${symbol} ${address}`);
  assert.deepEqual([changes, plan.unseen], [["-/+ module.app.terraform_data.server"], []]);
  const other = user();
  assert.match((await other.run(root, "get -base=HEAD")).stderr, /Downloading \S+ 2\.0\.0\nDownloading \S+ 1\.0\.0/);
  requests.length = 0;
  assert.deepEqual((await other.json(root, "review -base=HEAD")).plans, [plan]);
  assert.equal(requests.length, 0);
  assert.equal(git(root, "status", "--porcelain", "--ignored"), " M app/main.tf\n");
});

test("a Terragrunt unit's source is downloaded with the modules beside it", async (t) => {
  const version = (name) => ({ "modules/app/main.tf": call("near", "../near"), "modules/near/main.tf": server(name) });
  const { source } = await registry(t, { "1.0.0": version("blue"), "2.0.0": version("green") });
  const unit = (number) => ({
    "app/terragrunt.hcl": `terraform {\n  source = "tfr://${source}//modules/app?version=${number}"\n}\n`,
  });
  const root = write(commit(folder(unit("1.0.0"))), unit("2.0.0"));
  const me = user();
  const [{ changes, unseen }] = (await me.json(root, "review -base=HEAD -fetch")).plans;
  const { stdout } = await me.run(root, "review -base=HEAD -format=github");
  assert.match(stdout, /^::warning title=[^,]*::In app\/\.terragrunt-cache/, "no annotation on a file that git lacks");
  assert.deepEqual(
    [changes.map(({ symbol, address }) => `${symbol} ${address}`), unseen],
    [["-/+ module.near.terraform_data.server"], []],
  );
});

test("each call gets the newest version that it allows, however it is written", async (t) => {
  const numbers = ["1.2.0", "1.10.0", "1.9.0", "2.0.0", "3.0.0-beta"];
  const versions = numbers.map((it) => [it, { "main.tf": saying(it), "sub/main.tf": saying(`sub ${it}`) }]);
  const { source } = await registry(t, Object.fromEntries(versions));
  const root = folder({
    "main.tf": `\uFEFF# é😀\n${[
      shown("any", source),
      shown("minor", source, "~> 1.2"),
      shown("range", source, ">= 1.0, < 2, != 1.10.0"),
      shown("beta", source, "3.0.0-beta"),
      shown("sub", `${source}//sub`, "1.9.0"),
      shown("overridden", source, "2.0.0"),
      shown("local", "./local"),
    ].join("")}`.replaceAll("\n", "\r\n"),
    "a_override.tf": 'module "overridden" { version = "1.2.0" }',
    "latin.tf": Buffer.from(`# caf\xe9\n${shown("latin", source, "1.2.0")}`, "latin1"),
    "local/main.tf.json": JSON.stringify({
      module: { inner: { source, version: "< 1.9" } },
      output: { word: { value: "$" + "{module.inner.word}" } },
    }),
  });
  const me = user();
  const expected = {
    any: "2.0.0",
    minor: "1.10.0",
    range: "1.9.0",
    beta: "3.0.0-beta",
    sub: "sub 1.9.0",
    overridden: "1.2.0",
    latin: "1.2.0",
    local: "1.2.0",
  };
  assert.deepEqual(await me.outputs(root, " -fetch"), expected);
  assert.deepEqual(await me.outputs(root), expected);
  assert.match((await me.failures(folder({ "main.tf": call("a", source, "9") })))[0], /no version of it that the call/);

  const record = { Key: "any", Source: source, Version: "1.0.0", Dir: ".terraform/modules/any" };
  write(root, {
    ".terraform/modules/modules.json": JSON.stringify({ Modules: [record] }),
    ".terraform/modules/any/main.tf": saying("installed"),
  });
  assert.deepEqual(await me.outputs(root), { ...expected, any: "installed" });
});

test("git modules, by tag, branch and commit, with the modules and files that they use", async (t) => {
  const repository = folder({
    "main.tf": saying("one"),
    "word.txt": "linked",
    "reader/main.tf": 'output "word" {\n  value = file("$' + '{path.module}/word.txt")\n}\n',
  });
  symlinkSync("../word.txt", join(repository, "reader/word.txt"));
  const first = git(commit(repository), "rev-parse", "HEAD").trim();
  git(repository, "tag", "v1");
  const { source } = await gitServer(t, repository);
  const listed = await registry(t, { "1.0.0": `${source}//reader?ref=v1` });
  const passing = (source) => `${call("inner", source)}output "word" {\n  value = module.inner.word\n}\n`;
  commit(
    write(repository, { "main.tf": saying("two"), "a/main.tf": passing("../b"), "b/main.tf": passing(listed.source) }),
  );
  const root = folder({
    "main.tf": [
      shown("tag", `${source}?ref=v1&depth=1`),
      shown("tip", source),
      shown("whole", `${source}?ref=${first}`),
      shown("short", `${source}?ref=${first.slice(0, 8)}`),
      shown("nested", `${source}//a`),
    ].join(""),
  });
  const me = user();
  const expected = { tag: "one", tip: "two", whole: "one", short: "one", nested: "linked" };
  assert.deepEqual(await me.outputs(root, " -fetch"), expected);
  commit(write(repository, { "main.tf": saying("three") }));
  assert.deepEqual(await me.outputs(root), expected);
  assert.doesNotMatch((await me.run(root, "get")).stderr, /ref=v1/);
  assert.deepEqual(await me.outputs(root), { ...expected, tip: "three" });
});

test("a source may be an expression, and get says so where it cannot be worked out", async (t) => {
  const { url } = await serve(t, (request, response) => response.end(tarball({ "main.tf": saying(request.url) })));
  const files = { "main.tofu": `variable "name" {}\n${shown("a", `${url}/$\{var.name}.tgz`)}` };
  const me = user();
  assert.match((await me.json(folder(files), "get")).warnings[0], /may be left out.*var\.name needs a value/);
  const root = folder({ ...files, "prod.tfvars": 'name = "new"', "test.tfvars": 'name = "newer"' });
  assert.equal((await me.json(root, "get")).modules, 2);
  assert.deepEqual(await me.outputs(root, " -environment=test"), { a: "/newer.tgz" });
});

test("a token goes to its own host alone", async (t) => {
  const zip = zipSync({ "main.tf": Buffer.from(saying("private")) });
  const answer = ({ url }, response) => response.end(url === "/where" ? '{"location": "./a.zip"}' : zip);
  const elsewhere = await serve(t, answer, { secure: true });
  const { source, host, requests } = await registry(t, { "1.0.0": {} }, ({ url, headers }, response) => {
    if (headers.authorization !== "Bearer s3cret") return response.writeHead(401).end();
    return url.endsWith("/download") && response.writeHead(302, { location: `${elsewhere.url}/where` }).end();
  });
  const root = folder({ "main.tf": shown("a", source) });
  const variable = `TF_TOKEN_${host.replaceAll(".", "_")}`;
  assert.match((await user({ TF_TOKEN_example_invalid: "s3cret" }).failures(root))[0], RegExp(`401.*${variable}`));
  assert.deepEqual(
    requests.map(({ headers }) => headers.authorization),
    [undefined],
  );
  assert.deepEqual(await user({ [variable]: "s3cret" }).outputs(root, " -fetch"), { a: "private" });
  assert.deepEqual(
    elsewhere.requests.map(({ headers }) => headers.authorization),
    [undefined, undefined],
  );
});

test("a source runs nothing, passes git no option, and reads a local repository only with -allow", async (t) => {
  const [marker, local] = [join(folder(), "ran"), commit(folder({ "main.tf": saying("local") }))];
  const pointer = folder({ ".git": `gitdir: ${local}/.git\n` });
  const { source, requests } = await gitServer(t, local);
  const listed = await registry(t, { "1.0.0": `git::file://${local}` });
  const sources = [
    `git::ext::touch ${marker}`,
    `git::--upload-pack=touch ${marker}`,
    `git::ssh://-oProxyCommand=touch%20${marker}/a`,
    `${source}?ref=--upload-pack=touch ${marker}`,
    `${source}?ref=main:refs/heads/a`,
    `${source}?sshkey=a`,
    `${source}//../..`,
    `git::file://${local}`,
    `git::${local}/.git`,
    `git::../${basename(local)}`,
    `git::${pointer}`,
    `file://${local}`,
    listed.source,
  ];
  const me = user();
  const failures = await me.failures(folder({ "main.tf": calls(sources) }), ` -allow=${pointer}`);
  assert.equal(failures.length, sources.length, failures.join("\n"));
  assert.equal(failures.filter((it) => it.includes("only if -allow names it")).length, 4);
  assert.deepEqual([existsSync(marker), requests.length, me.cached()], [false, 0, []]);
  const root = folder({ "main.tf": shown("a", `git::file://${local}`) });
  assert.deepEqual(await me.outputs(root, ` -fetch -allow=${local}`), { a: "local" });
});

test("an archive cannot reach outside its folder or fill the disk", async (t) => {
  const outside = folder({ "secret.txt": "secret" });
  const link = (linkpath, type = "SymbolicLink") => ({ type, linkpath });
  const climbing = "../".repeat(12) + outside.slice(1);
  const huge = zipSync({ a: Buffer.alloc(257 << 20) }, { level: 1 });
  const refused = {
    "/up.tgz": tarball({ [`${climbing}/new`]: "a" }),
    "/absolute.tgz": tarball({ [`${outside}/new`]: "a" }),
    "/up.zip": zipSync({ [`${climbing}/new`]: Buffer.from("a") }),
    "/through.tgz": tarball({ door: link(climbing), "door/new": "a" }),
    "/hard.tgz": tarball({ copy: link(`${climbing}/secret.txt`, "Link") }),
    "/huge.tgz": tarball({ a: { size: 1 << 30 } }),
    "/huge.zip": huge,
    "/cut.tgz": tarball({ "main.tf": saying("a") }).subarray(0, 60),
  };
  const word =
    'output "word" {\n  value = [for name in ["a", "b"] : fileexists("$' + "{path.module}/$" + '{name}")]\n}\n';
  const links = tarball({ a: link(`${climbing}/secret.txt`), b: link(`${outside}/secret.txt`), "main.tf": word });
  const { url } = await serve(t, (request, response) => response.end(refused[request.url] ?? links));
  const me = user();
  const failures = await me.failures(folder({ "main.tf": calls(Object.keys(refused).map((path) => url + path)) }));
  assert.equal(failures.length, Object.keys(refused).length, failures.join("\n"));
  assert.equal(failures.filter((it) => it.includes("larger than the 256 MB")).length, 2, failures.join("\n"));
  assert.deepEqual([readdirSync(outside), me.cached()], [["secret.txt"], []]);
  const root = folder({ "main.tf": shown("a", `${url}/links.tgz`) });
  assert.deepEqual(await me.outputs(root, " -fetch"), { a: [false, false] });
});

test("a git module cannot fill the disk, or take for ever", async (t) => {
  // Its copies share one object, so the download itself is small.
  const megabyte = Buffer.alloc(1 << 20);
  const repository = commit(folder({ a: megabyte }));
  const blob = git(repository, "rev-parse", "HEAD:a").trim();
  const input = Array.from({ length: 257 }, (_, at) => `100644 ${blob}\t${at}\n`).join("");
  mustRun(repository, "git", ["update-index", "--index-info"], { input });
  mustRun(repository, "git", ["-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit", "-qm", "Copies"]);
  const me = user();
  const [large] = await me.failures(folder({ "main.tf": call("a", (await gitServer(t, repository)).source) }));
  assert.match(large, /larger than the 256 MB/);
  assert.deepEqual(me.cached(), []);

  const silent = await serve(t, () => {});
  const hurried = user({ NODE_OPTIONS: "--import=data:text/javascript,Date.now=()=>performance.now()*1000" });
  const [slow] = await hurried.failures(folder({ "main.tf": call("a", `git::${silent.url}/a.git`) }));
  assert.match(slow, /git took more than 600 seconds/);
  assert.deepEqual(hurried.cached(), []);
});

test("an interrupted download leaves nothing, and two at once both succeed", async (t) => {
  let onDownload;
  const files = { "app/main.tf": saying("whole") };
  const first = ({ url }, response) => url.startsWith("/files/") && (onDownload(response) ?? true);
  const { source } = await registry(t, { "1.0.0": {} }, first);
  const root = folder({ "main.tf": shown("a", source) });
  const me = user();
  const interrupted = me.run(root, "get");
  onDownload = (response) => void response.write(tarball(files).subarray(0, 40), () => interrupted.child.kill());
  assert.deepEqual([(await interrupted).signal, me.cached()], ["SIGTERM", []]);

  const waiting = [];
  onDownload = (response) => {
    if (waiting.push(response) === 2) for (const each of waiting) each.end(tarball(files));
  };
  assert.deepEqual(await Promise.all([me.failures(root), me.failures(root)]), [[], []]);
  assert.deepEqual(await me.outputs(root), { a: "whole" });
});
