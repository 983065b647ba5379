//! Names, attributes and indexes.

use super::Evaluator;
use super::failure::{Site, reference_text};
use crate::addr::Quoted;
use crate::diag::{Diagnostic, Span};
use crate::hint::did_you_mean;
use crate::release::Rule;
use crate::syntax::{Expr, ExprKind, Reference, Step, StepKind};
use crate::value::{Data, Lacking, Marks, Type, Value};

const INVALID_INDEX: &str = "Invalid index";
const UNSUPPORTED_ATTRIBUTE: &str = "Unsupported attribute";

impl Evaluator<'_> {
    /// The value that the start of `reference` names, and how many steps that took.
    pub(super) fn look_up(&self, reference: &Reference, span: Span) -> Result<(Value, usize), Diagnostic> {
        match self.bindings.iter().rfind(|(name, _)| *name == reference.root.text) {
            Some((_, value)) => Ok((value.clone(), 0)),
            None => self.scope.resolve(reference, span),
        }
    }

    pub(super) fn reference(&mut self, reference: &Reference, whole: &Expr) -> Value {
        match self.look_up(reference, whole.span) {
            Ok((value, taken)) => self.follow(value, reference.steps.get(taken..).unwrap_or_default(), whole),
            Err(diagnostic) if !self.in_template && self.scope.checks_names_first() => {
                self.halt(diagnostic.at(whole.span))
            }
            Err(diagnostic) => self.fail_with(whole.into(), &[], Some(diagnostic)),
        }
    }

    /// Follows attributes and literal keys for as long as they exist, and says how many steps that was.
    pub(super) fn written_start(&mut self, reference: &Reference, span: Span) -> Option<(Value, usize)> {
        let (mut value, mut taken) = self.look_up(reference, span).ok()?;
        let nothing = Expr { kind: ExprKind::Tuple(Vec::new()), span };
        while let Some(step) = reference.steps.get(taken).filter(|step| step.is_written_out()) {
            let (next, failures) = self.attempt(true, |this| this.step(&value, step, &nothing));
            if !failures.is_empty() {
                break;
            }
            (value, taken) = (next, taken + 1);
        }
        Some((value, taken))
    }

    pub(super) fn access(&mut self, base: &Expr, steps: &[Step], whole: &Expr) -> Value {
        let before = self.failures.len();
        let base = self.value_of(base);
        // Attributes and indexes apply even to what is left of a failed value, but a splat does not.
        let splats = matches!(steps.first(), Some(Step { kind: StepKind::Splat(_), .. }));
        self.follow(if splats && self.failures.len() > before { Value::failed() } else { base }, steps, whole)
    }

    pub(super) fn follow(&mut self, start: Value, steps: &[Step], whole: &Expr) -> Value {
        steps.iter().fold(start, |value, step| self.step(&value, step, whole))
    }

    fn step(&mut self, value: &Value, step: &Step, whole: &Expr) -> Value {
        let site = Site { span: step.span, about: whole };
        let result = match &step.kind {
            StepKind::Attribute(name) => match value.get(name) {
                Some(element) => self.context.provenance.extract(value, element),
                None => self.absent_attribute(value, name, site),
            },
            StepKind::Index(key) => {
                let key = self.value_of(key);
                self.index(value, key, site)
            }
            StepKind::Splat(steps) => self.splat(value, steps, site),
        };
        if value.is_unknown() { self.with_marks_of_release(result) } else { result }
    }

    /// `.name` on anything but a known map or object that has it.
    fn absent_attribute(&mut self, value: &Value, name: &str, site: Site) -> Value {
        if let Some(assumed) = self.context.provenance.in_place_of(value, name) {
            return assumed;
        }
        if let Some(block) = self.only_open_block(value) {
            return match block.get(name) {
                Some(element) => self.context.provenance.extract(&block, element),
                None => self.absent_attribute(&block, name, site),
            };
        }
        let (summary, detail) = match &value.data {
            Data::Unknown(unknown) => match (&unknown.ty, unknown.ty.attribute(name)) {
                (Type::Map(_), _) if self.has(Rule::DottedKeysNeedKnownMaps) => return self.dotted_key(value, site),
                (Type::Map(element), _) => return unknown_part(value, element),
                (Type::Dynamic, _) => return value.clone(),
                (_, Some(ty)) => return unknown_part(value, ty),
                _ => (UNSUPPORTED_ATTRIBUTE, self.no_such_attribute(value, name)),
            },
            Data::Map(map) if value.is_stand_in() => {
                return self.stand_in_for_error(&map.element_type, &[value, &Value::string(name)]);
            }
            Data::Object(_) | Data::Null(_) if value.is_stand_in() => {
                return self.stand_in_for_error(&Type::Dynamic, &[value, &Value::string(name)]);
            }
            Data::Null(_) => ("Attempt to get attribute from null value", "Null has no attributes.".into()),
            Data::Map(_) => ("Missing map element", self.no_such_attribute(value, name)),
            _ => (UNSUPPORTED_ATTRIBUTE, self.no_such_attribute(value, name)),
        };
        self.fail(site, &[&shell(value)], summary, &detail)
    }

    /// With no schema, one nested block is held as a list of one, but its provider may make it an object.
    fn only_open_block(&self, blocks: &Value) -> Option<Value> {
        match blocks.items()? {
            [block] if block.lacking() != Lacking::Error => Some(self.context.provenance.extract(blocks, block)),
            _ => None,
        }
    }

    fn no_such_attribute(&self, value: &Value, name: &str) -> String {
        if self.quiet {
            return String::new();
        }
        let (ty, quoted) = (value.ty(), Quoted(name));
        match &ty {
            Type::Object(_) => format!("This object has no attribute {quoted}.{}", self.nearest_key(value, name)),
            Type::Map(_) => format!("This map has no element {quoted}.{}", self.nearest_key(value, name)),
            _ if ty.parts().next().is_some_and(|element| element.attribute(name).is_some()) => format!(
                "This is {} of objects. Pick one element first, or write [*].{name} to take it from all of them.",
                ty.with_article()
            ),
            _ => format!("This is {}, which has no attributes.", ty.with_article()),
        }
    }

    fn nearest_key(&self, value: &Value, name: &str) -> String {
        const MOST_CANDIDATES: usize = 1000;
        match value.ty() {
            _ if value.len() > MOST_CANDIDATES || self.failures.len() > MOST_CANDIDATES => String::new(),
            _ if self.quiet || self.hides_values || value.marks.intersects(Marks::HIDDEN) => String::new(),
            Type::Object(attributes) => did_you_mean(name, attributes.iter().map(|attribute| &*attribute.name)),
            _ => did_you_mean(name, value.entries().unwrap_or_default().iter().map(|(key, _)| &**key)),
        }
    }

    /// 0.11 looks `map.key` up as one flat name, which an unknown map does not have.
    fn dotted_key(&mut self, map: &Value, site: Site) -> Value {
        let ExprKind::Reference(reference) = &site.about.kind else { return unknown_part(map, &Type::Dynamic) };
        self.context.dotted_keys.borrow_mut().push((site.about.span, map.clone()));
        let naming_steps = if &*reference.root.text == "data" { 2 } else { 1 };
        let resource = reference_text(reference, naming_steps);
        let variable = reference_text(reference, reference.steps.len());
        let attribute = variable[resource.len()..].trim_start_matches('.');
        let summary = format!("Resource '{resource}' does not have attribute '{attribute}' for variable '{variable}'");
        let detail = "The map is not known until apply, and 0.11 cannot follow a dot into it. Write map[\"key\"].";
        self.fail_with(site.about.into(), &[map], Some(Diagnostic::error(summary, detail)))
    }

    fn index(&mut self, collection: &Value, key: Value, site: Site) -> Value {
        if key.as_str().is_some_and(|name| name.parse::<usize>().is_err())
            && let Some(block) = self.only_open_block(collection)
        {
            return self.index(&block, key, site);
        }
        let inputs = [collection, &key];
        if collection.is_shapeless() || inputs.iter().any(|input| input.is_null() && input.is_stand_in()) {
            return self.stand_in_for_error(&Type::Dynamic, &inputs);
        }
        if collection.is_null() {
            return self.fail(site, &inputs, "Attempt to index null value", "Null has no elements.");
        }
        if key.is_null() {
            return self.fail(site, &inputs, INVALID_INDEX, "The key is null.");
        }
        let open = |value: &Value| value.as_unknown().is_some_and(|unknown| unknown.ty == Type::Dynamic);
        let key_type = match (&collection.data, collection.as_unknown().map(|unknown| &unknown.ty)) {
            _ if open(collection) || open(&key) => return self.pending_element(collection, &key, Type::Dynamic),
            (Data::List(_) | Data::Tuple(_), _) | (_, Some(Type::List(_) | Type::Tuple(_))) => Type::Number,
            (Data::Map(_) | Data::Object(_), _) | (_, Some(Type::Map(_) | Type::Object(_))) => Type::String,
            (Data::Set(_), _) | (_, Some(Type::Set(_))) => {
                let detail = "The elements of a set have no keys. Iterate over it, or convert it with tolist.";
                return self.fail(site, &inputs, INVALID_INDEX, detail);
            }
            _ => {
                let detail = format!("This is {}, which has no elements.", collection.ty().with_article());
                return self.fail(site, &inputs, INVALID_INDEX, &detail);
            }
        };
        let Some(key) = self.converted(key, &key_type, site, (INVALID_INDEX, "The key")) else {
            return Value::failed();
        };
        if collection.is_unknown() || key.is_unknown() {
            return self.index_unknown(collection, &key, site);
        }
        let found = match key.as_str() {
            Some(name) => collection.get(name),
            None => position(&key).and_then(|at| collection.items()?.get(at)),
        };
        // A made-up key could be any of the real ones, so the first element stands in for the right one.
        match found.or_else(|| collection.children().next().filter(|_| key.is_stand_in())) {
            Some(element) => {
                // Terraform forgets that a key was sensitive when it picks an attribute of an object.
                let kept = if matches!(collection.data, Data::Object(_)) { Marks::OURS } else { Marks::ALL };
                let element = self.context.provenance.extract(collection, element).marked(key.marks.only(kept));
                self.resting_on(element, key.origin)
            }
            None => self.no_such_element(collection, &key, site),
        }
    }

    fn index_unknown(&mut self, collection: &Value, key: &Value, site: Site) -> Value {
        let ty = collection.ty();
        let element = match (&ty, key.as_str()) {
            (Type::List(element) | Type::Map(element), _) => Some(&**element),
            _ if key.is_unknown() => Some(&Type::Dynamic),
            (Type::Tuple(types), _) => position(key).and_then(|at| types.get(at)),
            _ if !self.has(Rule::TypedAttributeByKey) => Some(&Type::Dynamic),
            (_, name) => name.and_then(|name| ty.attribute(name)),
        };
        match element {
            Some(element) if matches!(ty, Type::Tuple(_)) && !key.is_unknown() => {
                self.pending_element(collection, key, element.clone()).marked(key.marks)
            }
            Some(element) => self.pending_element(collection, key, element.clone()),
            None if key.is_stand_in() => self.pending_element(collection, key, Type::Dynamic),
            None => self.no_such_element(collection, key, site),
        }
    }

    fn pending_element(&self, collection: &Value, key: &Value, ty: Type) -> Value {
        let causes = [collection, key].into_iter().filter(|input| input.is_unknown());
        let marks = collection.marks | key.marks.only(Marks::OURS);
        self.with_marks_of_release(Value::unknown(ty, self.context.provenance.gather_all(causes)).marked(marks))
    }

    fn no_such_element(&mut self, collection: &Value, key: &Value, site: Site) -> Value {
        if let Some(assumed) = key.as_str().and_then(|name| self.context.provenance.in_place_of(collection, name)) {
            return assumed.marked(key.marks);
        }
        if collection.is_stand_in() || key.is_stand_in() {
            return self.stand_in_for_error(collection.ty().element().unwrap_or(&Type::Dynamic), &[collection, key]);
        }
        let hidden = self.hides_values || key.marks.intersects(Marks::HIDDEN);
        let detail = match key.as_str() {
            _ if self.quiet => String::new(),
            Some(name) => {
                let hint = if hidden { String::new() } else { self.nearest_key(collection, name) };
                format!("There is no element with the key {}.{hint}", self.shown(key))
            }
            None if position(key).is_none() => "An index must be a whole number from zero up.".into(),
            None if collection.is_empty() && !collection.is_unknown() => "The collection is empty.".into(),
            None => format!("The index {} is past the last element. The first has index 0.", self.shown(key)),
        };
        self.fail(site, &[&shell(collection), key], INVALID_INDEX, &detail)
    }
}

/// A collection's own marks and origin. That it lacks a key owes nothing to the elements that it has.
fn shell(collection: &Value) -> Value {
    Value::null(Type::Dynamic).marked(collection.marks).with_origin(collection.origin)
}

fn position(key: &Value) -> Option<usize> {
    usize::try_from(key.as_number()?.to_i64()?).ok()
}

fn unknown_part(whole: &Value, ty: &Type) -> Value {
    Value::unknown(ty.clone(), whole.origin).marked(whole.marks)
}
