//! A plan as Terraform's text and JSON. Decides nothing.

use crate::plan::Plan;

/// As `terraform plan -no-color` prints it, with no notes of ours. Empty for a failed plan.
pub fn text(_plan: &Plan) -> String {
    todo!()
}

/// As `terraform show -json` prints it.
pub fn json(_plan: &Plan) -> String {
    todo!()
}
