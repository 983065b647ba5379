//! Functions that build a list or a tuple out of others, or take one element from it.

use super::call::{
    AtFault, Call, CallResult, TypeKind, collected, converted, element_type, failed, has_known_length, invalid,
    mismatched, pending, text_of, unfolded,
};
use super::sets::ValueSet;
use super::signature::{ANY, CONTAINER, DeclaredType, Function, LIST, NUMBER, STRINGS};
use crate::limits;
use crate::release::Rule;
use crate::value::{Marks, Type, Unknown, Value, unify};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::generic("chunklist", &[LIST.partly_known().marked().read_in_part(), NUMBER.marked()], chunklist),
    Function::new("compact", &[STRINGS.read_in_part()], DeclaredType::STRINGS, compact),
    Function::generic("concat", &[], concat).variadic(CONTAINER),
    Function::generic("distinct", &[LIST.read_in_part()], distinct),
    Function::generic("element", &[CONTAINER, NUMBER], element).nullable(),
    Function::generic("flatten", &[CONTAINER], flatten),
    Function::generic("list", &[], list).variadic(ANY.or_unknown().or_null().read_in_part()),
    Function::generic("one", &[ANY.partly_known().read_in_part()], one).nullable(),
    Function::generic("reverse", &[CONTAINER], reverse),
    Function::generic("slice", &[CONTAINER, NUMBER, NUMBER], slice),
    Function::new("sort", &[STRINGS.or_unknown()], DeclaredType::STRINGS, sort),
];

const LIST_OR_TUPLE: &str = "a list or a tuple is required; tolist() makes one of a set";

/// A tuple if `original` is one, otherwise a list of its element type.
fn like(original: &Value, items: Vec<Value>) -> Value {
    if TypeKind::of(original) == TypeKind::Tuple {
        Value::tuple(items)
    } else {
        Value::list(element_type(original), items)
    }
}

fn chunklist(call: &Call) -> CallResult {
    let (chunk_type, items) = (call[0].ty(), call.items(0));
    if call.wants_only_type {
        return Ok(pending(Type::list(chunk_type)));
    }
    let size = match usize::try_from(call.integer(1, AtFault::Call)?.min(i32::MAX.into())) {
        Ok(0) => items.len().max(1),
        Ok(size) => size,
        Err(_) => return Err(failed("the size must not be negative")),
    };
    call.note(&call[0]);
    call.mark(call[1].marks);
    Ok(Value::list(chunk_type, items.chunks(size).map(|chunk| like(&call[0], chunk.to_vec())).collect()))
}

/// The elements of the first argument that pass `keeps`. Which ones do may rest on any stand-in among them.
fn filter(call: &Call, mut keeps: impl FnMut(&Value) -> bool) -> CallResult {
    call.note(&call[0]);
    let mut kept = Vec::new();
    for item in call.items(0) {
        let is_kept = keeps(item);
        if !is_kept || item.deep_marks().intersects(Marks::STAND_IN) {
            call.read(item);
        }
        kept.extend(is_kept.then(|| item.clone()));
    }
    Ok(like(&call[0], kept))
}

fn compact(call: &Call) -> CallResult {
    filter(call, |item| !text_of(item).is_empty())
}

fn distinct(call: &Call) -> CallResult {
    if call.wants_only_type {
        return Ok(pending(call[0].ty()));
    }
    let mut seen = ValueSet::default();
    filter(call, |item| seen.insert(item))
}

fn concat(call: &Call) -> CallResult {
    if call.arguments.is_empty() {
        return Err(failed("at least one list is required"));
    }
    let are_lists = call.arguments.iter().all(|argument| TypeKind::of(argument) == TypeKind::List);
    let list_type = are_lists.then(|| unify(&call.arguments.iter().map(Value::ty).collect::<Vec<_>>())).flatten();
    let mut items = Vec::new();
    for (at, argument) in call.arguments.iter().enumerate() {
        let part = match (&list_type, TypeKind::of(argument)) {
            (Some(ty), _) => converted(call.context, argument, ty, AtFault::Mismatch(at))?,
            (None, TypeKind::List) if argument.is_unknown() => return Ok(pending(Type::Dynamic)),
            (None, TypeKind::List | TypeKind::Tuple) => unfolded(argument),
            // It counts as one element, so that those of the other lists are kept.
            _ if argument.is_shapeless() => {
                call.note(argument);
                Value::tuple(vec![argument.clone()])
            }
            _ => return Err(invalid(at, LIST_OR_TUPLE)),
        };
        let part_items = part.items().unwrap_or_default();
        limits::VALUE_SIZE.check(items.len() + part_items.len())?;
        call.spend(part_items.len())?;
        if !call.wants_only_type {
            call.note_container(&part);
        }
        items.extend(part_items.iter().map(|item| call.element_of(&part, item)));
    }
    match list_type {
        Some(ty) => collected(&ty, items),
        None => Ok(Value::tuple(items)),
    }
}

fn element(call: &Call) -> CallResult {
    match TypeKind::of(&call[0]) {
        TypeKind::List if call.wants_only_type => return Ok(pending(element_type(&call[0]))),
        TypeKind::Tuple if call[1].is_unknown() => return Ok(pending(Type::Dynamic)),
        TypeKind::List | TypeKind::Tuple => {}
        _ => return Err(failed(LIST_OR_TUPLE)),
    }
    let index = call.integer(1, AtFault::Call)?;
    if index < 0 && !call.has(Rule::NegativeElementIndex) {
        return Err(failed("the index must not be negative"));
    }
    let list = unfolded(&call[0]);
    let items = list.items().unwrap_or_default();
    let at = index.checked_rem_euclid(items.len() as i64).ok_or_else(|| failed("the list is empty"))?;
    Ok(call.context.provenance.extract(&list, &items[at as usize]))
}

fn flatten(call: &Call) -> CallResult {
    if call.wants_only_type {
        return Ok(pending(Type::Dynamic));
    }
    if call[0].is_wholly_known() && !TypeKind::of(&call[0]).is_sequence() {
        return Err(failed("only a list, a set or a tuple can be flattened"));
    }
    let mut items = Vec::new();
    let is_complete = flatten_into(call, &call[0], &mut items)?;
    Ok(if is_complete { Value::tuple(items) } else { pending(Type::Dynamic) })
}

/// False if a sequence of unknown length was met.
fn flatten_into(call: &Call, sequence: &Value, items: &mut Vec<Value>) -> CallResult<bool> {
    call.note_container(sequence);
    if !has_known_length(sequence) {
        call.read(sequence);
        return Ok(false);
    }
    let mut is_complete = true;
    for child in sequence.children() {
        call.spend(1)?;
        let is_marked = child.marks.without(Marks::OURS) != Marks::NONE;
        let (child, shape) = (call.element_of(sequence, child), TypeKind::of(child));
        // Terraform takes a sensitive unknown of no type for a single element.
        let may_be_sequence = shape == TypeKind::Dynamic && !is_marked;
        if !child.is_null() && (shape.is_sequence() || may_be_sequence) {
            is_complete &= flatten_into(call, &child, items)?;
        } else {
            items.push(child);
        }
    }
    Ok(is_complete)
}

fn list(call: &Call) -> CallResult {
    if !call.has(Rule::ListAndMapFunctions) {
        return Err(failed("it was removed in Terraform 0.15; write tolist([ ... ]) instead"));
    } else if call.arguments.is_empty() && !call.has(Rule::EmptyResultsAreAllowed) {
        return Err(failed("at least one element is required"));
    }
    converted(call.context, &Value::tuple(call.arguments.to_vec()), &Type::list(Type::Dynamic), AtFault::Call)
}

fn one(call: &Call) -> CallResult {
    const WANTED: &str = "a list, a set or a tuple with at most one element is required";
    let sequence = unfolded(&call[0]);
    match sequence.items() {
        _ if !TypeKind::of(&sequence).is_sequence() => Err(invalid(0, WANTED)),
        _ if !has_known_length(&sequence) => {
            call.read(&sequence);
            Ok(pending(element_type(&sequence)))
        }
        Some([only]) => Ok(call.context.provenance.extract(&sequence, only)),
        Some([]) => {
            call.note(&sequence);
            Ok(Value::null(element_type(&sequence)))
        }
        _ => Err(invalid(0, WANTED)),
    }
}

fn reverse(call: &Call) -> CallResult {
    let sequence = unfolded(&call[0]);
    if !TypeKind::of(&sequence).is_sequence() {
        return Err(invalid(0, "a list, a set or a tuple is required"));
    }
    let items = sequence.items().unwrap_or_default();
    call.spend(items.len())?;
    if !call.wants_only_type {
        call.note(&sequence);
    }
    Ok(like(&sequence, items.iter().rev().cloned().collect()))
}

fn slice(call: &Call) -> CallResult {
    let sequence = unfolded(&call[0]);
    let shape = TypeKind::of(&sequence);
    if !matches!(shape, TypeKind::List | TypeKind::Tuple) {
        return Err(invalid(0, LIST_OR_TUPLE));
    }
    let bound = |at: usize| -> CallResult<Option<i64>> {
        if call[at].is_unknown() {
            return Ok(None);
        }
        match (call.integer(at, AtFault::Argument(at))?, sequence.items()) {
            (..0, _) => Err(invalid(at, "an index must not be negative")),
            (index, Some(items)) if index > items.len() as i64 => {
                Err(mismatched(at, format!("the index is past the end of the list, whose length is {}", items.len())))
            }
            (index, _) => Ok(Some(index)),
        }
    };
    match (bound(1)?, bound(2)?, sequence.items()) {
        (Some(start), Some(end), _) if start > end => Err(mismatched(1, "the start must not be after the end")),
        (Some(start), Some(end), Some(items)) => {
            call.spend((end - start) as usize)?;
            if !call.wants_only_type {
                call.note(&sequence);
            }
            Ok(like(&sequence, items[start as usize..end as usize].to_vec()))
        }
        _ => Ok(pending(if shape == TypeKind::List { sequence.ty() } else { Type::Dynamic })),
    }
}

fn sort(call: &Call) -> CallResult {
    let mut items = call.items(0).to_vec();
    if !call[0].is_wholly_known() {
        let length = call[0].length_bounds();
        return Ok(call.refined(Unknown { length, ..Unknown::not_null(DeclaredType::STRINGS.ty()) }));
    }
    if items.iter().any(Value::is_null) {
        return Err(failed("a null element cannot be sorted"));
    }
    items.sort_by(|a, b| text_of(a).cmp(text_of(b)));
    Ok(Value::list(Type::String, items))
}
