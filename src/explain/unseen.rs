//! What a plan could not work out, in words.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Str;
use crate::plan::{Plan, UnseenCause};
use crate::source::{Location, Sources};
use crate::state::SnapshotChange;
use crate::value::Value;

/// Something that changed, or may have, with an effect that cannot be worked out.
#[derive(Serialize, JsonSchema)]
pub struct Unseen {
    /// A module instance, a provider block or a resource instance.
    pub address: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

pub fn unseen(plan: &Plan, sources: &Sources) -> Vec<Unseen> {
    let all = plan.unseen.iter().map(|unseen| Unseen {
        address: unseen.address.clone(),
        message: message(&unseen.address, &unseen.cause),
        location: unseen.span.and_then(|span| sources.locate(span)),
    });
    all.sorted_by(|a, b| a.address.cmp(&b.address)).collect()
}

fn message(address: &str, cause: &UnseenCause) -> String {
    let names = |names: &[Str]| some(names.iter().map(ToString::to_string), ", ");
    let changes = |differences: &[SnapshotChange]| some(differences.iter().map(change), "; ");
    let from = |source: &str| quoted(&Value::string(source)).map(|text| format!(" ({text})")).unwrap_or_default();
    match cause {
        UnseenCause::ModuleAdded(source) => {
            format!("{address}{} is new and is not installed, so what it would create is not known.", from(source))
        }
        UnseenCause::ModuleRemoved(source) => {
            format!("{address}{} goes away. It was not installed, so what goes with it is not known.", from(source))
        }
        UnseenCause::ModuleChanged(differences) => {
            let is_source = |it: &SnapshotChange| ["source", "version"].contains(&&*it.path.to_string());
            let lack = match differences.iter().any(is_source) {
                true => "Its old and its new version are not both installed",
                false => "It is not installed",
            };
            format!("In {address}, {}. {lack}, so what that does is not known.", changes(differences))
        }
        UnseenCause::ModuleObjects(count) => {
            let objects = if *count == 1 {
                "its 1 object in the state is"
            } else {
                &format!("its {count} objects in the state are")
            };
            format!("{address} is not installed, so {objects} not compared with the configuration.")
        }
        UnseenCause::NewlyInstalled => format!(
            "{address} was not installed when the state was simulated, so its objects are listed as new although they may exist."
        ),
        UnseenCause::SameCopy(differences) => format!(
            "In {address}, {}. One installed copy served for both, so what a new download would change is not known.",
            changes(differences)
        ),
        UnseenCause::ProviderChanged(differences) => {
            format!("In {address}, {}. Modules that are not installed may use it.", changes(differences))
        }
        UnseenCause::ProviderVersion(differences) => {
            format!(
                "The locked version of {address}{}. What the new one would change by itself is not known.",
                changes(differences)
            )
        }
        UnseenCause::OtherSchema => format!(
            "The state holds {address} in another version of its schema. The provider would upgrade it first, so its change may differ."
        ),
        UnseenCause::ArgumentsChanged(differences) => format!(
            "In {address}, {}. The known version of the provider lacks that, so what it does is not known.",
            changes(differences)
        ),
        UnseenCause::Reordered(lists) => {
            format!("In {address}, only the order of {} differs. No schema says whether that matters.", names(lists))
        }
        UnseenCause::NotCompared(attributes) => format!(
            "The state of {address} has {}, which the configuration does not set. No schema says whether the provider \
             filled that in or an argument was removed.",
            names(attributes)
        ),
        UnseenCause::Deferred => format!("{address} is left for a later plan."),
        UnseenCause::NotRecorded => format!(
            "{address} may have changed: the state was simulated by an earlier release, which kept no record of its arguments."
        ),
    }
}

fn some(items: impl ExactSizeIterator<Item = String>, between: &str) -> String {
    const MOST_NAMED: usize = 20;
    let more = items.len().checked_sub(MOST_NAMED + 1).map(|more| format!("and {} more", more + 1));
    items.take(MOST_NAMED).chain(more).join(between)
}

fn change(difference: &SnapshotChange) -> String {
    let path = &difference.path;
    let shown = |side: &Value| quoted(side).filter(|_| difference.may_be_quoted());
    match (difference.old.as_ref().map(shown), difference.new.as_ref().map(shown)) {
        _ if difference.new.as_ref().is_some_and(Value::is_unknown) => format!("{path} is not known until apply"),
        (Some(Some(old)), Some(Some(new))) => format!("{path} changes from {old} to {new}"),
        (None, Some(Some(new))) => format!("{path} is set to {new}"),
        (None, _) => format!("{path} is set"),
        (Some(Some(old)), None) => format!("{path}, which was {old}, is no longer set"),
        (_, None) => format!("{path} is no longer set"),
        _ => format!("{path} changes"),
    }
}

/// A value that is short enough to quote whole. A document or an address with a login may hold a secret, so those are not.
fn quoted(value: &Value) -> Option<String> {
    const LONGEST: usize = 160;
    let text = match (value.as_str(), value.items()) {
        (Some(text), _) if text.contains(['\n', '{']) || may_hold_login(text) => return None,
        (_, Some(items)) => format!("[{}]", items.iter().map(quoted).collect::<Option<Vec<_>>>()?.join(", ")),
        _ if value.entries().is_some() => return None,
        _ if value.is_null() => "null".into(),
        _ => value.to_string(),
    };
    (text.len() <= LONGEST).then_some(text)
}

fn may_hold_login(text: &str) -> bool {
    let has_user =
        text.split_once("://").and_then(|(_, rest)| rest.split_once('@')).is_some_and(|(user, _)| user != "git");
    let mut settings = text.split(['?', '&', ';', ' ']).filter_map(|part| part.split_once('='));
    has_user || settings.any(|(name, _)| !["ref", "depth"].contains(&name))
}
