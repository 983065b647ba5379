//! `condition ? a : b`, and the `if` of a template.

use super::Evaluator;
use super::failure::{PendingError, Site};
use super::operators::bounds;
use crate::release::Rule;
use crate::syntax::Expr;
use crate::value::{Lacking, Marks, Origin, Type, Unknown, Value, convert, unify};

const INCONSISTENT: &str = "Inconsistent conditional result types";
/// From this size, the common type of two results is worth remembering.
const LARGE: usize = 64;

impl Evaluator<'_> {
    pub(super) fn conditional(&mut self, [condition, results @ ..]: &[Expr; 3], whole: &Expr) -> Value {
        let site = Site { span: results[0].span.to(results[1].span), about: whole };
        self.choose(condition, site, &mut |this, side| this.value_of(&results[side]))
    }

    /// Both results are evaluated, since both decide the type and the marks. `result` gives the one for true (0) or false (1).
    pub(super) fn choose(
        &mut self,
        test: &Expr,
        site: Site,
        result: &mut dyn FnMut(&mut Self, usize) -> Value,
    ) -> Value {
        let (condition, mut condition_failures) = self.attempt(false, |this| this.value_of(test));
        let truth = convert(&condition, &Type::Bool).ok().and_then(|condition| condition.as_bool());
        let taken = truth.map(|truth| usize::from(!truth));
        let eager = self.has(Rule::EagerConditional);
        let (a, a_failures) = self.attempt(!eager && taken != Some(0), |this| result(this, 0));
        let (b, b_failures) = self.attempt(!eager && taken != Some(1), |this| result(this, 1));
        let (results, mut failures) = ([a, b], [a_failures, b_failures]);
        let Some(ty) = self.result_type(&results, site) else { return self.inconsistent(&results, site) };
        if !condition_failures.is_empty() {
            self.failures.append(&mut condition_failures);
        }
        if eager && !condition.is_stand_in() {
            failures.iter_mut().for_each(|failures| self.failures.append(failures));
        }
        if condition.is_stand_in() && taken.is_some() {
            let [a, b] = results.clone();
            if self.approximates {
                return self.approximation(&[a, b, condition], site.span);
            } else if a.is_wholly_known() != b.is_wholly_known() && !self.quiet && failures.iter().all(Vec::is_empty) {
                self.context.assumed_branches.borrow_mut().push((test.span, condition.clone()));
            }
        }
        let mut marks = condition.marks.only(Marks::OURS);
        if self.has(Rule::MarkedConditional) {
            marks |= (condition.marks | results[0].marks | results[1].marks).without(Marks::OURS);
        }
        let preferred = || self.scope.preferred_result(&results).filter(|&side| failures[side].is_empty());
        match condition.is_stand_in().then(preferred).flatten().or(taken) {
            Some(side) => {
                let value = self.taken_result(&condition, &results[side], &mut failures[side], &ty, site);
                self.resting_on(value, condition.origin).marked(marks)
            }
            None if condition.is_unknown() => self.undecided(&condition, &results, ty).marked(marks),
            None if condition.is_null() && condition.is_stand_in() => self.stand_in_for_error(&ty, &[&condition]),
            None => {
                if condition.is_null() {
                    self.fail(test.into(), &[&condition], "Null condition", "The condition must be true or false.");
                } else {
                    self.converted(condition, &Type::Bool, test.into(), ("Incorrect condition type", "The condition"));
                }
                Value::unknown(ty, Origin::NONE)
            }
        }
    }

    fn taken_result(
        &mut self,
        condition: &Value,
        value: &Value,
        failures: &mut Vec<PendingError>,
        ty: &Type,
        site: Site,
    ) -> Value {
        if condition.is_stand_in() && !failures.is_empty() {
            return self.stand_in_for_error(ty, &[condition]);
        }
        failures.iter_mut().for_each(|failure| failure.marks |= condition.marks.only(Marks::OURS));
        self.failures.append(failures);
        let converted = self.converted(value.clone(), ty, site, (INCONSISTENT, "The result"));
        converted.unwrap_or_else(|| Value::unknown(ty.clone(), Origin::NONE))
    }

    fn result_type(&mut self, [a, b]: &[Value; 2], site: Site) -> Option<Type> {
        let untyped_null = |value: &Value| value.is_untyped_null() && !is_marked(value);
        let types = [a.ty(), b.ty()];
        match &types {
            _ if a.is_shapeless() || b.is_shapeless() => return Some(Type::Dynamic),
            [_, other] if untyped_null(a) => return Some(other.clone()),
            [other, _] if untyped_null(b) => return Some(other.clone()),
            [Type::Dynamic, _] | [_, Type::Dynamic] => return Some(Type::Dynamic),
            [one, other] if one.is_primitive() && one == other => return Some(one.clone()),
            // The real types have attributes that we do not know.
            [one, other] if one != other && (is_open(a) || is_open(b)) => return Some(Type::Dynamic),
            _ => {}
        }
        let size = self.context.extents.of(a).size.saturating_add(self.context.extents.of(b).size);
        let remembered = self.context.unified.borrow().get(&site.span).filter(|last| last.0 == types).cloned();
        let common = remembered.map(|last| last.1).unwrap_or_else(|| {
            self.spend(size / 4, site.span);
            let common = unify(&types);
            if size >= LARGE {
                self.context.unified.borrow_mut().insert(site.span, (types, common.clone()));
            }
            common
        });
        let is_allowed = self.has(Rule::MixedCollections) || a.holds_shapeless() || b.holds_shapeless();
        common.or(is_allowed.then_some(Type::Dynamic))
    }

    fn inconsistent(&mut self, [a, b]: &[Value; 2], site: Site) -> Value {
        // The names of attributes may be secrets.
        let hidden = self.hides_values || (a.deep_marks() | b.deep_marks()).intersects(Marks::HIDDEN);
        let [one, other] = [a, b].map(|value| {
            let ty = value.ty();
            if self.quiet || hidden || value.size() > 16 { ty.with_article() } else { ty.to_string() }
        });
        self.fail(site, &[a, b], INCONSISTENT, &format!("The results have no type in common: {one} and {other}."))
    }

    /// What holds for both results also holds for the unknown one of them.
    fn undecided(&self, condition: &Value, [a, b]: &[Value; 2], ty: Type) -> Value {
        let ours = (a.deep_marks() | b.deep_marks()).only(Marks::OURS);
        let origin = self.origin_of(&[condition, a, b]);
        if a.is_null() && b.is_null() && self.has(Rule::RefinedUnknowns) {
            return Value::null(ty).marked(ours).with_origin(origin);
        }
        let mut unknown = Unknown { not_null: a.is_never_null() && b.is_never_null(), ..Unknown::of(ty) };
        let ((a_low, a_high), (b_low, b_high)) = (bounds(a), bounds(b));
        unknown.range.0 = a_low.zip(b_low).map(|(a, b)| a.min(b).clone());
        unknown.range.1 = a_high.zip(b_high).map(|(a, b)| a.max(b).clone());
        if unknown.ty.element().is_some() && a.ty() == b.ty() && !a.is_null() && !b.is_null() {
            let (a, b) = (a.length_bounds(), b.length_bounds());
            unknown.length = (a.0.min(b.0), a.1.max(b.1));
        }
        self.refined(unknown, origin).marked(ours)
    }
}

/// Whether this is an object with no schema, or a collection of them.
fn is_open(value: &Value) -> bool {
    std::iter::once(value).chain(value.children().next()).any(|it| it.lacking() != Lacking::Error)
}

fn is_marked(value: &Value) -> bool {
    value.marks.without(Marks::OURS) != Marks::NONE
}
