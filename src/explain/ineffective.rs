//! Why an object stays as it is although its block says something else, or was edited.

use super::causes::{Explainer, Stop};
use super::change::{self, is_blank};
use super::{Explanation, Link};
use crate::addr::{InstanceId, Mode};
use crate::diag::Span;
use crate::plan::{Action, Declaration, Effect, Instance};
use crate::provider::member::Member;
use crate::value::{Marks, Path, PathStep, Type, Value};

struct Reason {
    sentence: String,
    span: Option<Span>,
    /// The block and the object are seen to differ. Otherwise this is only a place where an edit would not show.
    is_seen: bool,
}

impl Explainer<'_> {
    /// The instances that stay as they are although they differ from their block.
    pub(super) fn ineffective_edits(&self) -> Vec<Explanation> {
        let explain = |&id: &InstanceId| {
            let instance = Some(self.plan.instance(id)).filter(|instance| instance.action == Action::NoOp)?;
            let reasons = Vec::from_iter(self.reasons(instance, None).into_iter().filter(|reason| reason.is_seen));
            reasons.first()?;
            let mut link = self.link(&Stop { instance: id, attribute: None });
            self.add_reasons(&mut link, &reasons);
            Some(Explanation {
                address: link.address.clone(),
                effect: Effect::NoChange,
                chain: vec![link],
                only_because_deferred: false,
                incomplete: None,
            })
        };
        self.plan.sorted_ids().iter().filter_map(explain).collect()
    }

    /// Adds to the first link of a chain why an instance, or the attribute that was asked about, does not change.
    pub(super) fn add_ineffective_edits(&self, link: &mut Link, id: InstanceId, attribute: Option<&str>) {
        let instance = self.plan.instance(id);
        let stays = |name| instance.action == Action::Update && instance.before.get(name) == instance.after.get(name);
        if instance.action == Action::NoOp || attribute.is_some_and(stays) {
            self.add_reasons(link, &self.reasons(instance, attribute));
        }
    }

    fn add_reasons(&self, link: &mut Link, reasons: &[Reason]) {
        reasons.iter().for_each(|reason| link.message = format!("{} {}", link.message, reason.sentence));
        let span = reasons.iter().find_map(|reason| reason.span);
        link.location = span.and_then(|span| self.sources.locate(span)).or(link.location.take());
    }

    fn reasons(&self, instance: &Instance, attribute: Option<&str>) -> Vec<Reason> {
        let is_managed = instance.address.resource.mode == Mode::Managed;
        let Some(declaration) = instance.declaration.as_deref().filter(|_| is_managed) else { return Vec::new() };
        let mut reasons = Vec::new();
        let arguments = instance.config.entries().unwrap_or_default().iter();
        for (name, configured) in arguments.filter(|(name, _)| attribute.is_none_or(|asked| **name == *asked)) {
            let Some(old) = instance.before.get(name) else { continue };
            let member = instance.schema.as_ref().and_then(|schema| schema.block.member(name));
            let argument = Argument { declaration, member, name, configured, old, is_asked: attribute.is_some() };
            let is_simulated = self.plan.prior_state.simulated;
            reasons
                .extend(argument.ignored().or_else(|| argument.kept(is_simulated)).or_else(|| argument.not_compared()));
        }
        if attribute.is_none() && !declaration.block.provisioners.is_empty() {
            let sentence =
                "Its provisioners run only when it is created or destroyed, so an edit to one changes nothing.";
            reasons.push(Reason { sentence: sentence.into(), span: None, is_seen: false });
        }
        reasons
    }
}

/// One top-level argument, as configured and as the object has it.
struct Argument<'a> {
    declaration: &'a Declaration,
    member: Option<Member<'a>>,
    name: &'a crate::Str,
    configured: &'a Value,
    old: &'a Value,
    is_asked: bool,
}

impl Argument<'_> {
    fn path(&self) -> Path {
        Path(vec![PathStep::Attribute(self.name.clone())])
    }

    fn span(&self) -> Option<Span> {
        self.declaration.arguments.span_of(&self.path().0)
    }

    fn is_left_to_provider(&self) -> bool {
        self.member.is_some_and(|it| it.is_computed() && it.is_unset(self.configured))
    }

    fn ignored(&self) -> Option<Reason> {
        let lifecycle = &self.declaration.block.lifecycle;
        if lifecycle.ignore_all_changes {
            return self.ignored_at(&self.path(), self.span(), "`ignore_changes = all` hides that");
        }
        let mut entries = lifecycle.ignore_changes.iter().filter(|(path, _)| path.0[0].name() == Some(self.name));
        entries.find_map(|(path, span)| self.ignored_at(path, Some(*span), "it is in `ignore_changes`"))
    }

    fn ignored_at(&self, path: &Path, span: Option<Span>, because: &str) -> Option<Reason> {
        let absent = Value::null(Type::Dynamic);
        let hidden = (self.old.deep_marks() | self.configured.deep_marks()).only(Marks::HIDDEN);
        let [old, new] =
            [self.old, self.configured].map(|side| side.at(&path.0[1..]).unwrap_or(&absent).clone().marked(hidden));
        let has_default = || {
            let default = self.member.and_then(Member::attribute).and_then(|it| it.when_unset.as_ref());
            new.is_null() && default == Some(&old)
        };
        let is_same = if new.is_null() { is_blank(&old) } else { change::is_alike(&old, &new) };
        if is_same || self.is_left_to_provider() || has_default() || self.is_stored_differently() {
            return None;
        }
        let how = if new.is_wholly_known() { change::describe(&old, &new) } else { "is not known until apply".into() };
        let sentence = format!("In the configuration `{path}` {how}, but {because}.");
        Some(Reason { sentence, span, is_seen: new.is_wholly_known() && !new.deep_marks().intersects(Marks::STAND_IN) })
    }

    fn is_stored_differently(&self) -> bool {
        self.member.is_some_and(|it| it.facts().stored.is_some() || it.attribute().is_some_and(|it| it.write_only))
    }

    /// A real state does not tell what was once configured from what the cloud filled in. A simulated one does.
    fn kept(&self, is_simulated: bool) -> Option<Reason> {
        let (name, member) = (self.name, self.member.filter(|_| self.is_left_to_provider())?);
        let attribute = member.attribute();
        let is_filled_in = self.old.is_stand_in()
            || member.facts().source.is_some()
            || attribute.is_some_and(|it| !it.optional || it.when_unset.as_ref() == Some(self.old));
        if is_blank(self.old) || is_filled_in || matches!(&**name, "id" | "tags_all") {
            return None;
        }
        let is_blocks = matches!(member.ty().element(), Some(Type::Object(_)));
        let is_seen = is_blocks && (is_simulated || self.span().is_some());
        if !(is_seen || self.is_asked || is_simulated || (is_blocks && attribute.is_some())) {
            return None;
        }
        let sentence = if is_blocks {
            let cure =
                if attribute.is_some() { format!(" Write `{name} = []` to remove them all.") } else { String::new() };
            let count = self.old.len();
            format!("It has no `{name}` block, and its provider then leaves the {count} that the object has.{cure}")
        } else {
            let old = self.old.brief();
            format!(
                "`{name}` is not set, and its provider then keeps {old}. To change that, set the value that you want."
            )
        };
        Some(Reason { sentence, span: self.span(), is_seen })
    }

    fn not_compared(&self) -> Option<Reason> {
        let (name, span) = (self.name, self.span()?);
        let is_respelled = self.old.as_str().zip(self.configured.as_str()).is_some_and(|(old, new)| old != new);
        let is_ignored = || {
            let lifecycle = &self.declaration.block.lifecycle;
            lifecycle.ignore_all_changes || lifecycle.ignore_changes.iter().any(|it| it.0.0[0].name() == Some(name))
        };
        let sentence = if self.member?.attribute().is_some_and(|it| it.write_only) {
            format!(
                "`{name}` is write-only, so a new value is sent only along with another change, such as to its version argument."
            )
        } else if is_respelled && !self.is_stored_differently() && !is_ignored() && !is_blank(self.configured) {
            format!("`{name}` is spelled differently in the state, but its provider takes the two for the same.")
        } else if &**name == "timeouts" && !change::is_alike(self.old, self.configured) && !is_ignored() {
            "Its provider takes new `timeouts` only along with another change.".into()
        } else {
            return None;
        };
        Some(Reason { sentence, span: Some(span), is_seen: false })
    }
}
