//! What a person has to tell the probe about a provider: the files in `starts/`.

use crate::value::Value;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Starts {
    /// The provider block.
    settings: serde_json::Map<String, Json>,
    /// Two values for every string attribute of a given name.
    pub strings: BTreeMap<String, [String; 2]>,
    pub types: BTreeMap<String, Start>,
}

/// Help for a type that cannot be planned from its required attributes with guessed values.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Start {
    /// Optional attributes and blocks to set always, as dotted paths.
    pub set: Vec<String>,
    /// A budget of its own, for a large type that is worth more calls.
    pub calls: Option<usize>,
    /// Two values for an attribute, by its dotted path, then any other members of its enum.
    pub values: BTreeMap<String, Vec<Json>>,
}

impl Starts {
    /// A provider with no file needs no help. In a file, `$mock` is the mock's URL and `$starts` its own folder.
    pub fn read(file: &Path, mock: &str) -> Result<Self> {
        if !file.exists() {
            return Ok(Self::default());
        }
        let folder = file.parent().unwrap_or(file).to_string_lossy();
        let text = std::fs::read_to_string(file)?.replace("$mock", mock).replace("$starts", &folder);
        serde_json::from_str(&text).with_context(|| format!("in {}", file.display()))
    }

    pub fn settings(&self) -> Value {
        Value::from_json(&Json::Object(self.settings.clone()))
    }

    /// The location settings, which come back in plans looking like defaults.
    pub fn inherited(&self) -> impl Iterator<Item = (&'static str, &str)> {
        ["project", "region", "zone"].into_iter().filter_map(|name| Some((name, self.settings.get(name)?.as_str()?)))
    }
}
