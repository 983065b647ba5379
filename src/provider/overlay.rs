//! Reads overlays: what is known of a provider that probing it cannot show. `docs/provider-packs.md` describes them.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Str;
use crate::addr::{Mode, ProviderSource};
use crate::config::Constraints;
use crate::release::Version;

/// Every rule that the engine asks for. A new kind of fact needs only its name here.
const RULES: &[&str] = &[
    "adds-to",
    "adjusts",
    "aliases",
    "defaults-kept",
    "disposable",
    "drifts",
    "from-yaml",
    "ids-in-any-case",
    "keeps-secret",
    "kept",
    "like",
    "links-shortened",
    "moves",
    "not-for-access",
    "owns",
    "pins",
    "plans-online",
    "policies",
    "renders-policy",
    "replaces",
    "reset-if",
    "resets",
    "same-as",
    "self-contained",
    "stored",
    "undecided-updates",
    "unique",
];

/// In place of an attribute, for a fact about the type itself.
pub const TRAIT: &str = "-";

/// One overlay's text, split into its lines.
pub struct OverlayFile {
    pub source: ProviderSource,
    lines: Vec<FactLine>,
}

struct FactLine {
    /// A version constraint, if the line holds for some versions only.
    versions: Option<Str>,
    types: Vec<Str>,
    facts: Vec<Fact>,
}

#[derive(Clone)]
pub struct Fact {
    /// Names from the top, joined by dots.
    pub attribute: Str,
    pub rule: Str,
    pub argument: Str,
}

/// The facts that hold for one type, by their rules. Those that name it come before those that match it by `*`.
#[derive(Clone, Default)]
pub struct Overlay(Rc<FxHashMap<Str, Vec<Fact>>>);

impl OverlayFile {
    pub fn parse(text: &str) -> Result<OverlayFile, String> {
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let source = match lines.next().map(|(first, _)| first.split_whitespace().collect_tuple()) {
            Some(Some(("overlay", source))) => ProviderSource::parse(source),
            _ => None,
        };
        let source = source.ok_or("This is not an overlay: its first line should be \"overlay NAMESPACE/NAME\".")?;
        let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(|(line, number)| {
            FactLine::parse(line)
                .ok_or_else(|| format!("Line {number} should be \"TYPES ATTRIBUTES RULE [ARGUMENT]\"."))
        });
        Ok(OverlayFile { source, lines: lines.collect::<Result<_, _>>()? })
    }

    /// The first rule that the engine never asks for.
    pub fn unknown_rule(&self) -> Option<&str> {
        self.facts().map(|(_, fact)| &*fact.rule).find(|rule| !RULES.contains(rule))
    }

    /// Each fact with each type or pattern that it is given for.
    pub fn facts(&self) -> impl Iterator<Item = (&str, &Fact)> {
        let of_line = |line| {
            let FactLine { types, facts, .. }: &FactLine = line;
            types.iter().flat_map(move |pattern| facts.iter().map(move |fact| (&**pattern, fact)))
        };
        self.lines.iter().flat_map(of_line)
    }
}

impl FactLine {
    fn parse(text: &str) -> Option<FactLine> {
        let (versions, text) = match text.strip_prefix('[') {
            Some(rest) => {
                let (versions, rest) = rest.split_once(']')?;
                (Constraints::parse(versions).map(|_| Some(versions.into()))?, rest)
            }
            None => (None, text),
        };
        let (types, rest) = first_word(text)?;
        let (attributes, rest) = first_word(rest)?;
        let (rule, argument) = first_word(rest).map(|(rule, rest)| (Str::from(rule), Str::from(rest.trim_start())))?;
        let fact =
            |attribute: &str| Fact { attribute: attribute.into(), rule: rule.clone(), argument: argument.clone() };
        Some(FactLine {
            versions,
            types: types.split(',').map(Str::from).collect(),
            facts: attributes.split(',').map(fact).collect(),
        })
    }

    fn holds_in(&self, version: Version) -> bool {
        self.versions.as_deref().and_then(Constraints::parse).is_none_or(|versions| versions.allow(version))
    }
}

/// And what follows it.
fn first_word(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    (!text.is_empty()).then(|| text.split_once(char::is_whitespace).unwrap_or((text, "")))
}

/// Whether one of a line's types means this one. `data.` or `resource.` in front limits it to that mode.
pub fn is_match(pattern: &str, mode: Mode, type_name: &str) -> bool {
    let pattern = match (pattern.split_once('.'), mode) {
        (None, _) => pattern,
        (Some(("data", pattern)), Mode::Data) | (Some(("resource", pattern)), Mode::Managed) => pattern,
        _ => return false,
    };
    match pattern.split_once('*') {
        Some((start, end)) => type_name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == type_name,
    }
}

impl Fact {
    /// With `{*}` in the argument replaced by what the pattern's `*` stands for in this type.
    fn of(&self, pattern: &str, type_name: &str) -> Fact {
        let ends = pattern.rsplit('.').next().and_then(|pattern| pattern.split_once('*'));
        let stem = ends.and_then(|(start, end)| type_name.strip_prefix(start)?.strip_suffix(end));
        match stem.filter(|_| self.argument.contains("{*}")) {
            Some(stem) => Fact { argument: self.argument.replace("{*}", stem).into(), ..self.clone() },
            None => self.clone(),
        }
    }
}

impl Overlay {
    pub(super) fn of(files: &[Rc<OverlayFile>], version: Version, mode: Mode, type_name: &str) -> Overlay {
        let mut lines = Vec::new();
        for line in files.iter().flat_map(|file| &file.lines) {
            let pattern = line.types.iter().find(|pattern| is_match(pattern, mode, type_name));
            lines.extend(pattern.filter(|_| line.holds_in(version)).map(|pattern| (pattern, line)));
        }
        lines.sort_by_key(|(pattern, _)| pattern.contains('*'));
        let mut by_rule = FxHashMap::<Str, Vec<Fact>>::default();
        for (pattern, line) in lines {
            line.facts
                .iter()
                .for_each(|it| by_rule.entry(it.rule.clone()).or_default().push(it.of(pattern, type_name)));
        }
        Overlay(Rc::new(by_rule))
    }

    /// The argument of a rule, if the attribute has that rule. A nested attribute is also found by its own name,
    /// except for `replaces`, which is always asked by path.
    pub fn rule(&self, attribute: &str, rule: &str) -> Option<&str> {
        let is_named = |path: &str| {
            path.strip_suffix(attribute)
                .is_some_and(|outer| outer.is_empty() || (outer.ends_with('.') && rule != "replaces"))
        };
        self.facts(rule).find(|fact| is_named(&fact.attribute)).map(|fact| &*fact.argument)
    }

    pub fn has_trait(&self, rule: &str) -> bool {
        self.rule(TRAIT, rule).is_some()
    }

    pub fn facts(&self, rule: &str) -> impl Iterator<Item = &Fact> {
        debug_assert!(RULES.contains(&rule), "{rule} is not among the overlay's rules");
        self.0.get(rule).map_or(&[][..], Vec::as_slice).iter()
    }
}
