//! Which edits are worth trying for each kind of fault.

use super::FixContext;
use super::edit::Draft;
use crate::check::{Fault, Finding, FindingRule};
use crate::plan::Route;

impl FixContext<'_> {
    /// The least intrusive first.
    pub(super) fn drafts_for(&self, finding: &Finding) -> Vec<Draft> {
        let mut drafts = Vec::new();
        finding.faults.iter().for_each(|fault| self.drafts(fault, finding, &mut drafts));
        drafts
    }

    fn drafts(&self, fault: &Fault, finding: &Finding, drafts: &mut Vec<Draft>) {
        let add: &mut dyn FnMut(Option<Draft>) = &mut |draft| drafts.extend(draft);
        match *fault {
            Fault::Held { read, ref hold } => {
                let held = finding.faults.iter();
                let at_fault =
                    held.filter_map(|it| if let Fault::Held { hold, .. } = it { Some(hold.span) } else { None });
                add(self.drop_depends_on(read, hold, &Vec::from_iter(at_fault)));
                add(self.drop_all_depends_on(read, hold));
                if hold.route == Route::Reference {
                    add(self.pass_through_local(read));
                }
                add(self.use_the_resource_behind(read));
                if hold.route == Route::ModuleDependsOn {
                    add(self.called_with(read, hold.span).and_then(|(module, _)| self.pass_attributes(module)));
                }
                add(self.narrow_to_resources(read, hold));
                if finding.rule == FindingRule::PerpetualDiff {
                    add(self.wait_by_reference(read, hold));
                }
                self.narrow_to_outputs(read, hold).into_iter().for_each(add);
            }
            Fault::Early { read, object, ref attribute } => {
                add(self.use_the_resource(read, object).or_else(|| self.use_module_outputs(read)));
                add(self.add_depends_on(read, object));
                add(attribute.as_ref().and_then(|attribute| self.wait_for_the_id(read, object, attribute)));
                add(self.pass_attributes(self.declared(read).module));
            }
            Fault::Template(block) => {
                add(self.use_templatefile(block));
                add(self.use_template_data_source(block));
            }
            Fault::Moves(ref moves) => {
                add(self.add_moves(moves, true));
                add(self.add_moves(moves, false));
            }
            Fault::Moving { resource, ref paths } => add(self.ignore_changes(resource, paths)),
            Fault::ProviderReads(ref held) => add(self.use_own_attributes(held)),
            Fault::DottedKey(span) => add(self.use_brackets(span)),
        }
    }
}
