//! `schema`, `types` and `about`: what the engine knows, without any configuration.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Engine, Error};
use crate::addr::{Mode, ProviderSource};
use crate::config::Constraints;
use crate::provider::catalog::index::provider_names;
use crate::provider::schema::{Block, Replacement, ResourceType};
use crate::provider::{Catalog, Lookup};
use crate::release::Release;
use crate::value::Value;

/// A few schemas nest blocks so deeply that listing every path would give millions of rows.
const DEEPEST_LISTED: usize = 6;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchemaOptions {
    /// A version or a constraint, which picks the nearest pack. The default is the newest.
    pub provider_version: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchemaResult {
    pub provider: String,
    pub provider_version: String,
    pub deprecated: bool,
    /// Nested ones have dotted names, such as `root_block_device.volume_size`.
    pub attributes: BTreeMap<String, AttributeFacts>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttributeFacts {
    /// A type constraint, or `block`.
    #[serde(rename = "type")]
    pub ty: String,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub deprecated: bool,
    pub forces_replacement: Replacement,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

/// The types in one provider's pack.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TypesResult {
    pub resources: Vec<String>,
    pub data_sources: Vec<String>,
    /// Called as `provider::NAME::function()`.
    pub functions: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct About {
    /// This package's version.
    pub engine: &'static str,
    /// One of each minor release, oldest first.
    pub releases: Vec<String>,
    pub default_release: String,
    pub providers: Vec<&'static str>,
    pub functions: Vec<&'static str>,
}

impl About {
    pub fn this_engine() -> About {
        About {
            engine: env!("CARGO_PKG_VERSION"),
            releases: Release::known().map(|release| release.to_string()).collect(),
            default_release: Release::NEWEST.to_string(),
            providers: provider_names(),
            functions: crate::funcs::names(Release::NEWEST),
        }
    }
}

impl Engine {
    fn catalog_for(&self, options: &SchemaOptions) -> Result<Catalog, Error> {
        match options.provider_version.as_deref() {
            Some(text) if Constraints::parse(text).is_none() => {
                Err(Error::Misuse(format!("\"{text}\" is not a provider version, such as 5.31.0 or \"~> 5.0\".")))
            }
            version => Ok(self.catalog.for_version(version)),
        }
    }

    /// `name` is `aws_instance` or `data.aws_vpc`.
    pub fn schema(&self, name: &str, options: &SchemaOptions) -> Result<SchemaResult, Error> {
        let catalog = self.catalog_for(options)?;
        let (mode, type_name) = match name.split_once('.') {
            Some(("data", type_name)) => (Mode::Data, type_name),
            Some(("ephemeral", type_name)) => (Mode::Ephemeral, type_name),
            _ => (Mode::Managed, name),
        };
        let provider = type_name.split('_').next().unwrap_or_default();
        let source = ProviderSource::implied(provider);
        let found = catalog.resource_type(&source, mode, type_name);
        self.require_packs()?;
        let schema = match found {
            Lookup::Found(schema) => schema,
            Lookup::NoSuchType { .. }
                if mode == Mode::Managed
                    && matches!(catalog.resource_type(&source, Mode::Data, type_name), Lookup::Found(_)) =>
            {
                return self.schema(&format!("data.{type_name}"), options);
            }
            Lookup::NoSuchType { hint } => {
                return Err(Error::Misuse(format!("The {provider} provider has no \"{name}\".{hint}")));
            }
            Lookup::NoSchema => return Err(no_pack(provider)),
        };
        let mut attributes = Vec::new();
        list(&schema, &schema.block, &[], &mut attributes);
        let choice = catalog.choice(&source).filter(|_| provider != "terraform");
        Ok(SchemaResult {
            provider: provider.into(),
            deprecated: schema.deprecated,
            provider_version: choice.map(|choice| choice.pack.header.version.to_string()).unwrap_or_default(),
            attributes: attributes.into_iter().collect(),
        })
    }

    pub fn types(&self, provider: &str, options: &SchemaOptions) -> Result<TypesResult, Error> {
        let catalog = self.catalog_for(options)?;
        let choice = catalog.choice(&ProviderSource::implied(provider));
        self.require_packs()?;
        let pack = &choice.ok_or_else(|| no_pack(provider))?.pack;
        let names = |mode| pack.type_names(mode).map(String::from).collect();
        Ok(TypesResult {
            resources: names(Mode::Managed),
            data_sources: names(Mode::Data),
            functions: pack.functions().into_iter().map(String::from).collect(),
        })
    }
}

fn no_pack(provider: &str) -> Error {
    Error::Misuse(format!(
        "There is no pack for a provider named \"{provider}\". There are packs for {}.",
        provider_names().join(", ")
    ))
}

/// `outer` holds the names that lead to `block`.
fn list(schema: &ResourceType, block: &Block, outer: &[&str], rows: &mut Vec<(String, AttributeFacts)>) {
    let list_inside = |path: &[&str], inner: &Block, rows: &mut _| {
        if outer.len() < DEEPEST_LISTED {
            list(schema, inner, path, rows);
        }
    };
    for attribute in &block.attributes {
        let path = [outer, &[&attribute.name]].concat();
        let facts = AttributeFacts {
            ty: attribute.ty.to_string(),
            required: attribute.required,
            optional: attribute.optional,
            computed: attribute.computed,
            sensitive: attribute.sensitive,
            deprecated: attribute.facts.deprecated,
            forces_replacement: schema.replacement_of(&path),
            default: attribute.when_unset.clone().filter(|value| !value.is_null()),
        };
        rows.push((path.join("."), facts));
        attribute.nested.iter().for_each(|(_, inner)| list_inside(&path, inner, rows));
    }
    for nested in &block.blocks {
        let (path, required) = ([outer, &[&nested.name]].concat(), nested.min_items > 0);
        let facts = AttributeFacts {
            ty: "block".into(),
            required,
            optional: !required,
            computed: nested.computed,
            sensitive: false,
            deprecated: nested.facts.deprecated,
            forces_replacement: schema.replacement_of(&path),
            default: None,
        };
        rows.push((path.join("."), facts));
        list_inside(&path, &nested.block, rows);
    }
}
