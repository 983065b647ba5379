//! Whose thing a claim is about. One parent may be given by its id in one place and by its name in another, and two
//! parents may have equal stand-ins, so equal text is neither needed nor enough.

use itertools::Itertools;

use super::Claim;
use crate::addr::InstanceId;
use crate::plan::{Instance, Plan};
use crate::syntax::attribute_named;
use crate::value::{Marks, Trace, Value, json};

/// The attributes that stand for an object as a whole.
const IDENTIFYING: [&str; 8] = ["id", "arn", "name", "self_link", "url", "bucket", "slug", "node_id"];
/// Before a key of which only what follows the last slash counts.
const LAST_SEGMENT: &str = "*/";
const MOST_VISITED: usize = 64;

/// One of the attributes that say whose thing it is.
struct Key<'a> {
    name: &'a str,
    value: Value,
    /// What the configuration gives, if anything.
    argument: Option<Value>,
    /// The instance that the value identifies.
    names: Option<InstanceId>,
}

/// Two claims are about one thing if they share one of these: the objects that their keys name, or the keys' text.
pub(super) fn names(plan: &Plan, claim: &Claim) -> Vec<String> {
    let Some(keys) = keys(plan, claim) else { return Vec::new() };
    let text = |key: &Key| spelling(plan, claim, key);
    let named: Vec<_> = keys.iter().filter_map(|key| key.names).map(|id| plan.instance(id).object()).collect();
    let by_object = keys.iter().filter_map(|key| match key.names {
        Some(id) => Some(format!("#{}", id.0)),
        // An object knows which project or resource group it is in.
        None if named.iter().any(|object| object.get(key.name) == Some(&key.value)) => None,
        None => Some(text(key)),
    });
    let mut names = Vec::new();
    if !named.is_empty() {
        names.push(format!("{} {}", claim.thing, by_object.format(" ")));
    }
    // With a provider's `for_each`, each instance may be in another account.
    if claim.instance.declaration.as_ref().is_none_or(|it| plan.graph.resources[it.id].provider_key.is_none()) {
        names.push(format!("{} {} {}", claim.thing, place(claim.instance), keys.iter().map(text).format(" ")));
    }
    names
}

/// `None` if they do not say whose it is.
fn keys<'a>(plan: &Plan, claim: &Claim<'a>) -> Option<Vec<Key<'a>>> {
    let (instance, object) = (claim.instance, claim.instance.object());
    let is_blank = |value: &Value| value.is_null() || value.items().is_some_and(<[_]>::is_empty);
    let names: Vec<&str> = match claim.keys {
        "" => Vec::new(),
        keys if keys.starts_with('!') => {
            object.entries()?.iter().map(|(name, _)| &**name).filter(|name| claim.is_key(name)).collect()
        }
        keys => {
            let first = object.get(keys.split(',').next()?.trim_start_matches(LAST_SEGMENT))?;
            (!is_blank(first) && first.as_str().is_none_or(|text| !text.is_empty())).then_some(())?;
            keys.split(',').collect()
        }
    };
    let mut keys = Vec::new();
    for (position, name) in names.into_iter().enumerate() {
        let (name, is_path) = name.strip_prefix(LAST_SEGMENT).map_or((name, false), |name| (name, true));
        let Some(value) = object.get(name).filter(|value| !is_blank(value)) else { continue };
        let is_own = claim.attribute().is_some() && !claim.keys.starts_with('!') && position == 0;
        let (mut value, mut argument) = (value.clone(), instance.config.given(name).cloned());
        // What the provider fills in, such as the default project, follows from the provider block.
        if argument.is_none() && value.is_stand_in() && !is_own {
            continue;
        }
        if !value.is_wholly_known() {
            return None;
        }
        if let Some(element) = value.items().filter(|_| position == 0 && !claim.keys.starts_with('!')) {
            value = element.get(claim.element)?.clone();
            argument =
                argument.and_then(|all| Some(plan.provenance.extract(&all, all.children().find(|it| **it == value)?)));
        } else if is_path {
            value = Value::string(value.as_str()?.rsplit('/').next()?).marked(value.marks);
        }
        let own = (is_own && is_identifying(instance, name)).then_some(claim.id);
        let names = argument.as_ref().and_then(|it| named_by(plan, instance, it, &value)).or(own);
        keys.push(Key { name, value, argument, names });
    }
    Some(keys)
}

/// The instance of the same cloud whose identifying attribute an argument is.
fn named_by(plan: &Plan, user: &Instance, argument: &Value, value: &Value) -> Option<InstanceId> {
    let mut found = None;
    plan.provenance.visit_sources(vec![argument.origin], MOST_VISITED, |source| {
        if let Trace::Attribute { instance: id, name } = source {
            let object = plan.instance(id);
            // A name may well be used again in another account or region.
            let is_near = place(object) == place(user) || value.as_str().is_some_and(|text| is_unique(text));
            let is_it = object.object().get(&name) == Some(value) && is_identifying(object, &name);
            found = found.or((is_it && is_near && cloud(object) == cloud(user)).then_some(id));
        }
        None
    });
    found
}

fn cloud(instance: &Instance) -> Option<&str> {
    instance.address.resource.type_name.split('_').next()
}

/// The provider block and region that an instance is made in. A provider's beta version is the same cloud.
fn place(instance: &Instance) -> String {
    let (provider, region) = (&instance.provider, instance.config.text("region").unwrap_or_default());
    format!("{}/{}/{region}", provider.module, provider.alias.as_deref().unwrap_or_default())
}

/// Also `project_id` of a project, and `function_name` of a function.
fn is_identifying(instance: &Instance, attribute: &str) -> bool {
    let kind = attribute.strip_suffix("_id").or(attribute.strip_suffix("_name"));
    IDENTIFYING.contains(&attribute) || kind.is_some_and(|kind| instance.address.resource.type_name.ends_with(kind))
}

/// Whether a text holds an id that is too long to be the same by chance.
fn is_unique(text: &str) -> bool {
    let is_id = |part: &str| {
        part.len() >= 8 && part.contains(|c: char| c.is_ascii_digit()) && part.contains(char::is_alphabetic)
    };
    text.split(|c: char| !c.is_ascii_hexdigit()).any(is_id)
}

/// A key's text. A stand-in such as the made-up project is the same value only if it has the same sources.
fn spelling(plan: &Plan, claim: &Claim, key: &Key) -> String {
    let text = json::to_string(&key.value);
    let is_made_up = key.value.deep_marks().intersects(Marks::STAND_IN);
    // One stand-in serves for every part that is picked from another, so each instance would seem to own the same.
    if is_made_up && claim.is_owner && follows_its_key(claim.instance, key.name) {
        return format!("{text}@{}", claim.id.0);
    }
    if !is_made_up || is_unique(&text) {
        return text;
    }
    let own = || {
        key.value
            .clone()
            .with_origin(plan.provenance.add(Trace::Attribute { instance: claim.id, name: key.name.into() }))
    };
    let sources = plan.stand_in_sources(&key.argument.clone().unwrap_or_else(own));
    sources.into_iter().fold(text, |text, source| match source {
        Trace::Attribute { instance, name } => format!("{text}+{}.{name}", instance.0),
        Trace::Assumed { what, .. } => format!("{text}+{what}"),
        _ => text,
    })
}

/// Whether an argument uses `each` or `count`.
fn follows_its_key(instance: &Instance, argument: &str) -> bool {
    let attributes = instance.declaration.as_ref().map_or(&[][..], |it| &it.block.body.attributes);
    let mut uses_key = false;
    if let Some(attribute) = attribute_named(attributes, argument) {
        attribute.value.visit_references(&mut |it, _| uses_key |= matches!(&*it.root.text, "each" | "count"));
    }
    uses_key
}
