//! Reads provider packs. Only the types in use are parsed.

use std::rc::Rc;

use super::schema::{Block, ResourceType};
use crate::addr::Mode;

pub struct Pack {
    pub name: String,
    pub version: String,
}

impl Pack {
    /// The packs that are too large to embed, which the caller supplies on demand.
    pub const ON_DEMAND: &[&str] = &["aws", "azurerm", "google", "helm", "kubernetes"];

    pub fn embedded(_name: &str) -> Option<Pack> {
        todo!()
    }

    pub fn open(_text: String) -> Result<Pack, String> {
        todo!()
    }

    /// Parsed on first use and kept.
    pub fn resource_type(&self, _mode: Mode, _name: &str) -> Option<Rc<ResourceType>> {
        todo!()
    }

    pub fn provider_block(&self) -> Option<Rc<Block>> {
        todo!()
    }

    pub fn type_names(&self, _mode: Mode) -> Vec<&str> {
        todo!()
    }
}
