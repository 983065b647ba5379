//! Whether an object that a plan destroys is the one that another of its instances asks for.

use rustc_hash::FxHashMap;

use super::causes::Explainer;
use super::change::is_blank;
use super::search::Source;
use crate::addr::InstanceId;
use crate::plan::{Action, Instance};
use crate::provider::member::Member;
use crate::provider::schema::Replacement;
use crate::value::{Data, Type, Value};

/// The arguments that tell an object from all others of its type.
const NAMES: &[&str] = &["name", "bucket", "identifier", "filename", "keepers", "triggers", "triggers_replace"];
const MOST_COMPARED: usize = 64;

/// How an object compares with a configuration that would not replace it.
#[derive(Default)]
pub(super) struct Likeness {
    /// How many arguments would be updated.
    pub updates: usize,
    pub has_same_name: bool,
    /// Some text is the same, and not only numbers and flags.
    pub has_same_text: bool,
    /// That text is in an argument that forces replacement.
    pub has_same_fixed_text: bool,
    /// A value was taken to be the same that only a real read could tell.
    pub is_assumed: bool,
    /// The instances whose unknown results are the same only if they keep their objects too.
    pub needs: Vec<InstanceId>,
}

pub(super) struct Comparison<'a> {
    pub explainer: &'a Explainer<'a>,
    /// For each new instance so far, the instance whose object it asks for.
    pub kept: &'a FxHashMap<InstanceId, InstanceId>,
}

impl Comparison<'_> {
    /// `None` if the object of `old` would be replaced at the address of `new`.
    pub fn of(&self, old: &Instance, new: &Instance) -> Option<Likeness> {
        let lifecycle = &new.declaration.as_ref()?.block.lifecycle;
        let absent = Value::null(Type::Dynamic);
        let mut likeness = Likeness::default();
        for (name, configured) in new.config.entries()? {
            let member = new.schema.as_ref().and_then(|schema| schema.block.member(name));
            let (before, planned) = (old.before.get(name).unwrap_or(&absent), new.after.get(name).unwrap_or(&absent));
            let is_name = is_name(name, &new.address.resource.type_name);
            let is_blamed = new.replace_paths.iter().any(|path| path.0.first().and_then(|it| it.name()) == Some(name));
            let forces = is_blamed || member.is_some_and(forces_replacement);
            let is_unset = member.map_or(configured.is_null(), |member| member.is_unset(configured));
            let is_same = match is_unset {
                // The cloud fills in much that a configuration leaves out.
                true if !forces || is_blank(before) || planned.is_unknown() || planned.is_stand_in() => true,
                true => planned == before,
                // A provider may store an argument in another form, which its planned value then has too.
                false => {
                    self.fits(configured, before, &mut likeness)
                        || (configured.is_wholly_known()
                            && !planned.is_unknown()
                            && !planned.is_null()
                            && self.fits(planned, before, &mut likeness))
                }
            };
            let is_ignored = || {
                let mut paths = lifecycle.ignore_changes.iter().filter_map(|(path, _)| path.0.first()?.name());
                lifecycle.ignore_all_changes || paths.any(|ignored| ignored == name)
            };
            if !is_same && (forces || is_name) && !is_ignored() {
                return None;
            }
            let is_telling = is_same && !is_unset && has_text(before) && !is_made_up(configured, before);
            likeness.updates += usize::from(!is_same);
            likeness.has_same_name |= is_telling && is_name;
            likeness.has_same_text |= is_telling;
            likeness.has_same_fixed_text |= is_telling && forces;
        }
        Some(likeness)
    }

    fn fits(&self, new: &Value, old: &Value, likeness: &mut Likeness) -> bool {
        let provenance = &self.explainer.plan.provenance;
        let mut part_fits = |part: &Value, old: &Value| match part.is_wholly_known() {
            true => self.fits(part, old, likeness),
            false => self.fits(&provenance.extract(new, part), old, likeness),
        };
        match &new.data {
            Data::Unknown(_) => self.will_be(new, old, likeness),
            _ if new == old || new.is_null() || (is_blank(new) && is_blank(old)) => true,
            Data::Map(_) | Data::Object(_) => {
                let absent = Value::null(Type::Dynamic);
                old.entries().is_some_and(|all| all.iter().all(|(key, it)| new.get(key).is_some() || is_blank(it)))
                    && new.steps().all(|(step, part)| part_fits(part, old.child(&step).unwrap_or(&absent)))
            }
            Data::Set(_) if new.len() == old.len() && new.len() <= MOST_COMPARED => {
                new.children().all(|part| old.children().any(|other| part_fits(part, other)))
            }
            Data::List(_) | Data::Tuple(_) if new.len() == old.len() => {
                new.children().zip(old.children()).all(|(part, other)| part_fits(part, other))
            }
            _ => {
                let is_assumed = is_made_up(new, old) && !self.explainer.plan.is_real;
                likeness.is_assumed |= is_assumed;
                is_assumed
            }
        }
    }

    /// Whether an unknown value would be the old one if the objects that it comes from were kept.
    fn will_be(&self, unknown: &Value, old: &Value, likeness: &mut Likeness) -> bool {
        let plan = self.explainer.plan;
        let (id, name) = match self.explainer.source_of(unknown) {
            Some(Source::Attribute { instance, name }) => (instance, name),
            source => return source.is_none(),
        };
        let upstream = plan.instance(id);
        if upstream.timing.is_some() || upstream.action == Action::Update {
            likeness.is_assumed = true;
            return true;
        }
        let Some(&kept) = self.kept.get(&id) else { return false };
        let is_same = plan.instance(kept).before.text(&name).is_none_or(|text| holds(old, text));
        likeness.needs.extend(is_same.then_some(id));
        is_same
    }
}

fn is_name(argument: &str, type_name: &str) -> bool {
    let is_own = |(kind, suffix)| type_name.ends_with(kind) && matches!(suffix, "name" | "id" | "identifier");
    NAMES.contains(&argument) || argument.rsplit_once('_').is_some_and(is_own)
}

/// A block counts if anything in it does.
fn forces_replacement(member: Member) -> bool {
    matches!(member.replacement(), Replacement::Always | Replacement::Conditional)
        || member.nested().is_some_and(|(_, block)| block.members().any(forces_replacement))
}

fn is_made_up(new: &Value, old: &Value) -> bool {
    new.is_stand_in() && !old.is_stand_in() && !new.is_unknown() && new != old
}

fn has_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty()) || value.children().any(has_text)
}

fn holds(value: &Value, text: &str) -> bool {
    value.as_str().is_some_and(|whole| whole.contains(text)) || value.children().any(|part| holds(part, text))
}
