//! Strings that a provider rewrites, and spellings between which it sees no change.

use super::Planner;
use crate::funcs::encoding::base64_decode;
use crate::funcs::hashes::Hash;
use crate::funcs::strings::{lower_case, upper_case};
use crate::provider::cloud::{policy, protocol};
use crate::provider::member::is_zero;
use crate::provider::schema::{Attribute, Equality, Stored};
use crate::value::{Value, json};

impl Planner<'_> {
    pub(super) fn is_respelling(&self, attribute: &Attribute, old: &Value, new: &Value) -> bool {
        let (Some(before), Some(after)) = (old.as_str(), new.as_str()) else {
            return self.without_aliases(attribute, new).is_some_and(|stored| stored == *old);
        };
        let is_policy = self.is_legacy && attribute.name.contains("polic") && self.overlay().has_trait("policies");
        let is_same = match (attribute.facts.equality, attribute.facts.stored) {
            (Some(Equality::AnyCase), _) => before.eq_ignore_ascii_case(after),
            (Some(Equality::JsonLayout), _) | (_, Some(Stored::CompactJson)) => is_same_json(before, after),
            _ => false,
        };
        is_same
            || (is_policy && policy::is_equivalent(before, after))
            || self.stored(attribute, after).is_some_and(|stored| *stored == **before)
            || self.is_legacy && self.is_read_back(attribute, before, after)
    }

    /// Whether `stored` is how the cloud gives back a `configured` string.
    fn is_read_back(&self, attribute: &Attribute, stored: &str, configured: &str) -> bool {
        let ends_with =
            |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with(['/', ':']));
        let is_shortened = |start: &str| {
            [(stored, configured), (configured, stored)]
                .iter()
                .any(|(long, short)| long.contains(start) && ends_with(long, short))
        };
        let overlay = self.overlay();
        match overlay.rule(&attribute.name, "same-as") {
            Some("defaulted") => is_defaulted_json(stored, configured),
            Some("dns-name") => stored.trim_end_matches('.').eq_ignore_ascii_case(configured.trim_end_matches('.')),
            Some("name-or-arn") => is_shortened("arn:"),
            Some("protocol") => protocol(stored) == protocol(configured),
            Some("url") => is_shortened("https://"),
            // An object may be given by its link, its path or its name.
            _ if is_shortened("projects/") => overlay.has_trait("links-shortened"),
            _ if stored.starts_with("/subscriptions/") && stored.eq_ignore_ascii_case(configured) => {
                overlay.has_trait("ids-in-any-case")
            }
            _ => false,
        }
    }

    /// A list or set with each short name written out, if the provider has short names for this attribute.
    pub(super) fn without_aliases(&self, attribute: &Attribute, items: &Value) -> Option<Value> {
        items.items()?;
        self.overlay().rule(&attribute.name, "stored").filter(|form| *form == "without-aliases")?;
        let (prefix, aliases) = self.overlay().facts("aliases").next()?.argument.split_once(' ')?;
        let aliases = aliases.split(',').map(|alias| alias.split_once('=').unwrap_or((alias, alias)));
        Some(items.map_children(&mut |_, item| {
            match aliases.clone().find(|(short, _)| item.as_str().is_some_and(|text| text == short)) {
                Some((_, long)) => Value { data: Value::string(&format!("{prefix}{long}")).data, ..item.clone() },
                None => item.clone(),
            }
        }))
    }

    /// What the provider keeps in place of a configured string, if not the string itself.
    pub(super) fn stored(&self, attribute: &Attribute, text: &str) -> Option<String> {
        let by_overlay = if self.is_legacy { self.overlay().rule(&attribute.name, "stored") } else { None };
        match (by_overlay, attribute.facts.stored) {
            _ if text.is_empty() => None,
            (Some("version-first"), _) => policy::with_version_first(text),
            (Some("dns-name"), _) => Some(lower_case(text.strip_suffix('.').unwrap_or(text))),
            (Some("location"), _) => Some(location(text)),
            (Some("protocol"), _) => Some(protocol(text)),
            (Some("json"), _) | (_, Some(Stored::CompactJson)) => Some(json::to_string(&json::parse(text)?)),
            (Some("sha1"), _) | (_, Some(Stored::Hash)) => {
                Some(Hash::Sha1.hex(base64_decode(text).as_deref().unwrap_or(text.as_bytes())))
            }
            (_, Some(Stored::Lower)) => Some(lower_case(text)),
            (_, Some(Stored::Upper)) => Some(upper_case(text)),
            (_, Some(Stored::Trimmed)) => Some(text.trim().into()),
            (_, Some(Stored::WithoutFinalDot)) => text.strip_suffix('.').map(String::from),
            (_, Some(Stored::LastSegment)) => text.rsplit_once('/').map(|(_, last)| last.into()),
            (_, None) => None,
        }
    }
}

fn is_same_json(a: &str, b: &str) -> bool {
    matches!((json::parse(a), json::parse(b)), (Some(a), Some(b)) if a == b)
}

/// Whether `stored` is the `configured` JSON as the cloud gives it back, with empty and default values added.
fn is_defaulted_json(stored: &str, configured: &str) -> bool {
    matches!((json::parse(stored), json::parse(configured)), (Some(old), Some(new)) if is_defaulted(&old, &new))
}

fn is_defaulted(old: &Value, new: &Value) -> bool {
    match (old.entries().zip(new.entries()), old.items().zip(new.items())) {
        (Some((olds, news)), _) => {
            let is_default = |key: &str, value: &Value| {
                is_zero(value) && key != "essential"
                    || match key {
                        "essential" => value.as_bool() == Some(true),
                        "protocol" => value.as_str().is_some_and(|name| &**name == "tcp"),
                        "hostPort" => old.get("containerPort") == Some(value),
                        _ => false,
                    }
            };
            olds.iter()
                .all(|(key, old)| new.get(key).map_or_else(|| is_default(key, old), |new| is_defaulted(old, new)))
                && news.iter().all(|(key, new)| old.get(key).is_some() || is_default(key, new))
        }
        // The cloud sorts named things, such as environment variables.
        (_, Some((olds, news))) if news.iter().all(|new| new.get("name").is_some()) => {
            olds.len() == news.len() && super::pair_up(olds, news, &is_defaulted).iter().all(Option::is_some)
        }
        (_, Some((olds, news))) => {
            olds.len() == news.len() && olds.iter().zip(news).all(|(old, new)| is_defaulted(old, new))
        }
        _ => old == new || (is_zero(old) && is_zero(new)),
    }
}

/// Azure's `West Europe` is `westeurope`.
fn location(text: &str) -> String {
    lower_case(&text.replace(' ', ""))
}
