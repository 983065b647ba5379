//! Addresses that each stand for some instances, as `-target` reads them, indexed so that there may be thousands.

use rustc_hash::FxHashSet;

use crate::addr::{InstanceAddr, Key, Pattern};

#[derive(Clone, Default)]
pub struct Targets(FxHashSet<Pattern>);

impl Targets {
    pub fn add(&mut self, target: Pattern) {
        self.0.insert(target);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &Pattern> {
        self.0.iter()
    }

    /// Whether a target holds the instance, or there is no target to leave it out.
    pub fn include(&self, address: &InstanceAddr) -> bool {
        self.is_empty() || self.hold(address)
    }

    /// A name without a key stands for all its instances only at the end of a target.
    pub fn hold(&self, address: &InstanceAddr) -> bool {
        let mut around = Pattern { modules: Vec::new(), resource: None };
        for step in address.module.steps() {
            around.modules.push((step.name.clone(), Key::None));
            let is_whole_call = self.0.contains(&around);
            around.modules.pop();
            around.modules.push((step.name.clone(), step.key.clone()));
            if is_whole_call || self.0.contains(&around) {
                return true;
            }
        }
        [&Key::None, &address.key].into_iter().any(|key| {
            around.resource = Some((address.resource.clone(), key.clone()));
            self.0.contains(&around)
        })
    }
}
