//! How a known value changes, in a few words that show the part which differs.

use crate::value::{Data, Marks, Path, PathStep, Type, Value, json};

/// Longer text is shown only around its first difference.
const LONGEST_WHOLE: usize = 48;
const CONTEXT: usize = 16;
const MOST_COMPARED: usize = 256;

/// Such as `changes from 7 to 30`, `gains "a"` or `changes at `Statement[0].Action` from "Get" to "Put"`.
pub(super) fn describe(before: &Value, after: &Value) -> String {
    if (before.deep_marks() | after.deep_marks()).intersects(Marks::HIDDEN) {
        return "changes".into();
    }
    let (mut before, mut after, mut path) = (before.clone(), after.clone(), Vec::new());
    while let Some((step, old, new)) = narrowed(&before, &after) {
        path.extend(step);
        (before, after) = (old, new);
    }
    let at = if path.is_empty() { String::new() } else { format!(" at `{}`", Path(path.clone())) };
    let is_whole = at.is_empty();
    match (only_in(&before, &after).as_slice(), only_in(&after, &before).as_slice()) {
        _ if before.is_null() && is_whole => format!("is set to {}", compact(&after).brief()),
        _ if after.is_null() && is_whole => "is removed".into(),
        ([], [new]) if after.len() > before.len() => format!("gains {}{at}", compact(new).brief()),
        ([old], []) if after.len() < before.len() => format!("loses {}{at}", compact(old).brief()),
        _ => match excerpts(&before, &after).unwrap_or_else(|| [&before, &after].map(|side| compact(side).brief())) {
            [old, new] if old == new => format!("changes{at}"),
            [old, new] => format!("changes{at} from {old} to {new}"),
        },
    }
}

pub(super) fn is_blank(value: &Value) -> bool {
    match &value.data {
        Data::String(text) => text.is_empty(),
        Data::Bool(flag) => !flag,
        Data::Number(number) => number.is_zero(),
        Data::Unknown(_) => false,
        _ => value.children().next().is_none(),
    }
}

/// Whether `new` may be a spelling of `old`. What is not set may be filled in, or stored as an empty value.
pub(super) fn is_alike(old: &Value, new: &Value) -> bool {
    match (old.entries().zip(new.entries()), old.items().zip(new.items())) {
        (Some((entries, others)), _) => {
            entries
                .iter()
                .all(|(key, old)| new.get(key).map_or_else(|| is_blank(old), |new| new.is_null() || is_alike(old, new)))
                && others.iter().all(|(key, new)| old.get(key).is_some() || new.is_null())
        }
        (_, Some((items, others))) => {
            items.len() == others.len() && items.iter().zip(others).all(|(old, new)| is_alike(old, new))
        }
        _ => old == new || (new.is_null() && is_blank(old)),
    }
}

/// The elements of one sequence that another lacks.
fn only_in<'a>(one: &'a Value, other: &Value) -> Vec<&'a Value> {
    let both = one.items().zip(other.items()).filter(|(a, b)| a.len().max(b.len()) <= MOST_COMPARED);
    let (items, others) = both.unwrap_or_default();
    items.iter().filter(|item| !others.iter().any(|other| is_alike(other, item) || is_alike(item, other))).collect()
}

/// One step towards the first difference: into a JSON document, an attribute, or the one element that changes.
fn narrowed(before: &Value, after: &Value) -> Option<(Option<PathStep>, Value, Value)> {
    let document =
        |value: &Value| json::parse(value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']))?);
    if let Some((old, new)) = document(before).zip(document(after)).filter(|(old, new)| old != new) {
        return Some((None, old, new));
    }
    if before.entries().is_some() && after.entries().is_some() {
        let absent = Value::null(Type::Dynamic);
        let sides = |step: &PathStep| [before, after].map(|side| side.child(step).unwrap_or(&absent));
        let steps = after.steps().chain(before.steps()).map(|(step, _)| step);
        let differing = steps.filter(|step| matches!(sides(step), [old, new] if !is_alike(old, new)));
        // A value that is set says more than one that is missing.
        let step = differing.min_by_key(|step| sides(step).iter().filter(|side| is_blank(side)).count())?;
        let [old, new] = sides(&step);
        return Some((Some(step), old.clone(), new.clone()));
    }
    let (&[old], &[new]) = (only_in(before, after).as_slice(), only_in(after, before).as_slice()) else { return None };
    let position = after.items()?.iter().position(|item| std::ptr::eq(item, new))?;
    let step = (!matches!(after.data, Data::Set(_))).then_some(PathStep::Index(position));
    (old.depth() > 0 || after.len() > 4).then(|| (step, old.clone(), new.clone()))
}

/// An object without its empty attributes, of which a block has many.
fn compact(value: &Value) -> Value {
    match &value.data {
        Data::Object(object) => Value::object(object.items.iter().filter(|(_, it)| !is_blank(it)).cloned().collect()),
        _ => value.clone(),
    }
}

fn excerpts(before: &Value, after: &Value) -> Option<[String; 2]> {
    let (old, new) = before.as_str().zip(after.as_str())?;
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let skipped = Some(shared).filter(|&shared| shared > LONGEST_WHOLE)? - CONTEXT;
    let from_there =
        |text: &str| "...".chars().chain(text.chars().skip(skipped).take(2 * LONGEST_WHOLE)).collect::<String>();
    Some([old, new].map(|text| Value::string(&from_there(text)).brief()))
}
