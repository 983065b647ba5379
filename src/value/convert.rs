//! Conversion of values between types.

use super::unify::{common_type, element_target, is_convertible};
use super::{AttributeType, Data, Entry, Lacking, Marks, Number, NumberError, Origin, PathStep, Type, Unknown, Value};
use crate::addr::Quoted;
use crate::diag::Diagnostic;
use crate::limits::{Budget, NUMBER_DIGITS};

/// Says what is wrong and where inside the value, such as `element 1: a number is required`.
#[derive(Debug)]
pub struct ConversionError(pub String);

const TOO_LARGE: &str = "the number is too large";

impl ConversionError {
    /// Our refusal, if the value was past one of our limits and not wrong.
    pub fn refusal(&self) -> Option<Diagnostic> {
        self.0.ends_with(TOO_LARGE).then(|| NUMBER_DIGITS.exceeded())
    }
}

type Converted = Result<Value, ConversionError>;

/// Keeps marks and origins, and fills in `optional()` attributes with their defaults.
/// A failure that only a stand-in caused gives another stand-in.
pub fn convert(value: &Value, to: &Type) -> Converted {
    convert_within(value, to, &Budget::default())
}

/// As [`convert`], where a configuration can repeat the conversion at will, so that its work must be counted.
pub fn convert_within(value: &Value, to: &Type, budget: &Budget) -> Converted {
    if value.plainly_is(to) {
        return Ok(value.clone());
    }
    let converted = convert_part(value, to, Marks::NONE, budget)?;
    // When a set's length is unknown, Terraform does not get as far as converting the type of its elements.
    Ok(match &value.data {
        Data::Set(set) if converted.is_unknown() => {
            Value::unknown(Type::list(set.element_type.clone()), converted.origin).marked(converted.marks)
        }
        _ => converted,
    })
}

/// `around` holds the marks of the enclosing collections.
fn convert_part(value: &Value, to: &Type, around: Marks, budget: &Budget) -> Converted {
    if value.plainly_is(to) {
        return Ok(value.clone());
    }
    let around = around | value.marks;
    // What a failure becomes depends on the marks around, so only the plain case is remembered.
    let memo = value.memo().filter(|_| !around.intersects(Marks::STAND_IN));
    let remembered = memo.and_then(|memo| Some(memo.converted.borrow().iter().find(|(ty, _)| ty == to)?.1.clone()));
    let outcome = match remembered {
        Some(outcome) => outcome,
        None => {
            let outcome = convert_afresh(value, to, around, budget)?;
            if let Some(memo) = memo {
                let mut recent = memo.converted.borrow_mut();
                recent.truncate(3);
                recent.insert(0, (to.clone(), outcome.clone()));
            }
            outcome
        }
    };
    let Some(converted) = outcome else { return Ok(value.clone()) };
    let origin = if converted.origin == Origin::NONE { value.origin } else { converted.origin };
    Ok(converted.marked(value.marks).with_origin(origin))
}

/// `None` if the value is fine as it is.
fn convert_afresh(value: &Value, to: &Type, around: Marks, budget: &Budget) -> Result<Option<Value>, ConversionError> {
    // The two commonest conversions, which need no look at types.
    if let (Data::Number(number), Type::String) = (&value.data, to) {
        budget.count(number.printing_steps());
        return Ok(Some(Data::String(number.text()).into()));
    }
    if let (Data::Tuple(tuple), Type::List(element)) = (&value.data, to)
        && matches!(**element, Type::String | Type::Dynamic)
        && !tuple.items.is_empty()
        && !value.has_placeholder()
        && tuple.items.iter().all(|item| item.as_str().is_some())
    {
        return Ok(Some(Value::list(Type::String, tuple.items.clone())));
    }
    budget.count(value.len());
    let from = value.ty();
    if from.needs_no_conversion(to) {
        return Ok(None);
    }
    rebuild(value, &from, to, around, budget).map(Some).or_else(|error| {
        let shapeless = value.clone().marked(around).holds_shapeless();
        let by_content = around.intersects(Marks::STAND_IN) && is_convertible(&from, to);
        if shapeless || by_content {
            Ok(Some(Value::stand_in_from(to, [value]).marked(value.deep_marks())))
        } else {
            Err(error)
        }
    })
}

fn rebuild(value: &Value, from: &Type, to: &Type, around: Marks, budget: &Budget) -> Converted {
    let required = || ConversionError(format!("{} is required, not {}", to.with_article(), from.with_article()));
    let converted = match (&value.data, to) {
        (Data::Null(_) | Data::Unknown(_), _) if !is_convertible(from, to) => return Err(required()),
        (Data::Null(_), _) => Value::null(resolve(from, to)),
        (Data::Unknown(unknown), _) => Value::refined(convert_unknown(unknown, to), Origin::NONE),
        (Data::Bool(value), Type::String) => Value::string(if *value { "true" } else { "false" }),
        (Data::String(text), Type::Number) => match Number::read(text) {
            Ok(number) => {
                budget.count(2 * number.weight() as usize);
                Value::number(number)
            }
            Err(NumberError::NotANumber) => return Err(ConversionError("a number is required".into())),
            Err(NumberError::TooLarge) => return Err(ConversionError(TOO_LARGE.into())),
        },
        (Data::String(text), Type::Bool) => match &**text {
            "true" | "1" => Value::bool(true),
            "false" | "0" => Value::bool(false),
            _ => return Err(ConversionError("a bool is required: only \"true\" and \"false\" convert".into())),
        },
        (Data::Set(_), Type::List(_)) if value.length_bounds().0 != value.len() && is_convertible(from, to) => {
            Value::unknown(resolve(from, to), value.first_unknown_origin())
        }
        (Data::List(_) | Data::Set(_) | Data::Tuple(_), Type::List(_) | Type::Set(_))
        | (Data::Map(_) | Data::Object(_), Type::Map(_)) => to_collection(value, from, to, around, budget)?,
        (Data::Tuple(tuple), Type::Tuple(types)) if tuple.items.len() == types.len() => {
            let items =
                value.steps().zip(types.iter()).map(|((step, item), ty)| convert_at(&step, item, ty, around, budget));
            Value::tuple(items.collect::<Result<_, _>>()?)
        }
        (Data::Tuple(_), Type::Tuple(types)) => {
            return Err(ConversionError(format!("a tuple of {} elements is required", types.len())));
        }
        (Data::Map(_) | Data::Object(_), Type::Object(attributes)) => {
            let entries = attributes.iter().map(|attribute| convert_attribute(value, attribute, around, budget));
            Value::object(entries.collect::<Result<_, _>>()?)
        }
        _ => return Err(required()),
    };
    Ok(converted)
}

fn convert_at(step: &PathStep, part: &Value, to: &Type, around: Marks, budget: &Budget) -> Converted {
    convert_part(part, to, around, budget).map_err(|ConversionError(problem)| {
        ConversionError(match step {
            _ if around.intersects(Marks::HIDDEN) => format!("an element: {problem}"),
            PathStep::Attribute(name) => format!("attribute {}: {problem}", Quoted(name)),
            PathStep::Key(key) => format!("element {}: {problem}", Quoted(key)),
            PathStep::Index(index) => format!("element {index}: {problem}"),
        })
    })
}

fn convert_attribute(
    value: &Value,
    attribute: &AttributeType,
    around: Marks,
    budget: &Budget,
) -> Result<Entry, ConversionError> {
    let AttributeType { name, ty, optional } = attribute;
    let step = PathStep::Attribute(name.clone());
    let mut converted = match (value.get(name), optional) {
        (Some(given), Some(default)) if given.is_null() && !default.is_null() => {
            convert_at(&step, default, ty, around, budget)?.marked(given.marks).with_origin(given.origin)
        }
        (Some(given), _) => convert_at(&step, given, ty, around, budget)?,
        (None, _) if value.lacking() == Lacking::StandIn => Value::stand_in(&ty.without_optional()),
        (None, _) if value.lacking() == Lacking::Unknown => {
            Value::unknown(ty.without_optional(), value.get("id").map(|id| id.origin).unwrap_or_default())
        }
        (None, Some(default)) if default.is_null() => Value::null(ty.without_optional()),
        (None, Some(default)) => convert_at(&step, default, ty, around, budget)?,
        (None, None) if around.intersects(Marks::STAND_IN) => Value::stand_in(ty),
        (None, None) => return Err(ConversionError(format!("attribute {} is required", Quoted(name)))),
    };
    if matches!(value.data, Data::Object(_)) {
        forget_marks_if_null(&mut converted);
    }
    Ok((name.clone(), converted))
}

/// Some of Terraform's conversions make each null afresh.
fn forget_marks_if_null(part: &mut Value) {
    if part.is_null() {
        part.marks = part.marks.only(Marks::OURS);
    }
}

fn to_collection(value: &Value, from: &Type, to: &Type, around: Marks, budget: &Budget) -> Converted {
    let mismatch = || ConversionError(format!("all elements of {} must have the same type", to.with_article()));
    let target = match from.element() {
        Some(_) => to.element().cloned(),
        None => element_target(from, to),
    };
    let target = target.ok_or_else(mismatch)?;
    let items = value.steps().map(|(step, item)| convert_at(&step, item, &target, around, budget));
    let mut items = items.collect::<Result<Vec<_>, _>>()?;
    if matches!((from, to), (_, Type::Set(_)) | (Type::List(_), _)) {
        items.iter_mut().for_each(forget_marks_if_null);
    }
    let element = if items.is_empty() {
        if !is_convertible(from, to) {
            return Err(ConversionError(format!("{to} is required, not {from}")));
        }
        from.element().filter(|_| target == Type::Dynamic).cloned().unwrap_or_else(|| target.without_optional())
    } else if target.has_dynamic() {
        let unifies = match (from, to) {
            (Type::Tuple(_), Type::List(_)) => true,
            (_, Type::Map(_)) => target != Type::Dynamic,
            _ => false,
        };
        settle_elements(&mut items, unifies, around, budget).ok_or_else(mismatch)?
    } else {
        target.without_optional()
    };
    Ok(match (to, value.entries()) {
        (_, Some(entries)) => Value::map(element, entries.iter().map(|(key, _)| key.clone()).zip(items).collect()),
        (Type::Set(_), _) => {
            // Sorting reads all of each element.
            budget.count(value.size().saturating_mul(3));
            Value::set(element, items)
        }
        _ => Value::list(element, items),
    })
}

/// The one type of `items`, once each null or unknown of no type has been given it.
pub fn shared_type(items: &mut [Value]) -> Option<Type> {
    settle_elements(items, false, Marks::NONE, &Budget::default())
}

/// Brings elements that each filled in an `any` in their own way to one type.
/// Unless Terraform `unifies` them for this kind of collection, they must already agree.
fn settle_elements(items: &mut [Value], unifies: bool, around: Marks, budget: &Budget) -> Option<Type> {
    let mut types: Vec<_> = items.iter().map(Value::ty).collect();
    if unifies && types.windows(2).any(|pair| pair[0] != pair[1]) {
        let common = common_type(types.iter())?;
        for (item, ty) in items.iter_mut().zip(&mut types) {
            *item = convert_part(item, &common, around, budget).ok()?;
            *ty = item.ty();
        }
    }
    let element = types.iter().find(|ty| **ty != Type::Dynamic).unwrap_or(&Type::Dynamic);
    for (item, ty) in items.iter_mut().zip(&types).filter(|(_, ty)| *ty != element) {
        *item = (*ty == Type::Dynamic).then(|| convert_part(item, element, around, budget).ok())??;
    }
    Some(element.clone())
}

fn convert_unknown(unknown: &Unknown, to: &Type) -> Unknown {
    let count = unknown.ty.parts().count();
    let (fewest, most) = match (&unknown.ty, to.element()) {
        (Type::Tuple(_) | Type::Object(_), Some(_)) => (count, count),
        (_, Some(_)) => unknown.length,
        _ => (0, usize::MAX),
    };
    let length = (if matches!(to, Type::Set(_)) { fewest.min(1) } else { fewest }, most);
    Unknown { not_null: unknown.not_null, length, ..Unknown::of(resolve(&unknown.ty, to)) }
}

/// The type of a null or unknown of type `from` once converted: `to`, with each `any` filled in from `from`.
fn resolve(from: &Type, to: &Type) -> Type {
    let element = |to: &Type| match common_type(from.parts()) {
        Some(from) => resolve(&from, to),
        None => to.without_optional(),
    };
    match (from, to) {
        (_, Type::Dynamic) => from.clone(),
        _ if *from == Type::Dynamic || !to.has_dynamic() => to.without_optional(),
        (_, Type::List(to)) => Type::list(element(to)),
        (_, Type::Set(to)) => Type::set(element(to)),
        (_, Type::Map(to)) => Type::map(element(to)),
        (_, Type::Tuple(to)) => Type::Tuple(from.parts().zip(to.iter()).map(|(from, to)| resolve(from, to)).collect()),
        (_, Type::Object(attributes)) => Type::object(attributes.iter().map(|to| {
            let from = from.element().or(from.attribute(&to.name)).unwrap_or(&Type::Dynamic);
            (to.name.clone(), resolve(from, &to.ty))
        })),
        _ => to.clone(),
    }
}
