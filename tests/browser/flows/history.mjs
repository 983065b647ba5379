import { test } from "node:test";
import {
  button,
  deleteLine,
  editor,
  lacks,
  lane,
  linkTo,
  openPlayground,
  planText,
  shows,
  tab,
  verdict,
} from "../page.mjs";

const TWO = `variable "size" { default = "small" }
resource "terraform_data" "a" { input = var.size }
resource "terraform_data" "b" {}
`;

async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

export default function history() {
  test("apply, edit and plan again, move through the steps, see the state and reset", async (t) => {
    const page = await openPlayground(t, linkTo([{ "main.tf": TWO }]));
    await button(page, "Apply").click();
    await shows(planText(page), /No changes/);
    await deleteLine(page, '"b"');
    await shows(planText(page), /terraform_data\.b will be destroyed/);
    await button(page, /First plan/).click();
    await shows(planText(page), /2 to add/);
    await button(page, /Edit/).click();
    await tab(page, "State");
    await shows(page.locator(".state"), /2 objects after step 1[\s\S]*terraform_data\.b/);
    await button(page, "Reset").click();
    await shows(page.locator(".panel"), /The state is empty/);
    await button(page, "Undo").click();
    await shows(page.locator(".state"), /terraform_data\.b/);
  });

  test("Apply follows a guide, until an edit makes its later steps void", async (t) => {
    const page = await openPlayground(t);
    await button(page, "Apply").click();
    await shows(page.locator(".note"), /never needed the firewall/);
    await button(page, /Change the port/).click();
    await deleteLine(page, "depends_on");
    await shows(verdict(page), /No read waits/);
    await page.keyboard.press("ControlOrMeta+Enter");
    await shows(page.locator(".notice"), /takes the place of 1 later step/);
    await shows(planText(page), /No changes/);
    await button(page, /restore/).click();
    await shows(verdict(page), /1 replacement/);
  });

  test("a read that fails during apply is reported in the next step", async (t) => {
    const source = `resource "terraform_data" "a" {}
      data "local_file" "b" {
        filename   = "absent.txt"
        depends_on = [terraform_data.a]
      }`;
    const page = await openPlayground(t, linkTo([{ "main.tf": source }]));
    await button(page, "Apply").click();
    await shows(page.locator(".steps"), /failed/);
    await shows(page.locator(".failure"), /absent\.txt/);
  });

  test("variables and flags change the plan", async (t) => {
    const page = await openPlayground(t, linkTo([{ "main.tf": TWO }, {}]));
    const applied = lane(page, "apply");
    await tab(page, "Inputs");
    await enter(page, "size", "large");
    await shows(applied, /terraform_data\.a\s+updated/);
    await button(page, /^terraform\.tfvars/).click();
    await shows(editor(page), /size = "large"/);
    await enter(page, "-replace", "terraform_data.b");
    await shows(applied, /terraform_data\.b\s+replaced/);
    await enter(page, "-target", "terraform_data.b");
    await lacks(applied, /terraform_data\.a/);
    await enter(page, "-replace", "");
    await page.getByRole("checkbox", { name: "-destroy" }).check();
    await shows(applied, /terraform_data\.b\s+destroyed/);
    await button(page, "Apply").click();
    await shows(applied, /terraform_data\.b\s+created/);
    await lacks(page.locator(".flags"), /-destroy/);
  });

  test("a stand-in is marked, and a pin takes its place", async (t) => {
    const page = await openPlayground(t, "#example=stand-ins");
    await shows(planText(page).locator(".line", { hasText: "availability_zone " }), /stand-in/);
    await shows(verdict(page), /4 resources/);
    await button(page, "rests on stand-ins").click();
    await button(page, "Pin data.aws_availability_zones.up.names").click();
    await enter(page, "Value to pin", '["eu-central-1a"]');
    await shows(verdict(page), /2 resources/);
    await lacks(page.locator(".pins ul"), /stand-in/);
    await button(page, /^Unpin/).click();
    await shows(verdict(page), /4 resources/);
  });
}
