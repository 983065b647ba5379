//! Strings that a provider rewrites, and spellings between which it sees no change.

use super::Planner;
use crate::funcs::encoding::base64_decode;
use crate::funcs::hashes::Hash;
use crate::provider::cloud::policy;
use crate::provider::schema::{Attribute, Equality, Stored};
use crate::value::{Value, json};

impl Planner<'_> {
    pub(super) fn is_respelling(&self, attribute: &Attribute, old: &Value, new: &Value) -> bool {
        let (Some(before), Some(after)) = (old.as_str(), new.as_str()) else { return false };
        let is_policy = self.is_legacy && &*self.schema.provider == "aws" && attribute.name.contains("polic");
        let is_same = match (attribute.facts.equality, attribute.facts.stored) {
            (Some(Equality::AnyCase), _) => before.eq_ignore_ascii_case(after),
            (Some(Equality::JsonLayout), _) | (_, Some(Stored::CompactJson)) => is_same_json(before, after),
            _ => false,
        };
        is_same
            || (is_policy && policy::is_equivalent(before, after))
            || self.stored(attribute, after).is_some_and(|stored| *stored == **before)
            || self.overlay().rule(&attribute.name, "same-as") == Some("location")
                && location(before) == location(after)
    }

    /// What the provider keeps in place of a configured string, if not the string itself.
    pub(super) fn stored(&self, attribute: &Attribute, text: &str) -> Option<String> {
        let by_overlay = if self.is_legacy { self.overlay().rule(&attribute.name, "stored") } else { None };
        match (by_overlay, attribute.facts.stored) {
            _ if text.is_empty() => None,
            (Some("version-first"), _) => policy::with_version_first(text),
            (Some("location"), _) => Some(location(text)),
            (Some("verbatim"), _) => None,
            (Some("json"), _) | (_, Some(Stored::CompactJson)) => Some(json::to_string(&json::parse(text).ok()?)),
            (Some("sha1"), _) | (_, Some(Stored::Hash)) => {
                Some(Hash::Sha1.hex(base64_decode(text).as_deref().unwrap_or(text.as_bytes())))
            }
            (_, Some(Stored::Lower)) => Some(text.to_lowercase()),
            (_, Some(Stored::Upper)) => Some(text.to_uppercase()),
            (_, None) => None,
        }
    }
}

fn is_same_json(a: &str, b: &str) -> bool {
    matches!((json::parse(a), json::parse(b)), (Ok(a), Ok(b)) if a == b)
}

/// Azure's `West Europe` is `westeurope`.
fn location(text: &str) -> String {
    text.replace(' ', "").to_lowercase()
}
