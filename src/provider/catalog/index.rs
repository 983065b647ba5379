//! The packs that come with knownafter: those inside the engine, and those in `providers/index.txt`.

use std::sync::LazyLock;

use crate::addr::ProviderSource;
use crate::provider::small::terraform;

const INDEX: &str = include_str!("../../../providers/index.txt");
pub(super) const BUILT_IN_OVERLAY: &str = include_str!("../../../providers/built-in/all.overlay");

macro_rules! built_in {
    ($($name:literal)*) => {
        &[("terraform", terraform::PACK), $(($name, include_str!(concat!("../../../providers/built-in/", $name, ".pack")))),*]
    };
}

/// The providers whose results the engine works out itself.
const BUILT_IN: &[(&str, &str)] =
    built_in!("archive" "cloudinit" "external" "http" "local" "null" "random" "template" "time" "tls");

/// These once held, or mirror, every well-known provider. From any other, the same name is another provider.
const OFFICIAL: [&str; 4] = ["hashicorp", "opentofu", "terraform-providers", "builtin"];

/// One line of the index.
pub struct Listed {
    pub namespace: String,
    pub name: String,
    /// Oldest first, each with the `+` that says that later releases have no pack.
    versions: Vec<String>,
    other_sources: Vec<String>,
}

pub static LISTED: LazyLock<Vec<Listed>> = LazyLock::new(|| parse_index(INDEX));

pub fn parse_index(text: &str) -> Vec<Listed> {
    let listed = |line: &str| {
        let mut words = line.split_ascii_whitespace();
        let (namespace, name) = words.next()?.split_once('/')?;
        Some(Listed {
            namespace: namespace.into(),
            name: name.into(),
            versions: words.next()?.split(',').map(String::from).collect(),
            other_sources: words.map(String::from).collect(),
        })
    };
    text.lines().filter(|line| !line.starts_with('#')).filter_map(listed).collect()
}

impl Listed {
    /// The line for a provider, and whether that is only much like the one listed.
    pub(super) fn find(source: &ProviderSource) -> Option<(&'static Listed, bool)> {
        let is_source = |text: &str| text.split_once('/') == Some((&source.namespace, &source.name));
        LISTED.iter().find_map(|listed| {
            let is_own = source.name == listed.name && (source.namespace == listed.namespace || is_official(source));
            let other = listed.other_sources.iter().find(|other| is_source(other.trim_start_matches('~')));
            (is_own || other.is_some()).then(|| (listed, other.is_some_and(|other| other.starts_with('~'))))
        })
    }

    /// Each version, and whether there are later releases that no pack describes.
    pub fn versions(&self) -> impl Iterator<Item = (&str, bool)> {
        self.versions.iter().map(|version| (version.trim_end_matches('+'), version.ends_with('+')))
    }

    pub fn pack_file(&self, version: &str) -> String {
        format!("{}-{version}.pack", self.name)
    }

    pub fn overlay_file(&self) -> String {
        format!("{}.overlay", self.name)
    }
}

pub(in crate::provider) fn is_official(source: &ProviderSource) -> bool {
    OFFICIAL.contains(&&*source.namespace)
}

pub fn built_in_pack(source: &ProviderSource) -> Option<&'static str> {
    BUILT_IN.iter().find(|(name, _)| source.name == *name && is_official(source)).map(|(_, text)| *text)
}

/// The name of every provider that has a pack, sorted.
pub fn provider_names() -> Vec<&'static str> {
    let built_in = BUILT_IN.iter().map(|(name, _)| *name).filter(|name| *name != "terraform");
    let mut names: Vec<_> = built_in.chain(LISTED.iter().map(|listed| listed.name.as_str())).collect();
    names.sort();
    names
}
