//! Fills in what a read or an apply returns: from pins, then exact rules, then the stored result, then stand-ins.

use super::behaviour::{Request, Results};
use super::member::{Member, map_objects};
use super::planning::is_equivalent;
use super::schema::{Block, Nesting, ResourceType};
use super::stand_in::StandInMaker;
use super::{Preset, Subject, World, marks};
use crate::diag::Diagnostic;
use crate::value::{Data, Marks, Origin, Type, Value, convert};

/// The configuration with every unset computed attribute unknown.
pub(super) fn awaiting(block: &Block, config: &Value) -> Value {
    config.map_children(&mut |step, value| match step.name().and_then(|name| block.member(name)) {
        Some(Member::Attribute(attribute)) if attribute.computed && value.is_null() => {
            Value::unknown(attribute.ty.clone(), Origin::NONE)
        }
        member => match member.and_then(Member::nested) {
            Some((nesting, inner)) => map_objects(nesting, value, &mut |one| awaiting(inner, one)),
            None => value.clone(),
        },
    })
}

pub(super) fn apply(
    subject: &Subject,
    schema: &ResourceType,
    planned: &Value,
    preset: &Preset,
    world: &mut World,
) -> Result<Value, Diagnostic> {
    if planned.is_wholly_known() {
        return Ok(planned.clone());
    }
    let results = work_out(&Request { subject, object: planned, stored: None }, world)?;
    let maker = StandInMaker::for_new_object(subject, planned);
    // What a provider with no cloud makes up is random, or taken from the clock.
    let is_local = super::small::behaviour(&schema.provider).is_some();
    let applied = planned.map_children(&mut |step, value| {
        let Some(member) = step.name().filter(|_| !value.is_wholly_known()).and_then(|name| schema.block.member(name))
        else {
            return value.clone();
        };
        let name = member.name();
        let pinned = preset.pin.and_then(|pin| shaped(pin.get(name)?, &member.ty()));
        let known = pinned.or_else(|| result(&results, member).cloned()).filter(|_| value.is_unknown());
        let made = known.map_or_else(|| maker.complete(member, value), |known| known.marked(value.marks));
        if is_local && made.is_stand_in() && !value.is_stand_in() { made.marked(Marks::RANDOM) } else { made }
    });
    Ok(marks::with_schema(&schema.block, applied))
}

pub(super) fn read(
    subject: &Subject,
    schema: &ResourceType,
    config: &Value,
    preset: &Preset,
    world: &mut World,
) -> Result<Value, Diagnostic> {
    let inherited = subject.behaviour().inherited(subject, config);
    let stored = preset.stored.filter(|stored| {
        let as_stored = |(name, value): &(&'static str, Value)| match stored.get(name) {
            Some(old) if value.is_stand_in() || old.is_null() => (*name, old.clone()),
            _ => (*name, value.clone()),
        };
        has_arguments(schema, stored, &config.with_all(&inherited.iter().map(as_stored).collect::<Results>()))
    });
    let mut results = match work_out(&Request { subject, object: config, stored }, world) {
        Err(problem) if !preset.pin.is_some_and(|pin| gives_a_result(pin, config)) => return Err(problem),
        results => results.unwrap_or_default(),
    };
    results.extend(inherited);
    let found = world.look_up(&schema.name, config);
    let maker = StandInMaker::for_arguments(subject, config);
    let read = awaiting(&schema.block, config).map_children(&mut |step, value| {
        let Some(member) = step.name().and_then(|name| schema.block.member(name)) else { return value.clone() };
        let (name, ty) = (member.name(), member.ty());
        let configured = config.given(name).filter(|configured| !member.is_unset(configured));
        if configured.is_some() && member.nested().is_none() {
            return value.clone();
        }
        // A lookup of the newest fills in the argument that could have named one, computed or not.
        let newest = (value.is_null() && schema.overlay.rule(name, "moves").is_some())
            .then(|| Value::unknown(ty.clone(), Origin::NONE));
        let value = newest.as_ref().unwrap_or(value);
        let (result, stored) = (result(&results, member), stored.and_then(|stored| stored.get(name)));
        let is_real = |value: &&Value| !value.deep_marks().intersects(Marks::STAND_IN);
        let known = (preset.pin.and_then(|pin| shaped(pin.get(name)?, &ty)))
            .or_else(|| result.filter(is_real).or(stored.filter(is_real)).or(result).cloned())
            .or_else(|| {
                let own = found?.given(name).filter(|_| value.is_unknown())?;
                Some(shaped(own, &ty)?.marked(marks::derived_from(own)))
            });
        let merged = match (known, configured) {
            (Some(known), Some(_)) => merged(member, value, &known),
            (Some(known), None) => known,
            (None, _) => value.clone(),
        };
        maker.complete(member, &merged)
    });
    let concealed = concealing(read, &results, config);
    Ok(marks::as_configured(&schema.block, &concealed, config))
}

impl Subject<'_> {
    /// A warning of the attributes of a pin that cannot take their types, and so are not used.
    pub fn check_pin(&self, pin: &Value) -> Option<Diagnostic> {
        let block = &self.schema?.block;
        let misfits: Vec<_> = (pin.entries()?.iter())
            .filter_map(|(name, value)| {
                let ty = block.member(name)?.ty();
                shaped(value, &ty)
                    .is_none()
                    .then(|| format!("The value given for `{name}` is not of the type {ty}, so it is not used."))
            })
            .collect();
        (!misfits.is_empty()).then(|| Diagnostic::warning("Pin of the wrong type", misfits.join(" ")))
    }
}

/// A read that fails in a `check` block leaves an object that holds only its arguments, which pins nothing.
fn gives_a_result(pin: &Value, config: &Value) -> bool {
    let entries = pin.entries().unwrap_or_default();
    entries.is_empty() || entries.iter().any(|(name, value)| !value.is_null() && config.given(name).is_none())
}

/// The provider's own results, with the marks of all that they were made from.
fn work_out(request: &Request, world: &mut World) -> Result<Results, Diagnostic> {
    match request.subject.behaviour().results(request, world) {
        Err(problem) if problem.is_limit() => Err(problem),
        // With the real argument there may be no error.
        Err(_) if request.object.deep_marks().intersects(Marks::STAND_IN) => Ok(Results::new()),
        results => results,
    }
}

fn result<'a>(results: &'a Results, member: Member) -> Option<&'a Value> {
    let fits = |value: &Value| value.is_wholly_known() && (member.ty() == Type::Dynamic || member.ty() == value.ty());
    results.iter().find(|(name, value)| **name == **member.name() && fits(value)).map(|(_, value)| value)
}

/// A result that holds a secret is as secret when it comes from a pin or the state.
fn concealing(read: Value, results: &Results, config: &Value) -> Value {
    let secret =
        results.iter().filter(|(name, value)| value.marks.intersects(Marks::CONCEALED) && config.given(name).is_none());
    let changes: Vec<_> =
        secret.filter_map(|(name, _)| Some((*name, read.get(name)?.clone().marked(Marks::CONCEALED)))).collect();
    read.with_all(&changes)
}

/// Whether a stored result was read with these arguments. It may also hold defaults, which no pack lists.
pub(super) fn has_arguments(schema: &ResourceType, stored: &Value, config: &Value) -> bool {
    let is_default = |name: &str, old: &Value| {
        old.as_bool().is_some() || old.as_str().is_some_and(|old| schema.overlay.rule(name, "kept") == Some(old))
    };
    schema.block.members().enumerate().all(|(at, member)| match (member.of(stored, at), member.of(config, at)) {
        (Some(old), Some(new)) if member.is_unset(new) => {
            member.is_computed() || is_default(member.name(), old) || is_equivalent(old, new)
        }
        (Some(old), Some(new)) => match member.nested() {
            Some((nesting, _)) if nesting != Nesting::Set => is_equivalent(old, &merged(member, new, old)),
            _ => is_equivalent(old, new),
        },
        _ => true,
    })
}

/// Configured blocks, with what they leave unset taken from the same blocks of a result.
fn merged(member: Member, configured: &Value, known: &Value) -> Value {
    let one = |block: &Block, configured: &Value, known: &Value| {
        configured.map_children(&mut |step, value| match (
            step.name().and_then(|name| block.member(name)),
            known.child(&step),
        ) {
            (Some(member), Some(known)) if value.is_unknown() || member.is_unset(value) => known.clone(),
            (Some(member), Some(known)) => merged(member, value, known),
            _ => value.clone(),
        })
    };
    match member.nested() {
        Some((Nesting::Single | Nesting::Group, block)) => one(block, configured, known),
        Some((Nesting::List | Nesting::Map, block)) if configured.len() == known.len() => {
            configured.map_children(&mut |step, value| {
                known.child(&step).map_or_else(|| value.clone(), |known| one(block, value, known))
            })
        }
        _ => configured.clone(),
    }
}

/// A value from outside in a schema's type. Attributes that it lacks are null, and those too many are dropped.
pub(super) fn shaped(value: &Value, ty: &Type) -> Option<Value> {
    let shaped = match (&value.data, ty) {
        (Data::Object(_) | Data::Map(_), Type::Object(fields)) => {
            let field =
                |name: &str, ty: &Type| value.get(name).map_or(Some(Value::null(ty.clone())), |it| shaped(it, ty));
            Value::object(
                fields.iter().map(|it| Some((it.name.clone(), field(&it.name, &it.ty)?))).collect::<Option<_>>()?,
            )
        }
        (Data::Tuple(_) | Data::List(_) | Data::Set(_), Type::List(element) | Type::Set(element)) => {
            convert(&Value::tuple(value.children().map(|item| shaped(item, element)).collect::<Option<_>>()?), ty)
                .ok()?
        }
        // A mock gives one object for all the blocks of a kind.
        (Data::Object(_), Type::List(_) | Type::Set(_)) => shaped(&Value::tuple(vec![value.clone()]), ty)?,
        _ => convert(value, ty).ok()?,
    };
    Some(shaped.marked(value.marks).with_origin(Origin::NONE))
}
