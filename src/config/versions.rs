//! Which releases a configuration allows, and which one to simulate when none is named.

use super::reader::Reader;
use super::tree::Tree;
use super::{Config, Constraints, RequiredVersion};
use crate::diag::{Diagnostic, has_errors};
use crate::release::{Product, Release, Rule, Version};
use crate::source::Sources;

impl Config {
    fn required_versions(&self) -> impl Iterator<Item = &RequiredVersion> {
        self.nodes.iter().flat_map(|node| &node.module.required_versions)
    }

    /// An error for each constraint that rules the release out.
    pub(super) fn release_errors(&self, release: Release) -> Vec<Diagnostic> {
        let (product, number) = (release.product_name(), release.number());
        let error = |required: &RequiredVersion| {
            let summary = match release.has(Rule::LanguageBlock) {
                true => "Incompatible module".into(),
                false => format!("Unsupported {product} Core version"),
            };
            let detail = format!(
                "This module requires \"{}\", and the simulated release is {product} {number}.",
                required.constraint
            );
            Diagnostic::error(summary, detail).at(required.span)
        };
        self.required_versions().filter(|required| !required.allows(release)).map(error).collect()
    }
}

impl RequiredVersion {
    fn allows(&self, release: Release) -> bool {
        let is_ignored = release.has(Rule::TerraformConstraintsAreIgnored) && !self.is_for_opentofu;
        is_ignored || Constraints::parse(&self.constraint).is_none_or(|constraints| constraints.allow(release.version))
    }
}

/// The known releases of a product that every constraint allows, and those that a constraint names, oldest first.
pub fn allowed_releases(sources: &Sources, product: Product) -> Vec<Release> {
    allowed(sources, product, None, |named| vec![named])
}

/// `near` gives the releases to try for one that a constraint names. `also` is a constraint of the caller's.
fn allowed(sources: &Sources, product: Product, also: Option<&str>, near: fn(Version) -> Vec<Version>) -> Vec<Release> {
    let mut releases: Vec<_> = Release::known().filter(|release| release.product == product).collect();
    let mut required = Vec::new();
    // A constraint may stand in a file that only the oldest release can read.
    for &release in releases.last().into_iter().chain(releases.first()) {
        let mut diagnostics = Vec::new();
        let config = Tree::load(&mut Reader::new(release, &mut diagnostics), sources, &[]);
        required.extend(config.required_versions().cloned());
        if !required.is_empty() || !has_errors(&diagnostics) {
            break;
        }
    }
    // An exact constraint may name a patch release that is not the last of its line.
    let prefix = if product == Product::OpenTofu { "opentofu-" } else { "" };
    for constraints in required.iter().map(|required| &*required.constraint).chain(also).filter_map(Constraints::parse)
    {
        let named = constraints
            .versions()
            .flat_map(near)
            .map(|(major, minor, patch)| format!("{prefix}{major}.{minor}.{patch}"));
        releases.extend(named.filter_map(|name| Release::parse(&name).ok()));
    }
    releases.retain(|&release| required.iter().all(|required| required.allows(release)));
    releases.retain(|release| also.and_then(Constraints::parse).is_none_or(|also| also.allow(release.version)));
    releases.sort_by_key(|release| release.version);
    releases.dedup();
    releases
}

/// Reads `Input.version`: a release, or a way to choose among those that the configuration allows.
pub fn choose_release(text: &str, sources: &Sources) -> Result<Release, Diagnostic> {
    let (product, request) = match text.trim() {
        "auto" if super::outline::is_open_tofu(sources) => (Product::OpenTofu, "latest-allowed"),
        "auto" => (Product::Terraform, "latest-allowed"),
        text => text.strip_prefix("opentofu-").map_or((Product::Terraform, text), |rest| (Product::OpenTofu, rest)),
    };
    match request {
        "latest-allowed" => Ok(default_release(sources, product, None)),
        "min-required" => Ok(oldest_release(sources, product)),
        _ if request.starts_with(['~', '<', '>', '=', '!']) && Constraints::parse(request).is_some() => {
            Ok(default_release(sources, product, Some(request)))
        }
        _ => Release::parse(text),
    }
}

/// With the releases just inside a bound that leaves the named one out.
fn with_neighbours((major, minor, patch): Version) -> Vec<Version> {
    let mut versions = vec![(major, minor, patch)];
    versions.extend(patch.checked_sub(1).map(|before| (major, minor, before)));
    // Not every line of OpenTofu is among the known releases.
    versions.extend(minor.checked_sub(1).filter(|_| patch == 0).map(|before| (major, before, 0)));
    versions
}

/// The oldest release that the configuration allows, or the newest if it sets no lower bound.
fn oldest_release(sources: &Sources, product: Product) -> Release {
    let allowed = allowed(sources, product, None, |(major, minor, patch)| {
        vec![(major, minor, patch), (major, minor, patch.saturating_add(1))]
    });
    let first_known = Release::known().find(|release| release.product == product);
    allowed
        .first()
        .filter(|&&oldest| Some(oldest) != first_known)
        .copied()
        .unwrap_or_else(|| default_release(sources, product, None))
}

/// The newest confirmed release that the configuration allows. An unconfirmed one only if the configuration needs it,
/// and the newest confirmed one of all if none is allowed.
fn default_release(sources: &Sources, product: Product, constraint: Option<&str>) -> Release {
    let newest = Release::newest(product);
    let count_problems = |release: Release| {
        let mut diagnostics = Vec::new();
        super::load(sources, release, &[], false, &mut diagnostics);
        diagnostics.len()
    };
    // Each load reads the whole tree, and for most configurations this one settles it.
    let on_newest = std::cell::LazyCell::new(|| count_problems(newest));
    if constraint.is_none() && *on_newest == 0 {
        return newest;
    }
    let problems = |release: Release| if release == newest { *on_newest } else { count_problems(release) };
    let allowed = allowed(sources, product, constraint, with_neighbours);
    let (up_to_newest, later) = allowed.split_at(allowed.partition_point(|release| release.version <= newest.version));
    let later = later.iter().find(|release| Release::known().any(|known| known == **release)).or(later.first());
    match (up_to_newest.last(), later) {
        (Some(&confirmed), Some(&later)) => match problems(confirmed) {
            found if found > 0 && problems(later) < found => later,
            _ => confirmed,
        },
        (confirmed, later) => confirmed.or(later).copied().unwrap_or(newest),
    }
}
