//! Whether an object already is what its configuration asks for. Most are, so this builds nothing.

use rustc_hash::FxHashMap;

use super::{Planner, legacy};
use crate::provider::member::{Member, is_zero, objects};
use crate::provider::schema::{Attribute, Block, Nesting, Source};
use crate::value::{Value, json};

impl Planner<'_> {
    pub fn is_settled(&self, block: &Block, prior: &Value, config: &Value) -> bool {
        if prior.entries().is_none() || config.entries().is_none() {
            return prior == config;
        }
        block.members().enumerate().all(|(at, member)| match (member.of(prior, at), member.of(config, at)) {
            // The legacy SDK takes new timeouts only along with another change.
            _ if self.is_legacy && &**member.name() == "timeouts" && std::ptr::eq(block, &*self.schema.block) => true,
            (Some(old), Some(new)) => self.is_unchanged(member, old, new),
            (None, Some(new)) => member.is_unset(new),
            (_, None) => true,
        })
    }

    pub(super) fn is_unchanged(&self, member: Member, old: &Value, configured: &Value) -> bool {
        let is_unset = member.is_unset(configured);
        match (member.attribute(), member.nested()) {
            (Some(attribute), _) if attribute.write_only => true,
            _ if configured.is_unknown() => false,
            (Some(attribute), nested) if nested.is_none() || is_unset => match self.wanted(attribute, configured) {
                Some(new) => self.is_same_value(attribute, old, new) || (is_unset && self.is_kept(member, old)),
                None => true,
            },
            (_, Some((nesting, block))) => {
                (is_unset && (member.is_computed() || self.is_kept(member, old)))
                    || self.are_settled(nesting, block, old, configured)
            }
            (_, None) => true,
        }
    }

    /// What an existing object's attribute is to become, or `None` if the provider lets it be.
    pub(super) fn wanted<'v>(&'v self, attribute: &'v Attribute, configured: &'v Value) -> Option<&'v Value> {
        if attribute.write_only {
            return None;
        }
        if self.is_given(attribute, configured) {
            return Some(configured);
        }
        match (&attribute.facts.source, &attribute.when_unset) {
            (Some(Source::Provider(setting)), _) => self.provider_setting(setting),
            // The legacy SDK allows no default on a computed attribute, so that value was only a first guess.
            (_, Some(default)) if attribute.computed => {
                Some(default).filter(|default| !self.is_legacy && attribute.optional && !default.is_null())
            }
            (_, default) => default.as_ref(),
        }
    }

    /// The legacy SDK takes an empty string for a computed attribute as none.
    pub(super) fn is_given(&self, attribute: &Attribute, configured: &Value) -> bool {
        let is_blank = || configured.as_str().is_some_and(|text| text.is_empty());
        !(configured.is_null() || (self.is_legacy && attribute.computed && is_blank()))
    }

    pub(super) fn provider_setting(&self, name: &str) -> Option<&Value> {
        self.subject.provider_config.given(name).filter(|value| !value.is_unknown() && !is_zero(value))
    }

    fn is_same_value(&self, attribute: &Attribute, old: &Value, new: &Value) -> bool {
        let is_same = if self.is_legacy { legacy::is_equivalent(old, new) } else { old == new };
        is_same || (is_zero(old) && attribute.facts.dropped.contains(new)) || self.is_respelling(attribute, old, new)
    }

    /// Whether the provider ignores that something the cloud filled in is not in the configuration.
    fn is_kept(&self, member: Member, old: &Value) -> bool {
        if is_zero(old) || !self.is_legacy {
            return false;
        }
        let kept = member.facts().kept.as_ref();
        let is_known_kept = match member {
            // Only the number of blocks is ignored, so what is in one must be as if it were left out too.
            Member::Block(nested) => {
                nested.max_items == 1
                    && old.children().all(|one| holds_defaults(&nested.block, one, kept.is_some()))
                    && (kept.is_some() || self.overlay().has_trait("defaults-kept"))
            }
            Member::Attribute(_) => kept.is_some_and(|only| only.is_empty() || only.contains(old)),
        };
        is_known_kept
            || self
                .overlay()
                .rule(member.name(), "kept")
                .is_some_and(|only| only.is_empty() || old.as_str().is_some_and(|old| **old == *only))
    }

    fn are_settled(&self, nesting: Nesting, block: &Block, old: &Value, configured: &Value) -> bool {
        let (olds, news) = (objects(nesting, old), objects(nesting, configured));
        match nesting {
            Nesting::Single | Nesting::Group if self.is_legacy && is_zero(old) && is_zero(configured) => true,
            Nesting::Single | Nesting::Group => self.is_settled(block, old, configured),
            _ if old.len() != configured.len() => false,
            Nesting::Set => self.matches(block, old, configured).iter().all(Option::is_some),
            Nesting::List => olds.zip(news).all(|(old, new)| self.is_settled(block, old, new)),
            Nesting::Map => {
                let mut entries = configured.entries().unwrap_or_default().iter();
                entries.all(|(key, new)| old.get(key).is_some_and(|old| self.is_settled(block, old, new)))
            }
        }
    }

    /// For each configured element of a set, the position of the old element that already satisfies it.
    pub(super) fn matches(&self, block: &Block, old: &Value, configured: &Value) -> Vec<Option<usize>> {
        let (olds, news) = (old.items().unwrap_or_default(), configured.items().unwrap_or_default());
        pair_up(olds, news, &|old, new| self.is_settled(block, old, new))
    }
}

fn holds_defaults(block: &Block, object: &Value, or_computed: bool) -> bool {
    let is_default = |name, value| {
        block.attribute(name).is_some_and(|it| it.when_unset.as_ref() == Some(value) || (or_computed && it.computed))
    };
    object.entries().unwrap_or_default().iter().all(|(name, value)| is_zero(value) || is_default(name, value))
}

const LIKELIEST: usize = 16;

/// Each of an element's arguments with its name, as text. An element that is no object is its own one part.
fn parts(element: &Value) -> impl Iterator<Item = String> {
    let arguments = element.entries().unwrap_or_default().iter().filter(|(_, value)| !is_zero(value));
    let own = element.entries().is_none().then(|| json::to_string(element));
    arguments.map(|(name, value)| format!("{name}={}", json::to_string(value))).chain(own)
}

/// The positions of the elements that have each part.
fn holders_of_parts(elements: &[Value]) -> FxHashMap<String, Vec<usize>> {
    let mut holders = FxHashMap::<_, Vec<_>>::default();
    for (at, element) in elements.iter().enumerate() {
        parts(element).for_each(|part| holders.entry(part).or_default().push(at));
    }
    holders
}

/// For each of `news`, the position of one of `olds` that fits it and no earlier one.
pub fn pair_up(olds: &[Value], news: &[Value], fits: &dyn Fn(&Value, &Value) -> bool) -> Vec<Option<usize>> {
    let mut taken = vec![false; olds.len()];
    // Both sets are sorted much alike, so the next match is usually the next element.
    let mut next = 0;
    // Once a large set has cost this many tries, only the likeliest are tried, which keeps the work linear.
    let mut tries_left = (16 * news.len()).max(16_384);
    let holders = std::cell::LazyCell::new(|| holders_of_parts(olds));
    let mut find = |new: &Value| {
        let is_free_fit = |&at: &usize| !taken[at] && fits(&olds[at], new);
        let by_rarest_part = || {
            let rarest = parts(new).filter_map(|part| holders.get(&part)).min_by_key(|holders| holders.len())?;
            rarest.iter().copied().take(LIKELIEST).find(is_free_fit)
        };
        let in_turn = (next..olds.len()).chain(0..next).take(tries_left.max(LIKELIEST));
        let found = in_turn.inspect(|_| tries_left = tries_left.saturating_sub(1)).find(is_free_fit);
        let found = found.or_else(|| (tries_left == 0).then(by_rarest_part)?)?;
        (taken[found], next) = (true, found + 1);
        Some(found)
    };
    news.iter().map(|new| if new.is_wholly_known() { find(new) } else { None }).collect()
}
