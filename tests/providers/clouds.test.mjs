import assert from "node:assert/strict";
import { test } from "node:test";
import { edit, plan, planned, symbols } from "./support.mjs";

const block = (type, ...lines) => `resource "${type}" "a" {\n${lines.join("\n")}\n}\n`;
const subnetwork = (range) =>
  block("google_compute_subnetwork", 'name = "a"', 'network = "n"', `ip_cidr_range = ${range}`);
const disk = (size) => block("google_compute_disk", 'name = "a"', `size = ${size}`);
const group = (location) => block("azurerm_resource_group", 'name = "a"', `location = "${location}"`);
const tenancy = (kind) => block("aws_vpc", `instance_tenancy = "${kind}"`);
const region = (name) => `provider "aws" { region = "${name}" }\n${block("aws_vpc")}`;
const userData = (text) =>
  block("aws_launch_configuration", 'image_id = "a"', 'instance_type = "a"', `user_data = "${text}"`);
const namespace = (name, label) =>
  block("kubernetes_namespace_v1", `metadata {\n name = "${name}"\n labels = { a = "${label}" }\n}`);
const release = (name, version) => block("helm_release", `name = "${name}"`, 'chart = "c"', `version = "${version}"`);
const storage = (kind) =>
  block(
    "azurerm_storage_account",
    'name = "a"\nresource_group_name = "g"\nlocation = "westeurope"\naccount_tier = "Standard"',
    `account_replication_type = "${kind}"`,
  );

for (const [change, before, after, expected] of [
  ["widening a subnetwork", subnetwork('"10.0.0.0/24"'), subnetwork('"10.0.0.0/20"'), "~"],
  ["narrowing a subnetwork", subnetwork('"10.0.0.0/20"'), subnetwork('"10.0.0.0/24"'), "-/+"],
  ["an unknown range", subnetwork('"10.0.0.0/20"'), subnetwork("uuid()"), "~?"],
  ["growing a disk", disk(10), disk(20), "~"],
  ["shrinking a disk", disk(20), disk(10), "-/+"],
  ["respelling a location", group("West Europe"), group("westeurope"), ""],
  ["another location", group("West Europe"), group("North Europe"), "-/+"],
  ["replication across regions", storage("LRS"), storage("GRS"), "~"],
  ["replication across zones", storage("LRS"), storage("ZRS"), "-/+"],
  ["leaving dedicated tenancy", tenancy("dedicated"), tenancy("default"), "~"],
  ["taking dedicated tenancy", tenancy("default"), tenancy("dedicated"), "-/+"],
  ["the provider's region", region("eu-west-1"), region("eu-west-2"), "-/+"],
  ["the same hashed user data", userData("echo a"), userData("echo a"), ""],
  ["other user data", userData("echo a"), userData("echo b"), "-/+"],
  ["a namespace's label", namespace("a", "1"), namespace("a", "2"), "~"],
  ["a namespace's name", namespace("a", "1"), namespace("b", "1"), "-/+"],
  ["nothing in a release", release("a", "1.0.0"), release("a", "1.0.0"), ""],
  ["a release's version", release("a", "1.0.0"), release("a", "2.0.0"), "~"],
]) {
  test(`${change} gives "${expected}"`, async () => {
    const { changes } = await edit(before, after);
    assert.equal(changes.map(({ symbol, mayBeReplaced }) => symbol + (mayBeReplaced ? "?" : "")).join(), expected);
  });
}

test("Google's labels join the provider's, and an edit to either updates", async () => {
  const source = (team) => `provider "google" {
      project        = "p"
      default_labels = { team = "${team}" }
    }
    ${block("google_pubsub_topic", 'name = "a"', 'labels = { app = "web" }')}`;
  const labels = (team) => ({ app: "web", "goog-terraform-provisioned": "true", team });
  const created = planned(await plan(source("a")));
  assert.deepEqual(
    [created.project, created.terraform_labels, created.effective_labels],
    ["p", labels("a"), labels("a")],
  );
  const edited = await edit(source("a"), source("b"));
  assert.deepEqual([symbols(edited), planned(edited).effective_labels], [["~ google_pubsub_topic.a"], labels("b")]);
});

test("ignored tags stay out of tags_all", async () => {
  const provider = 'provider "aws" {\n ignore_tags { key_prefixes = ["k8s"] }\n}\n';
  assert.deepEqual(planned(await plan(provider + block("aws_vpc", 'tags = { k8s = "a", b = "b" }'))).tags_all, {
    b: "b",
  });
});

test("in a set of thousands of blocks, those that an edit leaves alone are no change", async () => {
  const tag = (index, value) => `tag {\n key = "k${index}"\n value = "${value}"\n propagate_at_launch = true\n}`;
  const group = (keyOf) =>
    block(
      "aws_autoscaling_group",
      "min_size = 1\nmax_size = 2",
      ...Array.from({ length: 2000 }, (_, at) => tag(keyOf(at), "v")),
    );
  const { text } = await edit(
    group((at) => at),
    group((at) => (at < 1000 ? at + 5000 : at)),
  );
  assert.match(text, /\(1000 unchanged blocks hidden\)/);
});
