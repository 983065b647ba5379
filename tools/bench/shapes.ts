// Configurations of any size. In most, one root resource defers the reads of some data sources.
import type { Files } from "knownafter";

export interface Shape {
  files(instances: number): Files;
  /** Whether it is planned on the state that applying it gives, after an edit to the root resource. */
  deployed?: boolean;
}

const times = (count: number, line: (index: number) => string) =>
  Array.from({ length: Math.round(count) }, (_, index) => line(index)).join("\n");

const ROOT = `
variable "retention" { default = 7 }
resource "terraform_data" "logs" { input = { retention = var.retention } }
`;

/** The size at which the targets are set. */
export const INSTANCES = 1000;

/** The address that `why` is asked about. Every shape has it. */
export const LAST = "terraform_data.last";
export const EDIT: Files = { "terraform.tfvars": "retention = 30\n" };

const modules = (instances: number): Files => ({
  "main.tf": `${ROOT}
module "service" {
  source     = "./service"
  for_each   = toset([${times(instances / 5, (index) => `"s${index}",`)}])
  name       = each.key
  depends_on = [terraform_data.logs]
}
resource "terraform_data" "last" { input = module.service["s0"].id }
`,
  "service/main.tf": `
variable "name" { type = string }
locals { tags = { service = var.name, managed_by = "terraform" } }
data "template_file" "network" { template = "net-\${var.name}" }
resource "terraform_data" "group" { triggers_replace = data.template_file.network.rendered }
resource "terraform_data" "role" { input = local.tags }
resource "terraform_data" "task" {
  count = 2
  input = merge(local.tags, { group = terraform_data.group.id, slot = count.index })
}
output "id" { value = terraform_data.group.id }
`,
});

const blocks = (instances: number): Files => {
  const group = (index: number) => `
data "template_file" "d${index}" { template = "policy-${index} on \${terraform_data.logs.id}" }
resource "terraform_data" "a${index}" { input = { name = "a${index}", policy = data.template_file.d${index}.rendered } }
resource "terraform_data" "b${index}" { input = { name = "b${index}", parent = terraform_data.a${index}.id } }
resource "terraform_data" "c${index}" { triggers_replace = ["c", ${index}] }
resource "terraform_data" "e${index}" { input = upper("e${index}") }`;
  return {
    "main.tf": `${ROOT}${times(instances / 5, group)}\nresource "terraform_data" "last" { input = terraform_data.a0.output }\n`,
  };
};

const chain = (instances: number): Files => {
  const link = (index: number) =>
    `resource "terraform_data" "r${index + 1}" { triggers_replace = terraform_data.r${index}.id }`;
  return {
    "main.tf": `${ROOT}
data "template_file" "start" { template = terraform_data.logs.id }
resource "terraform_data" "r0" { triggers_replace = data.template_file.start.rendered }
${times(instances, link)}
resource "terraform_data" "last" { triggers_replace = terraform_data.r${instances}.id }
`,
  };
};

const forEach = (instances: number): Files => ({
  "main.tf": `${ROOT}
locals {
  queues = {
${times(instances / 2, (index) => `    q${index} = { visibility = ${index % 60} }`)}
  }
}
resource "terraform_data" "queue" {
  for_each = local.queues
  input    = { name = each.key, visibility = each.value.visibility }
}
data "template_file" "policy" { template = terraform_data.logs.id }
resource "terraform_data" "grant" {
  for_each = local.queues
  input    = { queue = terraform_data.queue[each.key].id, policy = data.template_file.policy.rendered }
}
resource "terraform_data" "last" { input = terraform_data.grant["q0"].output }
`,
});

const expressions = (instances: number): Files => ({
  "main.tf": `${ROOT}
locals {
  zones = ["a", "b", "c"]
  tags  = { for index in range(8) : "tag\${index}" => format("value-%03d", index) }
}
data "template_file" "policy" { template = terraform_data.logs.id }
resource "terraform_data" "subnet" {
  count = ${instances}
  input = {
    cidr   = cidrsubnet("10.0.0.0/8", 20, count.index)
    zone   = element(local.zones, count.index)
    name   = replace(lower("Subnet_\${count.index}"), "/[^a-z0-9]+/", "-")
    digest = substr(sha256(jsonencode({ index = count.index, zones = local.zones })), 0, 8)
    ports  = join(",", distinct(flatten([for zone in local.zones : [for port in [80, 443] : "\${zone}:\${port}"]])))
    tags   = merge(local.tags, count.index % 2 == 0 ? { tier = "even" } : {})
  }
}
resource "terraform_data" "last" { input = data.template_file.policy.rendered }
`,
});

/** Much text for each instance: a local, a template, a call and a `for`. */
const mixed = (instances: number): Files => {
  const group = (index: number) => `
locals {
  name${index} = "service-\${var.retention}-${index}"
}
resource "terraform_data" "r${index}" {
  input = {
    name  = upper(local.name${index})
    ports = [for port in [80, 443] : "\${local.name${index}}:\${port}"]
  }
}`;
  return {
    "main.tf": `${ROOT}${times(instances, group)}\nresource "terraform_data" "last" { input = terraform_data.logs.output }\n`,
  };
};

/** One set of as many nested blocks. The edit changes every tenth. */
const nestedSet = (blocks: number): Files => ({
  "main.tf": `${ROOT}
resource "aws_autoscaling_group" "tagged" {
  min_size = 1
  max_size = 2
${times(blocks, (index) => `  tag {\n    key = "k${index}"\n    value = ${index % 10 ? 0 : "var.retention"}\n    propagate_at_launch = true\n  }`)}
}
resource "terraform_data" "last" { input = terraform_data.logs.output }
`,
});

/** One finding, with a fix of its own, for every five instances. */
const findings = (instances: number): Files => {
  const group = (index: number) => `
resource "terraform_data" "a${index}" {
  count = 3
  input = var.retention
}
data "template_file" "d${index}" {
  template   = "d${index}"
  depends_on = [terraform_data.a${index}]
}
resource "terraform_data" "b${index}" { triggers_replace = data.template_file.d${index}.rendered }`;
  return {
    "main.tf": `${ROOT}${times(instances / 5, group)}\nresource "terraform_data" "last" { input = terraform_data.logs.output }\n`,
  };
};

export const SHAPES: Record<string, Shape> = {
  modules: { files: modules },
  blocks: { files: blocks },
  chain: { files: chain },
  for_each: { files: forEach },
  expressions: { files: expressions },
  mixed: { files: mixed },
  state: { files: modules, deployed: true },
};

/** What must grow linearly: the shapes that are timed beside Terraform, and two that strain one part each. */
export const GROWING: Record<string, Shape> = {
  ...Object.fromEntries(Object.entries(SHAPES).filter(([, shape]) => !shape.deployed)),
  "nested set": { files: nestedSet },
  findings: { files: findings },
};
