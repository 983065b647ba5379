//! Reads `providers/overlay.txt`: what is known of the clouds that probing them cannot show.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::schema::ResourceType;

const TEXT: &str = include_str!("../../providers/overlay.txt");

struct Entry {
    /// Names from the top, joined by dots, or `*`.
    attribute: &'static str,
    rule: &'static str,
    argument: &'static str,
}

/// By resource type, or by provider for the entries that hold for all of its types.
static ENTRIES: LazyLock<FxHashMap<&str, Vec<Entry>>> = LazyLock::new(|| {
    let mut entries: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (types, attributes, rule, argument) in lines() {
        for type_name in types.split(',') {
            let each = attributes.split(',').map(|attribute| Entry { attribute, rule, argument });
            entries.entry(type_name).or_default().extend(each);
        }
    }
    entries
});

fn lines() -> impl Iterator<Item = (&'static str, &'static str, &'static str, &'static str)> {
    TEXT.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut words = line.splitn(4, ' ');
        Some((words.next()?, words.next()?, words.next()?, words.next().unwrap_or_default()))
    })
}

fn entries_of(name: &str) -> &'static [Entry] {
    ENTRIES.get(name).map(Vec::as_slice).unwrap_or_default()
}

/// The entries that apply to one type.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlay {
    of_type: &'static [Entry],
    of_provider: &'static [Entry],
}

impl Overlay {
    pub fn of(schema: &ResourceType) -> Overlay {
        Overlay { of_type: entries_of(&schema.name), ..Overlay::of_provider(&schema.provider) }
    }

    pub fn of_provider(name: &str) -> Overlay {
        Overlay { of_type: &[], of_provider: entries_of(name) }
    }

    /// The argument of a rule, if the attribute has that rule. A nested attribute is also found by its own name,
    /// except for `replaces`, which is always asked by path.
    pub fn rule(self, attribute: &str, rule: &str) -> Option<&'static str> {
        let mut entries = self.of_type.iter().chain(self.of_provider);
        let is_named = |path: &str| {
            path.strip_suffix(attribute)
                .is_some_and(|outer| outer.is_empty() || (outer.ends_with('.') && rule != "replaces"))
        };
        entries.find(|entry| entry.rule == rule && is_named(entry.attribute)).map(|entry| entry.argument)
    }
}

#[cfg(test)]
mod tests {
    use super::super::pack::Pack;
    use crate::addr::Mode;

    const RULES: [&str; 7] = ["like", "replaces", "resets", "reset-if", "kept", "stored", "same-as"];

    #[test]
    fn every_entry_names_a_rule_and_something_in_a_pack() {
        let open = |name: &&str| {
            let path = format!("{}/providers/{name}.pack", env!("CARGO_MANIFEST_DIR"));
            Pack::open(std::fs::read_to_string(path).unwrap()).unwrap()
        };
        let packs: Vec<_> = Pack::ON_DEMAND.iter().map(open).collect();
        let mut strays = Vec::new();
        for (name, entries) in super::ENTRIES.iter() {
            assert!(entries.iter().all(|entry| RULES.contains(&entry.rule)), "{name}");
            if Pack::ON_DEMAND.contains(name) {
                continue;
            }
            let of_mode = |mode| packs.iter().find_map(|pack| pack.resource_type(mode, name));
            let types: Vec<_> = [Mode::Managed, Mode::Data].into_iter().filter_map(of_mode).collect();
            for entry in entries {
                let has = |block: &super::super::schema::Block| {
                    let mut steps = entry.attribute.split('.');
                    let last = steps.next_back().unwrap();
                    let holder = steps.try_fold(block, |block, step| Some(block.member(step)?.nested()?.1));
                    last == "*" || holder.is_some_and(|block| block.member(last).is_some())
                };
                if !types.iter().any(|found| has(&found.block)) {
                    strays.push(format!("{name} {}", entry.attribute));
                }
            }
        }
        assert_eq!(strays, Vec::<String>::new());
    }
}
