//! `terraform` blocks. A backend is accepted and never contacted.

use super::Module;
use super::content::{Schema, block, closed, constant, fixed};
use super::reader::Reader;
use crate::release::Rule;
use crate::syntax::Block;

const TERRAFORM: Schema = closed(&[
    constant("required_version"),
    fixed("experiments"),
    fixed("language"),
    block("required_providers", 0),
    block("backend", 1),
    block("cloud", 0).with(Rule::CloudBlock),
    block("provider_meta", 1).with(Rule::ProviderSources),
    block("encryption", 0).with(Rule::EncryptionBlock),
]);

impl Reader<'_> {
    /// Reads the `terraform` blocks of the ordinary files, or those of the override files.
    pub fn settings(&mut self, blocks: &[&Block], is_override: bool, module: &mut Module) {
        let (mut constraints, mut seen) = (Vec::new(), Vec::<Block>::new());
        for block in blocks {
            let content = self.content(block, &TERRAFORM);
            if let Some(expr) = content.value("required_version") {
                constraints.extend(self.version_constraint(expr).map(|constraint| (constraint, expr.span)));
            }
            for experiment in content.value("experiments").map_or(&[][..], |list| self.list(list)) {
                let detail = "Experimental language features are not simulated.";
                self.warn("Experiment ignored", detail, experiment.span);
            }
            for nested in content.blocks {
                if &*nested.kind.text == "required_providers" {
                    for provider in self.required_providers(&nested) {
                        module.required_providers.retain(|earlier| earlier.local_name != provider.local_name);
                        module.required_providers.push(provider);
                    }
                }
                if !is_override {
                    self.check_repeated(&nested, &seen);
                    seen.push(nested);
                }
            }
        }
        if !constraints.is_empty() {
            module.required_versions = constraints;
        }
    }

    fn check_repeated(&mut self, block: &Block, earlier: &[Block]) {
        let same_label = |other: &Block| other.labels.iter().zip(&block.labels).all(|(a, b)| a.text == b.text);
        let summary = earlier.iter().find_map(|other| match (&*other.kind.text, &*block.kind.text) {
            ("required_providers", "required_providers") if self.has(Rule::ProviderSources) => {
                Some("Duplicate required providers configuration")
            }
            ("backend", "backend") => Some("Duplicate 'backend' configuration block"),
            ("cloud", "cloud") => Some("Duplicate HCP Terraform configurations"),
            ("backend", "cloud") | ("cloud", "backend") => {
                Some("Conflicting 'cloud' and 'backend' configuration blocks are present")
            }
            ("encryption", "encryption") => Some("Duplicate encryption configuration"),
            ("provider_meta", "provider_meta") if same_label(other) => Some("Duplicate provider_meta block"),
            _ => None,
        });
        if let Some(summary) = summary {
            self.error(summary, "This module already has a block for this setting.", block.header);
        }
    }
}
