//! What a simulated state keeps of the configuration that no object shows, so that a later plan can tell that it changed.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use crate::Str;
use crate::funcs::hashes::{Hash, hex};
use crate::provider::is_secret_name;
use crate::value::{Marks, Path, PathStep, Value, json};

/// Each value is a [`snapshot`].
#[derive(Clone, Default, Serialize)]
pub struct Recorded {
    /// By module instance: the source, version and inputs of a call whose module is not installed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub missing_modules: BTreeMap<Str, Value>,
    /// By call, without keys: the source and version of a downloaded module, and the length of its files.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub installed_modules: BTreeMap<Str, Value>,
    /// The settings of the provider blocks that a missing module may use.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub providers: BTreeMap<Str, Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub locked_versions: BTreeMap<Str, Value>,
    /// The objects of a real state that were stored under another version of their schema than ours.
    #[serde(skip)]
    pub other_schemas: BTreeSet<Str>,
    /// By resource instance: the arguments that the pack lacks. For a real state, the stored attributes that may hold some.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub arguments: BTreeMap<Str, Value>,
}

impl Recorded {
    pub(super) fn read(marker: &Value) -> Recorded {
        let [missing_modules, installed_modules, providers, locked_versions, arguments] =
            ["missing_modules", "installed_modules", "providers", "locked_versions", "arguments"]
                .map(|name| marker.named(name).iter().cloned().collect());
        Recorded {
            missing_modules,
            installed_modules,
            providers,
            locked_versions,
            other_schemas: BTreeSet::new(),
            arguments,
        }
    }

    pub fn extend(&mut self, newer: Recorded) {
        self.missing_modules.extend(newer.missing_modules);
        self.installed_modules.extend(newer.installed_modules);
        self.providers.extend(newer.providers);
        self.locked_versions.extend(newer.locked_versions);
        self.arguments.extend(newer.arguments);
    }
}

const SECRET: &str = "(sensitive) ";
const MADE_UP: &str = "(stand-in) ";

/// A value fit to be stored and quoted: each secret or made-up part is only a digest. With no schema to say what is
/// secret, so is whatever is named like one.
pub fn snapshot(value: &Value) -> Value {
    snapshot_within(value, Marks::NONE)
}

fn snapshot_within(value: &Value, around: Marks) -> Value {
    let marks = value.marks | around;
    let digest = |kind| Value::string(&[kind, &*hex(&Hash::Sha256.digest(json::to_string(value).as_bytes()))].concat());
    match value {
        // It may differ in every run, and must never be stored.
        _ if marks.intersects(Marks::EPHEMERAL) => Value::string(SECRET),
        _ if value.is_unknown() || value.is_null() => value.without_marks(Marks::ALL),
        _ if marks.intersects(Marks::HIDDEN) && !value.is_wholly_known() => Value::failed(),
        _ if marks.intersects(Marks::HIDDEN) && !value.deep_marks().without(marks).intersects(Marks::EPHEMERAL) => {
            digest(SECRET)
        }
        _ if value.items().is_none() && value.entries().is_none() => {
            if marks.intersects(Marks::STAND_IN) {
                digest(MADE_UP)
            } else {
                value.clone()
            }
        }
        _ => {
            // As in a list of environment variables.
            let is_named_secret = ["name", "key"].iter().any(|label| value.text(label).is_some_and(is_secret_name));
            let part = |name: &str, child: &Value| {
                let is_secret = is_secret_name(name) || (is_named_secret && name == "value");
                snapshot_within(
                    child,
                    if is_secret && child.as_bool().is_none() { marks | Marks::CONCEALED } else { marks },
                )
            };
            match value.entries() {
                Some(entries) => {
                    Value::object(entries.iter().map(|(name, it)| (name.clone(), part(name, it))).collect())
                }
                None => Value::tuple(value.children().map(|item| snapshot_within(item, marks)).collect()),
            }
        }
    }
}

/// One place where two snapshots differ.
pub struct SnapshotChange {
    pub path: Path,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

impl SnapshotChange {
    /// The first few, each as deep as it can be placed.
    pub fn between(old: &Value, new: &Value) -> Vec<SnapshotChange> {
        let mut found = Vec::new();
        find_differences(Some(old), Some(new), &mut Vec::new(), &mut found);
        found
    }

    /// With neither side known.
    pub fn somewhere_in(name: &Str) -> SnapshotChange {
        let side = Some(Value::string(SECRET));
        SnapshotChange { path: Path(vec![PathStep::Attribute(name.clone())]), old: side.clone(), new: side }
    }

    /// Whether both sides are real values that may be shown.
    pub fn may_be_quoted(&self) -> bool {
        !self.old.iter().chain(&self.new).any(holds_digest)
    }
}

fn holds_digest(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with(SECRET) || text.starts_with(MADE_UP))
        || value.children().any(holds_digest)
}

fn find_differences(
    old: Option<&Value>,
    new: Option<&Value>,
    here: &mut Vec<PathStep>,
    found: &mut Vec<SnapshotChange>,
) {
    /// Past this many in all, only the top-level names are looked for.
    const MOST_IN_DETAIL: usize = 8;
    if old == new && new.is_some_and(Value::is_wholly_known) {
        return;
    }
    let is_detailed = here.is_empty() || found.len() < MOST_IN_DETAIL;
    let mut descend = |step, old, new| {
        if here.is_empty() || found.len() < MOST_IN_DETAIL {
            here.push(step);
            find_differences(old, new, here, found);
            here.pop();
        }
    };
    if let Some((olds, news)) = old.and_then(Value::entries).zip(new.and_then(Value::entries)).filter(|_| is_detailed) {
        for pair in olds.iter().merge_join_by(news, |a, b| a.0.cmp(&b.0)) {
            let (EitherOrBoth::Both((name, _), _) | EitherOrBoth::Left((name, _)) | EitherOrBoth::Right((name, _))) =
                pair;
            let (old, new) = pair.left_and_right();
            descend(PathStep::Attribute(name.clone()), old.map(|it| &it.1), new.map(|it| &it.1));
        }
    } else if let Some((olds, news)) = old.and_then(Value::items).zip(new.and_then(Value::items))
        && olds.len() == news.len()
        && is_detailed
    {
        olds.iter()
            .zip(news)
            .enumerate()
            .for_each(|(at, (old, new))| descend(PathStep::Index(at), Some(old), Some(new)));
    } else if !(old.is_some_and(Value::is_null) && new.is_some_and(Value::is_null)) {
        found.push(SnapshotChange { path: Path(here.clone()), old: old.cloned(), new: new.cloned() });
    }
}
