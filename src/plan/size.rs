//! Counts what a plan will print, so that one too large to write out is refused before anything is written.

use super::resource::Task;
use super::walk::{Outcome, Walk};
use super::{Instance, OutputChange};
use crate::diag::Diagnostic;
use crate::limits::Budget;
use crate::value::Value;

impl Walk<'_> {
    /// Counts an instance's value as soon as it is decided. Its prior value was counted when the state was read.
    pub fn count_printed(&mut self, task: &Task, value: &Value) -> Outcome {
        let (context, declaration) = (self.context, &task.resource.declaration);
        // Its arguments can be of any type, so a state holds their types too.
        let check = if &*task.address.resource.type_name == "terraform_data" {
            context.print_with_type(value)
        } else {
            context.budget.print(|left| value.printed_bytes(left))
        };
        self.within(check, declaration.block.header)
    }
}

/// Counts the changes of a finished plan.
pub fn count_listed(budget: &Budget, instances: &[Instance], outputs: &[OutputChange]) -> Result<(), Diagnostic> {
    let count = |before: &Value, after: &Value| {
        budget.print(|left| before.printed_bytes(left).saturating_add(after.printed_bytes(left)))
    };
    for instance in instances.iter().filter(|instance| instance.has_effect()) {
        count(&instance.before, &instance.after)?;
    }
    outputs.iter().try_for_each(|output| count(&output.before, &output.after))
}
