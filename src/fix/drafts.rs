//! Which edits are worth trying for each kind of fault.

use super::FixContext;
use super::edit::Draft;
use crate::check::{Fault, FindingRule};

impl FixContext<'_> {
    /// Adds the drafts for a fault, the least intrusive first.
    pub(super) fn drafts(&self, fault: &Fault, rule: FindingRule, broad_first: bool, drafts: &mut Vec<Draft>) {
        let add: &mut dyn FnMut(Option<Draft>) = &mut |draft| drafts.extend(draft);
        match *fault {
            Fault::Held { read, ref hold } => {
                add(self.drop_depends_on(read, hold));
                add(self.drop_all_depends_on(read, hold));
                add(self.pass_through_local(read, hold, broad_first));
                add(self.pass_through_local(read, hold, !broad_first));
                add(self.use_the_resource_behind(read));
                add(self.narrow_to_resources(hold));
                if rule == FindingRule::PerpetualDiff {
                    add(self.wait_by_reference(read, hold));
                }
                self.narrow_to_outputs(read, hold).into_iter().for_each(add);
            }
            Fault::Early { read, object, ref attribute } => {
                add(self.use_the_resource(read, object));
                add(self.add_depends_on(read, object));
                add(attribute.as_ref().and_then(|attribute| self.wait_for_the_id(read, object, attribute)));
            }
            Fault::Template(block) => {
                add(self.use_templatefile(block));
                add(self.use_template_data_source(block));
            }
            Fault::DottedKey(span) => add(self.use_brackets(span)),
        }
    }
}
