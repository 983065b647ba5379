//! Schemas from `terraform providers schema -json`. They hold no facts, so every replacement is undecided.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::overlay::Overlay;
use super::schema::{Attribute, Block, Facts, NestedBlock, Nesting, Replacement, ResourceType};
use crate::Str;
use crate::addr::{Mode, ProviderSource};
use crate::diag::Diagnostic;
use crate::limits;
use crate::value::{Value, json};

/// One level of a JSON object. The file runs to many megabytes, so only the types in use are parsed further.
type RawMembers = BTreeMap<String, String>;

#[derive(Default)]
pub(super) struct UserSchemas {
    text: Option<String>,
    providers: FxHashMap<ProviderSource, Provider>,
}

struct Provider {
    config: Option<Rc<Block>>,
    /// By `Mode`.
    types: [RawMembers; 3],
    parsed: RefCell<FxHashMap<(Mode, Str), Rc<ResourceType>>>,
}

impl UserSchemas {
    pub fn read(text: &str) -> Result<UserSchemas, Diagnostic> {
        limits::STATE_BYTES.check(text.len())?;
        let providers = read_providers(text.trim_start_matches('\u{feff}')).map_err(|cause| {
            let detail = format!("They must be the output of `terraform providers schema -json`: {cause}.");
            Diagnostic::error("Invalid provider schemas", detail)
        })?;
        Ok(UserSchemas { text: Some(text.into()), providers })
    }

    pub fn were_read_from(&self, text: Option<&str>) -> bool {
        self.text.as_deref() == text
    }

    pub fn resource_type(&self, source: &ProviderSource, mode: Mode, name: &str) -> Option<Rc<ResourceType>> {
        let provider = self.providers.get(source)?;
        let key = (mode, Str::from(name));
        if let Some(found) = provider.parsed.borrow().get(&key) {
            return Some(found.clone());
        }
        let schema = json::parse(provider.types[mode as usize].get(name)?)?;
        let block = read_block(schema.get("block")?)?;
        let found = Rc::new(ResourceType {
            // Not the provider's bare name, which could be that of one with behaviour of its own.
            provider: format!("{}/{}", source.namespace, source.name).into(),
            mode,
            name: name.into(),
            schema_version: schema.whole("version").unwrap_or(0) as u32,
            // The older SDK gives itself away by an id that may be configured.
            legacy_sdk: block.attribute("id").is_some_and(|id| id.optional && id.computed),
            deprecated: false,
            block,
            overlay: Overlay::default(),
        });
        provider.parsed.borrow_mut().insert(key, found.clone());
        Some(found)
    }

    pub fn type_names(&self, source: &ProviderSource, mode: Mode) -> Option<impl Iterator<Item = &str>> {
        Some(self.providers.get(source)?.types[mode as usize].keys().map(String::as_str))
    }

    pub fn provider_block(&self, source: &ProviderSource) -> Option<Rc<Block>> {
        self.providers.get(source)?.config.clone()
    }
}

fn level(text: &str) -> Result<RawMembers, String> {
    let members = json::outline(text).map_err(|error| error.to_string())?;
    Ok(members.into_iter().map(|(name, text)| (name, text.into())).collect())
}

fn read_providers(text: &str) -> Result<FxHashMap<ProviderSource, Provider>, String> {
    let top = level(text)?;
    let all = top.get("provider_schemas").ok_or("there is no \"provider_schemas\"")?;
    let mut providers = FxHashMap::default();
    for (address, parts) in level(all)?.iter() {
        let source = ProviderSource::parse(address).ok_or_else(|| format!("\"{address}\" is no provider address"))?;
        let parts = level(parts)?;
        let below = |key| level(parts.get(key).map_or("{}", String::as_str));
        let config = parts.get("provider").and_then(|config| read_block(json::parse(config)?.get("block")?));
        let types = [below("data_source_schemas")?, below("ephemeral_resource_schemas")?, below("resource_schemas")?];
        providers.insert(source, Provider { config, types, parsed: RefCell::default() });
    }
    Ok(providers)
}

fn read_block(block: &Value) -> Option<Rc<Block>> {
    let entries = |key| block.named(key).iter();
    let attributes = entries("attributes").map(|(name, attribute)| read_attribute(name, attribute));
    let blocks = entries("block_types").map(|(name, nested)| {
        Some(NestedBlock {
            name: name.clone(),
            nesting: read_nesting(nested)?,
            min_items: nested.whole("min_items").unwrap_or(0) as u32,
            max_items: nested.whole("max_items").unwrap_or(0) as u32,
            replacement: Replacement::Undecided,
            computed: false,
            block: read_block(nested.get("block")?)?,
            facts: Facts::default(),
        })
    });
    Some(Rc::new(Block::new(attributes.collect::<Option<_>>()?, blocks.collect::<Option<_>>()?)))
}

fn read_attribute(name: &Str, attribute: &Value) -> Option<Attribute> {
    let is = |flag| attribute.is_set(flag);
    let nested = attribute.get("nested_type").and_then(|nested| Some((read_nesting(nested)?, read_block(nested)?)));
    let ty = match &nested {
        Some((nesting, block)) => nesting.wrap(block.ty.clone()),
        None => json::parse_type(attribute.get("type")?)?,
    };
    Some(Attribute {
        name: name.clone(),
        nested,
        required: is("required"),
        optional: is("optional"),
        computed: is("computed"),
        sensitive: is("sensitive"),
        write_only: is("write_only"),
        replacement: if is("required") || is("optional") { Replacement::Undecided } else { Replacement::Never },
        when_unset: (!is("computed")).then(|| Value::null(ty.clone())),
        facts: Facts::default(),
        ty,
    })
}

fn read_nesting(nested: &Value) -> Option<Nesting> {
    Some(match nested.text("nesting_mode")? {
        "single" => Nesting::Single,
        "group" => Nesting::Group,
        "list" => Nesting::List,
        "set" => Nesting::Set,
        "map" => Nesting::Map,
        _ => return None,
    })
}
