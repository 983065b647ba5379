import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { product } from "../conformance/product.mjs";
import { apply, attempt, edit, errors, output, plan, planned, symbols } from "./support.mjs";

const read = (file) => readFileSync(new URL(`../../providers/${file}`, import.meta.url), "utf8");
const requiring = (name, source, version = ">= 0") => ({
  "versions.tf": `terraform {\n required_providers {\n ${name} = { source = "${source}", version = "${version}" }\n }\n}`,
});
const locked = (source, version) => ({
  ...requiring(source.split("/")[1], source),
  ".terraform.lock.hcl": `provider "registry.terraform.io/${source}" {\n version = "${version}"\n}\n`,
});

const listed = read("index.txt")
  .split("\n")
  .filter((line) => /^\w/.test(line))
  .flatMap((line) => {
    const [source, versions] = line.replaceAll("+", "").split(" ");
    return versions.split(",").map((version) => [source, version]);
  });

test("a configuration locked to any listed version plans with that pack and no remark", async () => {
  assert.ok(listed.length > 20);
  for (const [source, version] of listed) {
    const name = source.split("/")[1];
    // The first type that requires only strings, at the top level.
    const lines = read(`${name}-${version}.pack`).match(/^(data|resource) .*/gm);
    const plain = lines
      .map((line) => line.replace(/\{[^{}]*\}/g, ""))
      .find((line) => !/;1-|:(?!s;)\w+;r|\{/.test(line));
    const [mode, type] = plain.split(" ");
    const required = [...plain.matchAll(/ (\w+):s;r/g)].map(([, argument]) => `${argument} = "a"\n`);
    const result = await plan(`${mode} "${type}" "a" {\n${required.join("")}}`, { files: locked(source, version) });
    assert.deepEqual([result.diagnostics, result.otherVersions], [[], undefined], `${source} ${version}`);
    assert.equal((await product.schema(type, { providerVersion: version })).providerVersion, version);
  }
});

const release = (set) => `resource "helm_release" "a" {\n name = "a"\n chart = "a"\n ${set}\n}\n`;
const HELM_2 = release('set {\n name = "a"\n value = "b"\n }');

test("the lock file, a constraint or a provider block picks the pack", async () => {
  assert.deepEqual(errors(await attempt(HELM_2)), ["Unsupported block type"]);
  const inBlock = { "provider.tf": 'provider "helm" {\n version = "~> 2.0"\n}' };
  for (const files of [locked("hashicorp/helm", "2.17.0"), requiring("helm", "hashicorp/helm", "< 3"), inBlock]) {
    const result = await plan(HELM_2, { files });
    assert.deepEqual(planned(result).set, [{ name: "a", type: "", value: "b" }]);
    assert.equal(result.otherVersions, undefined);
  }
});

test("a pack of another version is named, and no answer depends on the one before", async () => {
  const { otherVersions, diagnostics } = await plan(HELM_2, { files: locked("hashicorp/helm", "2.9.0") });
  assert.deepEqual(otherVersions, [{ provider: "hashicorp/helm", asked: "2.9.0", used: "2.17.0" }]);
  assert.deepEqual(diagnostics, []);
  assert.equal((await plan(release("set = []"))).otherVersions, undefined);
  await assert.rejects(product.schema("helm_release", { providerVersion: "two" }), /not a provider version/);
});

test("a namesake from another publisher has no pack", async () => {
  const { diagnostics } = await plan(release("anything = 1"), { files: requiring("helm", "acme/helm") });
  assert.deepEqual(diagnostics, []);
});

test("a GitHub membership of another user is replaced", async () => {
  const membership = (user) => `resource "github_membership" "a" { username = "${user}" }`;
  for (const files of [{}, locked("integrations/github", "6.6.0")]) {
    assert.deepEqual(symbols(await edit(membership("a"), membership("b"), { files })), ["-/+ github_membership.a"]);
  }
});

test("a manifest is replaced when its name changes, and updated when its content does", async () => {
  const manifest = (name, value, more = "") => `resource "kubectl_manifest" "a" {
    yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${name}" }, data = { a = "${value}" } })
    ${more}
  }`;
  const files = locked("gavinbunney/kubectl", "1.19.0");
  const first = await plan(manifest("a", 1), { files });
  assert.deepEqual([planned(first).kind, first.otherVersions[0].used], ["ConfigMap", "alekc/kubectl 2.1.3"]);
  const state = await apply(manifest("a", 1), { files });
  const edits = [manifest("a", 1), manifest("a", 2), manifest("b", 1), manifest("a", 2, "force_new = true")];
  const plans = await Promise.all(edits.map((source) => plan(source, { files, state })));
  assert.deepEqual(
    plans.map(({ changes }) => changes[0]?.symbol),
    [undefined, "~", "-/+", "-/+"],
  );
});

const PACK = "pack 2 acme/acme 1.2.0\nconfig provider 0\nresource acme_disk 0l id:s;oc name:s;r;! size:n;o;=8\nend\n";
const disk = (body) => `resource "acme_disk" "a" {\n${body}\n}`;
const own = (files) => ({ files: { ...locked("acme/acme", "1.2.0"), ...files } });

test("a repository's own pack and overlay are used, and so is an edit to them", async () => {
  const pack = { "../.knownafter/acme.pack": `\uFEFF${PACK.replaceAll("\n", "\r\n")}` };
  const shrink = (files) => edit(disk('name = "a"'), disk('name = "a"\nsize = 4'), own(files));
  assert.equal(planned(await plan(disk('name = "a"'), own(pack))).size, 8);
  assert.deepEqual(symbols(await edit(disk('name = "a"'), disk('name = "b"'), own(pack))), ["-/+ acme_disk.a"]);
  assert.deepEqual(symbols(await shrink(pack)), ["~ acme_disk.a"]);
  for (const [versions, symbol] of [
    ["< 2", "-/+"],
    [">= 2", "~"],
  ]) {
    const overlay = `overlay acme/acme\n[${versions}] acme_*\tsize  replaces  if-smaller \n`;
    assert.deepEqual(symbols(await shrink({ ...pack, ".knownafter/a.overlay": overlay })), [`${symbol} acme_disk.a`]);
  }
  assert.equal(planned(await plan(disk('name = "a"'), own({}))).size, undefined);
});

for (const [file, text, cause] of [
  ["a.pack", PACK.slice(0, 60), /cut short/],
  ["a.pack", "<html>", /not a provider pack/],
  ["a.overlay", "overlay acme/acme\racme_disk size replaces never\r", /not an overlay/],
  ["a.overlay", "overlay acme/acme\n\nacme_disk size", /Line 3/],
  ["a.overlay", "overlay acme/acme\nacme_disk size replace never", /no rule "replace"/],
]) {
  test(`a repository's ${file} is refused with its place: ${cause.source}`, async () => {
    const { diagnostics } = await attempt(disk('name = "a"'), own({ [`.knownafter/${file}`]: text }));
    assert.match(diagnostics[0].detail, cause);
    assert.deepEqual([diagnostics[0].severity, diagnostics[0].location.file], ["error", `.knownafter/${file}`]);
  });
}

test("a value that the provider takes for none is planned as null, and comes and goes with no change", async () => {
  const address = (more) => `resource "google_compute_address" "a" {\n name = "a"\n ${more}\n}`;
  assert.equal(planned(await plan(address('ip_version = "IPV4"'))).ip_version, null);
  assert.deepEqual(symbols(await edit(address(""), address('ip_version = "IPV4"'))), []);
  assert.deepEqual(symbols(await edit(address(""), address('ip_version = "IPV6"'))), ["-/+ google_compute_address.a"]);
  const state = (await apply(address('ip_version = "IPV6"'))).replace("IPV6", "IPV4");
  assert.deepEqual(symbols(await plan(address(""), { state })), []);
});

test("a bucket object's real hash is no change, and a project's folder loses its prefix", async () => {
  const object = 'resource "google_storage_bucket_object" "a" {\n name = "a"\n bucket = "a"\n content = "a"\n}';
  const state = (await apply(object)).replace("different hash", "DMF1ucDxtqgxw5niaXcmYQ==");
  assert.deepEqual(symbols(await plan(object, { state })), []);
  assert.deepEqual(symbols(await plan(object.replace('content = "a"', 'content = "b"'), { state })).length, 1);
  const project = 'resource "google_project" "a" {\n name = "a"\n project_id = "a"\n folder_id = "folders/12"\n}';
  assert.equal(planned(await plan(project)).folder_id, "12");
});

test("writing down what the cloud filled in is no change", async () => {
  const instance = (more) => `resource "aws_instance" "a" {\n ami = "ami-1"\n ${more}\n}`;
  assert.deepEqual(symbols(await edit(instance(""), instance('tenancy = "default"'))), []);
  const { changes } = await edit(instance(""), instance('tenancy = "dedicated"'));
  assert.match(changes[0].mayBeReplaced[0], /^tenancy forces replacement/);
});

test("google-beta's own arguments and types keep their configured values", async () => {
  const source = `resource "google_compute_address" "a" {
      provider = google-beta
      name     = "a"
      in_beta  = "x"
      key_wo   = "secret"
      beta { size = 3 }
    }
    resource "google_in_beta" "a" {
      provider = google-beta
      service  = google_compute_address.a.in_beta
    }
    output "it" { value = [google_in_beta.a.service, google_compute_address.a.beta[0].size] }`;
  const first = await plan(source);
  assert.deepEqual([planned(first).in_beta, planned(first).key_wo, output(first)], ["x", undefined, ["x", 3]]);
  const second = await plan(source, { state: await apply(source) });
  assert.deepEqual([symbols(second), output(second)], [[], ["x", 3]]);
});

test("no argument of a Helm release is left undecided", async () => {
  for (const providerVersion of ["2", "3"]) {
    const { attributes } = await product.schema("helm_release", { providerVersion });
    const answers = new Set(Object.values(attributes).map(({ forcesReplacement }) => forcesReplacement));
    assert.deepEqual([...answers].sort(), ["always", "never"]);
  }
});

test("a short Google scope is planned as its URL, and going from one to the other is no change", async () => {
  const pool = (...scopes) =>
    `resource "google_container_node_pool" "a" {\n cluster = "a"\n node_config { oauth_scopes = ${JSON.stringify(scopes)} }\n}`;
  const url = "https://www.googleapis.com/auth/devstorage.read_only";
  assert.deepEqual(planned(await plan(pool("storage-ro", "other"))).node_config[0].oauth_scopes, [url, "other"]);
  assert.deepEqual(symbols(await edit(pool(url), pool("storage-ro"))), []);
  assert.deepEqual(symbols(await edit(pool(url), pool("storage-rw"))), ["-/+ google_container_node_pool.a"]);
});
