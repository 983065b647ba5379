/** The same problems with real providers' types. */
import type { Example } from "./example.ts";

const AWS = `provider "aws" {
  region = "eu-central-1"
}
`;

export const AWS_MODULE: Example = {
  id: "aws-module-depends-on",
  title: "A log setting rebuilds a firewall",
  summary: "`depends_on` on a module call holds back every read inside it.",
  cloud: "AWS",
  opensOn: 2,
  steps: [
    {
      title: "Deploy",
      note: "The web module waits for its log group, which seems prudent.",
      files: {
        "main.tf": `${AWS}
resource "aws_cloudwatch_log_group" "web" {
  name              = "/shop/web"
  retention_in_days = 14
}

module "web" {
  source     = "./web"
  depends_on = [aws_cloudwatch_log_group.web]
}
`,
        "web/main.tf": `data "aws_vpc" "shared" {
  default = true
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = data.aws_vpc.shared.id
}

resource "aws_instance" "web" {
  ami                    = "ami-12c6146b"
  instance_type          = "t3.small"
  vpc_security_group_ids = [aws_security_group.web.id]
}
`,
      },
      expect: ["module.web.data.aws_vpc.shared apply", "module.web.aws_security_group.web create"],
    },
    {
      title: "Keep logs longer",
      note: "`depends_on` on a module holds back every data source in it, even a lookup of a VPC that has been there for years. With `vpc_id` unknown the security group is replaced, and the instance is updated to follow.",
      edits: [["main.tf", "= 14", "= 90"]],
      expect: [
        "module.web.data.aws_vpc.shared apply",
        "module.web.aws_security_group.web replace",
        "module.web.aws_instance.web update",
        "finding needless-change",
      ],
    },
    {
      title: "The cure",
      note: "Pass the module a value from the log group instead. The instance, which uses it, still waits for the log group, and the lookup no longer does. The instance gains a tag, and nothing is replaced.",
      edits: [
        ["main.tf", "= 90", "= 365"],
        [
          "main.tf",
          'source     = "./web"\n  depends_on = [aws_cloudwatch_log_group.web]',
          'source    = "./web"\n  log_group = aws_cloudwatch_log_group.web.name',
        ],
        ["web/main.tf", 'data "aws_vpc"', 'variable "log_group" {\n  type = string\n}\n\ndata "aws_vpc"'],
        ["web/main.tf", "web.id]\n", "web.id]\n  tags                   = { Logs = var.log_group }\n"],
      ],
      expect: [
        "module.web.data.aws_vpc.shared plan",
        "module.web.aws_security_group.web unchanged",
        "module.web.aws_instance.web update",
      ],
    },
  ],
};

export const AWS_POLICY: Example = {
  id: "aws-policy-document",
  title: "A tag hides a whole policy",
  summary: "No `depends_on` in sight: naming a resource in a data block is enough.",
  cloud: "AWS",
  opensOn: 2,
  steps: [
    {
      title: "Deploy",
      note: "The document needs the queue's ARN, which does not exist yet, so it rightly waits.",
      files: {
        "main.tf": `${AWS}
resource "aws_sqs_queue" "jobs" {
  name = "jobs"
  tags = { Team = "search" }
}

data "aws_iam_policy_document" "send" {
  statement {
    actions   = ["sqs:SendMessage"]
    resources = [aws_sqs_queue.jobs.arn]
  }
}

resource "aws_iam_policy" "send" {
  name   = "send-jobs"
  policy = data.aws_iam_policy_document.send.json
}
`,
      },
      expect: ["data.aws_iam_policy_document.send apply"],
    },
    {
      title: "Change a tag",
      note: "The ARN is known and will not change. But a data block waits for any pending change to a resource that it names, so a reviewer sees the whole policy become `(known after apply)`.",
      edits: [["main.tf", "search", "ranking"]],
      expect: ["aws_sqs_queue.jobs update", "data.aws_iam_policy_document.send apply", "aws_iam_policy.send update"],
    },
    {
      title: "The cure",
      note: "Through a local, only the value counts. The document now waits when the ARN is unknown and at no other time, so this new tag leaves the policy alone.",
      edits: [
        ["main.tf", "ranking", "discovery"],
        ["main.tf", "[aws_sqs_queue.jobs.arn]", "[local.queue_arn]"],
        ["main.tf", 'data "aws_iam', 'locals {\n  queue_arn = aws_sqs_queue.jobs.arn\n}\n\ndata "aws_iam'],
      ],
      expect: ["aws_sqs_queue.jobs update", "data.aws_iam_policy_document.send plan", "aws_iam_policy.send unchanged"],
    },
  ],
};

export const AZURE_LOCATION: Example = {
  id: "azure-location",
  title: "A tag destroys a storage account",
  summary: "Reading a resource group back makes its location unknown.",
  cloud: "Azure",
  opensOn: 2,
  steps: [
    {
      title: "Deploy",
      note: "The storage account takes its location from a lookup of the group that is declared just above.",
      files: {
        "main.tf": `provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "app" {
  name     = "app"
  location = "westeurope"
  tags     = { budget = "2026" }
}

data "azurerm_resource_group" "app" {
  name = azurerm_resource_group.app.name
}

resource "azurerm_storage_account" "files" {
  name                = "appfiles"
  resource_group_name = azurerm_resource_group.app.name
  location            = data.azurerm_resource_group.app.location

  account_tier             = "Standard"
  account_replication_type = "LRS"
}
`,
      },
      expect: ["data.azurerm_resource_group.app apply", "azurerm_storage_account.files create"],
    },
    {
      title: "Change a tag",
      note: "The group has a change pending, so the lookup waits and `location` is unknown. A storage account cannot move, so Terraform plans to destroy it, with all that it holds.",
      edits: [["main.tf", "2026", "2027"]],
      expect: [
        "azurerm_resource_group.app update",
        "data.azurerm_resource_group.app apply",
        "azurerm_storage_account.files replace",
        "finding needless-change",
      ],
    },
    {
      title: "The cure",
      note: "Use the resource's own attribute, which stays known while its tags change.",
      edits: [
        ["main.tf", "2027", "2028"],
        ["main.tf", 'data "azurerm_resource_group" "app" {\n  name = azurerm_resource_group.app.name\n}\n\n', ""],
        ["main.tf", "data.azurerm_resource_group", "azurerm_resource_group"],
      ],
      expect: ["azurerm_resource_group.app update", "azurerm_storage_account.files unchanged"],
    },
  ],
};

export const GOOGLE_PROJECT: Example = {
  id: "google-project-number",
  title: "One more API revokes a role",
  summary: "A new instance of a resource counts as a pending change to all of it.",
  cloud: "Google",
  opensOn: 2,
  steps: [
    {
      title: "Deploy",
      note: "A service agent exists only once its API is enabled, so someone made the project lookup wait for the APIs.",
      files: {
        "main.tf": `provider "google" {
  project = "example-shop"
}

resource "google_project_service" "api" {
  for_each = toset(["pubsub"])
  service  = "\${each.key}.googleapis.com"
}

data "google_project" "this" {
  depends_on = [google_project_service.api]
}

locals {
  agent = "service-\${data.google_project.this.number}"
  host  = "gcp-sa-pubsub.iam.gserviceaccount.com"
}

resource "google_project_iam_member" "agent" {
  project = "example-shop"
  role    = "roles/iam.serviceAccountTokenCreator"
  member  = "serviceAccount:\${local.agent}@\${local.host}"
}
`,
      },
      expect: ["data.google_project.this apply", "google_project_iam_member.agent create"],
    },
    {
      title: "Enable an API",
      note: "A project's number never changes. But one new API is a pending change, so the lookup waits, `member` is unknown, and the role is revoked and granted again.",
      edits: [["main.tf", '["pubsub"]', '["pubsub", "run"]']],
      expect: [
        'google_project_service.api["run"] create',
        "data.google_project.this apply",
        "google_project_iam_member.agent replace",
        "finding needless-change",
      ],
    },
    {
      title: "The cure",
      note: "It is the grant that needs the API, not the lookup. On a resource, `depends_on` orders the work and makes nothing unknown.",
      edits: [
        ["main.tf", '"run"]', '"run", "redis"]'],
        ["main.tf", "{\n  depends_on = [google_project_service.api]\n}", "{}"],
        ["main.tf", '{local.host}"\n', '{local.host}"\n\n  depends_on = [google_project_service.api]\n'],
      ],
      expect: [
        'google_project_service.api["redis"] create',
        "data.google_project.this plan",
        "google_project_iam_member.agent unchanged",
      ],
    },
  ],
};

export const STAND_INS: Example = {
  id: "stand-ins",
  title: "What only the cloud knows",
  summary: "With no credentials, a read's result is made up. See where that matters, and pin the real one.",
  cloud: "AWS",
  opensOn: 1,
  steps: [
    {
      title: "Three zones, say",
      note: 'Terraform would ask AWS for the zones. knownafter cannot, so it uses three stand-ins and says that the count rests on them. Under Inputs, pin `names` to `["eu-central-1a"]` and see one subnet remain.',
      files: {
        "main.tf": `${AWS}
data "aws_availability_zones" "up" {}

locals {
  zones = data.aws_availability_zones.up.names
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "private" {
  count             = length(local.zones)
  vpc_id            = aws_vpc.main.id
  availability_zone = local.zones[count.index]
  cidr_block        = "10.0.\${count.index}.0/24"
}
`,
      },
      expect: ["data.aws_availability_zones.up plan", "aws_subnet.private[2] create"],
    },
  ],
};
