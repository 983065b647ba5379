// Edits that lose an object's address, and edits that only look so. Each `«old|new»` is one edit.

const data = (name, body) => `resource "terraform_data" "${name}" {\n  ${body.replaceAll("; ", "\n  ")}\n}\n`;
const call = (name, body = "") => `module "${name}" {\n  source = "./m"\n  ${body.replaceAll("; ", "\n  ")}\n}\n`;
const user = `variable "name" {}
${data("user", "triggers_replace = var.name")}resource "random_password" "p" { length = 8 }
output "id" { value = terraform_data.user.id }
`;
const network = `resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "main" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}
`;
const inModules = (pairs) =>
  pairs.flatMap(([from, to]) => ["random_password.p", "terraform_data.user"].map((it) => `${from}.${it} ${to}.${it}`));

/** `blocks` is how many `moved` blocks the fix has. */
export const MOVES = [
  {
    name: "a rename",
    files: data("«old|new»", 'count = 2; triggers_replace = "disk-${count.index}"'),
    moves: ["terraform_data.old[0] terraform_data.new[0]", "terraform_data.old[1] terraform_data.new[1]"],
    blocks: 1,
  },
  {
    name: "a rename with an edit that is only an update",
    files: 'resource "aws_s3_bucket" "«old|new»" {\n  bucket = "logs"\n  tags = { Team = "«a|b»" }\n}\n',
    moves: ["aws_s3_bucket.old aws_s3_bucket.new"],
    blocks: 1,
  },
  {
    name: "into a module, with an id that is unknown there",
    files: { "main.tf": `«${network}|${call("net")}»`, "m/main.tf": network },
    moves: ["aws_subnet.main module.net.aws_subnet.main", "aws_vpc.main module.net.aws_vpc.main"],
    blocks: 2,
  },
  {
    name: "a part of a root into a module",
    files: {
      "main.tf": `«${data("user", 'triggers_replace = "ann"')}|${call("m", 'name = "ann"')}»
${data("key", "triggers_replace = «terraform_data.user|module.m».id")}`,
      "m/main.tf": user,
    },
    moves: ["terraform_data.user module.m.terraform_data.user"],
    blocks: 1,
  },
  {
    name: "out of a module",
    files: { "main.tf": `«${call("net")}|${network}»`, "m/main.tf": network },
    moves: ["module.net.aws_subnet.main aws_subnet.main", "module.net.aws_vpc.main aws_vpc.main"],
    blocks: 2,
  },
  {
    name: "a renamed module",
    files: { "main.tf": call("«old|new»", 'name = "ann"'), "m/main.tf": user },
    moves: inModules([["module.old", "module.new"]]),
    blocks: 1,
  },
  {
    name: "a module that gains for_each",
    files: { "main.tf": call("m", '«|for_each = toset(["ann"])»; name = «"ann"|each.key»'), "m/main.tf": user },
    moves: inModules([["module.m", 'module.m["ann"]']]),
    blocks: 1,
  },
  {
    name: "a rename inside a module with two instances",
    files: {
      "main.tf": call("m", "count = 2; name = count.index"),
      "m/main.tf": `variable "name" {}\n${data("«old|new»", 'triggers_replace = "n${var.name}"')}`,
    },
    moves: [0, 1].map((at) => `module.m[${at}].terraform_data.old module.m[${at}].terraform_data.new`),
    blocks: 1,
  },
  {
    name: "count to for_each, with an element added",
    files: data("a", '«count = 2|for_each = toset(["z", "b", "a"])»; input = «["z", "b"][count.index]|each.key»'),
    moves: ['terraform_data.a[0] terraform_data.a["z"]', 'terraform_data.a[1] terraform_data.a["b"]'],
    blocks: 2,
  },
  {
    name: "a changed key",
    files: data("a", 'for_each = { «old|new» = "x", kept = "y" }; triggers_replace = each.value'),
    moves: ['terraform_data.a["old"] terraform_data.a["new"]'],
    blocks: 1,
  },
  {
    name: "a list that loses its first element, and what is counted with it",
    files: `locals { names = [«"a", |»"b", "c"] }
${data("a", "count = length(local.names); triggers_replace = local.names[count.index]")}
${data("b", "count = length(terraform_data.a); triggers_replace = terraform_data.a[count.index].id")}`,
    moves: ["a", "b"].flatMap((it) =>
      [1, 2].map((at) => `terraform_data.${it}[${at}] terraform_data.${it}[${at - 1}]`),
    ),
    blocks: 4,
  },
  {
    name: "a list of modules that gains a first element",
    files: {
      "main.tf": `locals { names = [«|"a", »"b"] }\n${call("m", "count = length(local.names); name = local.names[count.index]")}`,
      "m/main.tf": user,
    },
    moves: ["module.m[0].terraform_data.user module.m[1].terraform_data.user"],
    blocks: 1,
  },
];

export const NO_MOVES = [
  { name: "another object", files: data("«old|new»", 'triggers_replace = "«a|b»"') },
  { name: "another object of a type that is never replaced", files: data("«old|new»", 'input = "«a|b»"') },
  {
    name: "another server from the same image",
    files:
      'resource "aws_instance" "«web|db»" {\nami = "ami-1"\ninstance_type = "t3.micro"\ntags = { Name = "«web|db»" }\n}',
  },
  {
    name: "one key for another, where instances are interchangeable",
    files: 'resource "random_password" "p" {\nfor_each = toset(["«ann|bob»"])\nlength = 8\n}',
  },
  {
    name: "one instance of a module for another",
    files: { "main.tf": call("m", 'for_each = toset(["«ann|bob»"]); name = each.key'), "m/main.tf": user },
  },
  {
    name: "the same arguments under a parent that is really new",
    files: data("«a|b»", 'triggers_replace = "«a|b»"') + data("«c|d»", "triggers_replace = terraform_data.«a|b».id"),
  },
  {
    name: "another region",
    files: `provider "aws" {\nalias = "west"\nregion = "us-west-2"\n}
      resource "aws_sqs_queue" "«a|b»" {\nname = "jobs"\n«|provider = aws.west»\n}`,
  },
  {
    name: "a list that loses its last element",
    files: `locals { names = ["a"«, "b"|»] }\n${data("a", "count = length(local.names); triggers_replace = local.names[count.index]")}`,
  },
  {
    name: "a rename with its moved block",
    files: `${data("«old|new»", 'triggers_replace = "a"')}«|moved {\nfrom = terraform_data.old\nto = terraform_data.new\n}»`,
  },
];
