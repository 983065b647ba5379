//! What kinds of data sources and resources there are, as far as hazards go.

use crate::Str;
use crate::addr::InstanceAddr;
use crate::plan::Instance;
use crate::provider::schema::Replacement;
use crate::source::clean_path;
use crate::value::{Path, Value};

/// Data sources that may be looking for anything.
const OPEN_ENDED: &[&str] = &["external", "http"];

/// The arguments that objects are found by.
const NAMES: &[&str] =
    &["name", "id", "arn", "bucket", "filename", "identifier", "account_id", "display_name", "email"];

fn type_of(instance: &Instance) -> &str {
    &instance.address.resource.type_name
}

fn is_name(attribute: &str) -> bool {
    NAMES.contains(&attribute) || attribute.ends_with("_name") || attribute.ends_with("_identifier")
}

/// A type in the plural finds the one in the singular, and every kind of local file is one kind.
fn kind_of(address: &InstanceAddr) -> &str {
    match &*address.resource.type_name {
        "local_sensitive_file" | "archive_file" => "local_file",
        name => name.trim_end_matches("_ids").trim_end_matches('s'),
    }
}

/// Whether a read that takes this attribute of an object is looking for that object.
pub(super) fn looks_for(read: &Instance, object: &Instance, attribute: &str) -> bool {
    let (read_kind, object_kind) = (kind_of(&read.address), kind_of(&object.address));
    match read.read_fails() {
        true => true,
        // A file that was found is the object only if the object writes that very path, which its name shows.
        false if read_kind == "local_file" => false,
        false if OPEN_ENDED.contains(&type_of(read)) => true,
        false => {
            (read_kind.starts_with(object_kind) || object_kind.starts_with(read_kind))
                && (is_name(attribute) || attribute == "tags")
        }
    }
}

/// A kind of object, and a name that it is known by.
pub(super) type Name<'a> = (&'a str, String);

/// The names that an object has, or that a read asks for, each with its argument.
pub(super) fn names(instance: &Instance) -> Vec<(Name<'_>, Str)> {
    let kind = kind_of(&instance.address);
    let mut names = Vec::new();
    for (argument, value) in instance.config.entries().unwrap_or_default() {
        let name = match (&**argument, value.as_str()) {
            ("filename" | "source_file", Some(path)) => Some(clean_path(path)),
            ("tags", _) => name_tag(value),
            ("filter", _) => value
                .children()
                .find(|filter| filter.get("name") == Some(&Value::string("tag:Name")))
                .and_then(|filter| name_tag(filter.get("values")?)),
            // The name of the group or cluster that something is in does not tell it from its neighbours.
            (_, Some(name))
                if NAMES.contains(&&**argument)
                    || kind.ends_with(argument.trim_end_matches("_name").trim_end_matches("_identifier")) =>
            {
                Some(name.to_string())
            }
            _ => None,
        };
        names.extend(name.filter(|_| !value.is_stand_in()).map(|name| ((kind, name), argument.clone())));
    }
    names
}

fn name_tag(tags: &Value) -> Option<String> {
    Some(format!("tag {}", tags.get("Name").or(tags.items().and_then(<[Value]>::first))?.as_str()?))
}

/// Whether a read and an object of the same name agree on every other text that both set, such as a resource group.
pub(super) fn agree(read: &Instance, object: &Instance) -> bool {
    let mut texts = read.config.entries().unwrap_or_default().iter().filter(|(_, value)| value.as_str().is_some());
    let is_same = |(name, value): &(Str, Value)| {
        object.config.get(name).filter(|own| own.as_str().is_some()).is_none_or(|own| own == value)
    };
    kind_of(&read.address) == "local_file" || (read.provider == object.provider && texts.all(is_same))
}

/// Whether an everyday edit to the resource is an update. Otherwise every change to it is a replacement.
pub(super) fn changes_in_place(instance: &Instance) -> bool {
    let Some(schema) = &instance.schema else { return true };
    let is_set = |value: &Value| !value.is_null() && value.items().is_none_or(|items| !items.is_empty());
    let is_in_use = |name: &str| name == "tags" || name == "labels" || instance.config.get(name).is_some_and(is_set);
    schema.block.members().any(|member| member.replacement() != Replacement::Always && is_in_use(member.name()))
        && type_of(instance) != "time_sleep"
}

/// Whether an update to the resource leaves this attribute unknown.
pub(super) fn is_reset_by_updates(instance: &Instance, attribute: &str) -> bool {
    let is_volatile = instance
        .schema
        .as_ref()
        .and_then(|schema| schema.block.attribute(attribute))
        .is_some_and(|attribute| attribute.facts.volatile);
    is_volatile || (type_of(instance), attribute) == ("terraform_data", "output")
}

/// Whether a resource is there only to be waited for: it does nothing itself, and changes only when the objects
/// that it watches are replaced. `instance` is as the first plan has it.
pub(super) fn is_gate(instance: &Instance) -> bool {
    let triggers = instance.config.get("triggers").or(instance.config.get("triggers_replace"));
    let follows_others =
        |triggers: &Value| !triggers.is_wholly_known() && triggers.children().all(|trigger| !trigger.is_wholly_known());
    match type_of(instance) {
        "time_sleep" => triggers.is_none_or(|triggers| triggers.is_null() || follows_others(triggers)),
        "null_resource" | "terraform_data" => !changes_in_place(instance) && triggers.is_some_and(follows_others),
        _ => false,
    }
}

/// Whether the read packs up what the resource builds, so that a new build really does give a new result.
pub(super) fn packs_the_work_of(read: &Instance, builder: &Instance) -> bool {
    type_of(read) == "archive_file" && !changes_in_place(builder)
}

pub(super) fn is_policy_document(read: &Instance) -> bool {
    type_of(read).ends_with("_policy_document") || read.has_trait("renders-policy")
}

/// Whether the argument is the text of an access policy.
pub(super) fn holds_policy(instance: &Instance, path: &Path) -> bool {
    let name = path.0.iter().filter_map(|step| step.name()).next_back().map_or("", |name| name);
    instance.has_trait("policies")
        && (name == "policy" || name.ends_with("_policy") || matches!(name, "policy_document" | "access_policies"))
}
