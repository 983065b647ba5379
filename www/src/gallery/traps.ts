/** The traps that people report most, which no deferred read is behind. */
import type { Example } from "./example.ts";

const AWS = `provider "aws" {
  region = "eu-central-1"
}
`;

const INLINE_RULE = `
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["0.0.0.0/0"]
  }
}
`;

export const TWO_OWNERS: Example = {
  id: "competing-owners",
  title: "Two owners of one firewall",
  summary: "An inline rule and a separate rule undo each other for ever.",
  cloud: "AWS",
  opensOn: 2,
  steps: [
    {
      title: "Deploy",
      note: "The group lists its one rule inline.",
      files: { "main.tf": `${AWS}\nresource "aws_security_group" "web" {\n  name = "web"\n${INLINE_RULE}` },
      expect: ["aws_security_group.web create", "no findings"],
    },
    {
      title: "Add a rule elsewhere",
      note: "This plan looks harmless. But the inline list is the whole list: the next real plan removes the new rule, and the one after puts it back. No simulated plan shows that, so look under Findings.",
      files: {
        "metrics.tf": `resource "aws_vpc_security_group_ingress_rule" "metrics" {
  security_group_id = aws_security_group.web.id
  ip_protocol       = "tcp"
  from_port         = 9100
  to_port           = 9100
  cidr_ipv4         = "10.0.9.0/24"
}
`,
      },
      expect: ["aws_vpc_security_group_ingress_rule.metrics create", "finding competing-owners"],
    },
    {
      title: "The cure",
      note: "Make every rule a resource. With no `ingress` block the group leaves its rules alone, the old one too, so import that into the new resource before you apply.",
      edits: [
        [
          "main.tf",
          INLINE_RULE,
          `}

resource "aws_vpc_security_group_ingress_rule" "https" {
  security_group_id = aws_security_group.web.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "0.0.0.0/0"
}
`,
        ],
      ],
      expect: ["aws_security_group.web unchanged", "no findings"],
    },
  ],
};

export const NEWEST_IMAGE: Example = {
  id: "moving-lookup",
  title: "A new image replaces a server",
  summary: "With `most_recent`, somebody else's release is your change.",
  cloud: "AWS",
  opensOn: 1,
  steps: [
    {
      title: "Deploy",
      note: "`ami` forces replacement, and the lookup gives the newest image. On the day that the vendor publishes one, any plan replaces the server. Findings says so now.",
      files: {
        "main.tf": `${AWS}
data "aws_ami" "linux" {
  most_recent = true
  owners      = ["amazon"]

  filter {
    name   = "name"
    values = ["al2023-ami-*-x86_64"]
  }
}

resource "aws_instance" "app" {
  ami           = data.aws_ami.linux.id
  instance_type = "t3.small"
}
`,
      },
      expect: ["data.aws_ami.linux plan", "aws_instance.app create", "finding moving-lookup"],
    },
    {
      title: "The cure",
      note: "The server keeps its image until you replace it with `-replace`, and then gets the newest.",
      edits: [["main.tf", '"t3.small"\n', '"t3.small"\n\n  lifecycle {\n    ignore_changes = [ami]\n  }\n']],
      expect: ["aws_instance.app unchanged", "no findings"],
    },
  ],
};

export const SHIFTED_LIST: Example = {
  id: "index-shift",
  title: "One name less replaces the rest",
  summary: "With `count`, an object is known by its position in the list.",
  cloud: "AWS",
  opensOn: 2,
  steps: [
    {
      title: "Deploy",
      note: "One repository for each service, by position.",
      files: {
        "main.tf": `${AWS}
locals {
  services = ["billing", "search", "shop"]
}

resource "aws_ecr_repository" "images" {
  count = length(local.services)
  name  = local.services[count.index]
}
`,
      },
      expect: ["aws_ecr_repository.images[2] create", "finding index-shift"],
    },
    {
      title: "Retire the first",
      note: "Every later name moves down one place, so two repositories that nobody touched are destroyed with their images. Go back a step: Findings has the fix, which is `for_each` with a `moved` block for each object.",
      edits: [["main.tf", '"billing", ', ""]],
      expect: [
        "aws_ecr_repository.images[0] replace",
        "aws_ecr_repository.images[1] replace",
        "aws_ecr_repository.images[2] delete",
      ],
    },
  ],
};
