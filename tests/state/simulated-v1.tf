resource "terraform_data" "secret" {
  input = { password = sensitive("hunter2"), zones = toset(["a", "b"]), big = 12345678901234567890123 }
}

resource "null_resource" "user" {
  for_each = toset(["a \"b\""])
  triggers = { id = terraform_data.secret.id, known = "yes" }
  lifecycle {
    create_before_destroy = true
  }
}

resource "unheard_of" "thing" {
  count = 1
  tags  = tomap({ a = "b" })
  ports = toset([443, 80])
}

output "id" {
  value = [terraform_data.secret.id, "known"]
}

output "password" {
  value     = terraform_data.secret.input.password
  sensitive = true
}
