//! `moved`, `removed` and `import` blocks.

use super::content::{Content, Schema, block, closed, constant, expression, fixed};
use super::reader::Reader;
use super::{Import, Moved, Removed};
use crate::addr::{Key, Mode, Pattern};
use crate::release::Rule;
use crate::syntax::{Block, ExprKind, OpenAddress};

const MOVED: Schema = closed(&[fixed("from"), fixed("to")]);
const REMOVED: Schema = closed(&[
    fixed("from"),
    block("lifecycle", 0).with(Rule::RemovedLifecycle),
    block("connection", 0).with(Rule::RemovedProvisioners),
    block("provisioner", 1).with(Rule::RemovedProvisioners),
]);
const REMOVED_LIFECYCLE: Schema = closed(&[constant("destroy")]);
const IMPORT: Schema = closed(&[
    fixed("to"),
    expression("id"),
    expression("identity").with(Rule::ImportIdentity),
    expression("for_each").with(Rule::ImportForEach),
    fixed("provider"),
]);

fn mode(address: &Pattern) -> Option<Mode> {
    address.resource.as_ref().map(|(resource, _)| resource.mode)
}

impl Reader<'_> {
    fn address(&mut self, content: &Content, name: &str) -> Option<Pattern> {
        let expr = &self.required(content, name)?.value;
        let address = self.reference(expr)?.address();
        self.ok(address)
    }

    pub fn moved(&mut self, block: &Block) -> Option<Moved> {
        let content = self.content(block, &MOVED);
        let (from, to) = self.address(&content, "from").zip(self.address(&content, "to"))?;
        if from.resource.is_some() != to.resource.is_some() {
            let detail = "Both addresses must name resources, or both must name modules.";
            self.error("Invalid \"moved\" addresses", detail, block.header);
        }
        Some(Moved { from, to, header: block.header })
    }

    pub fn removed(&mut self, block: &Block) -> Option<Removed> {
        let content = self.content(block, &REMOVED);
        // OpenTofu forgets unless told otherwise, and Terraform destroys.
        let mut destroy = self.has(Rule::RemovedDestroys);
        for lifecycle in content.blocks("lifecycle") {
            let lifecycle = self.content(lifecycle, &REMOVED_LIFECYCLE);
            destroy = self.flag(&lifecycle, "destroy").unwrap_or(destroy);
        }
        let from = self.address(&content, "from")?;
        let span = content.value("from")?.span;
        const WHOLE: &str = "A removed block applies to all instances, so its address takes no keys.";
        if from.modules.iter().any(|(_, key)| *key != Key::None) {
            self.error("Module instance keys not allowed", WHOLE, span);
        } else if from.resource.as_ref().is_some_and(|(_, key)| *key != Key::None) {
            self.error("Resource instance keys not allowed", WHOLE, span);
        } else if mode(&from) == Some(Mode::Data) {
            let detail = "A data source is never destroyed: just delete its block.";
            self.error("Data source address not allowed", detail, span);
        }
        if from.resource.is_some() {
            self.provisioners(&content, true);
        } else {
            self.reject_reserved(&content, "provisioner", "Invalid provisioner block");
            self.reject_reserved(&content, "connection", "Invalid connection block");
        }
        Some(Removed { from, destroy, header: block.header })
    }

    pub fn import(&mut self, block: &Block) -> Option<Import> {
        let content = self.content(block, &IMPORT);
        let (id, identity) = (content.value("id"), content.value("identity"));
        if !self.has(Rule::ImportIdentity) {
            self.required(&content, "id");
        } else if id.is_some() == identity.is_some() {
            self.error("Invalid import block", "Give exactly one of id and identity.", block.header);
        }
        let target = &self.required(&content, "to")?.value;
        let ExprKind::Reference(reference) = &target.kind else {
            self.error("Invalid expression", "This must be the address of a resource, without quotes.", target.span);
            return None;
        };
        let OpenAddress { pattern: to, keys } = self.ok(reference.open_address())?;
        match mode(&to) {
            None => self.error("Invalid address", "Name a resource, not a module.", target.span),
            Some(Mode::Managed) => {}
            Some(_) => self.error("Invalid import address", "Only a managed resource can be imported.", target.span),
        }
        if let Some(provider) = content.value("provider") {
            self.provider_ref(provider);
            if !to.modules.is_empty() {
                let detail = "For a resource in a module, choose the provider in the module block.";
                self.error("Invalid import provider argument", detail, provider.span);
            }
        }
        Some(Import {
            to,
            keys: keys.into_iter().map(Option::<&_>::cloned).collect(),
            id: id.or(identity)?.clone(),
            by_identity: id.is_none(),
            for_each: content.value("for_each").cloned(),
            header: block.header,
        })
    }
}
