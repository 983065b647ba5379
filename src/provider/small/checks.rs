//! The kinds of check that the small providers make of their arguments, under the framework's summaries.

use crate::diag::Diagnostic;
use crate::provider::member::is_empty_collection;
use crate::value::Value;

pub(super) type Checked = Result<(), Diagnostic>;

pub(super) fn require(holds: bool, summary: &'static str, detail: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(Diagnostic::error(summary, detail())) }
}

/// How many of these arguments are set, or `None` while one is unknown.
pub(super) fn count_set(config: &Value, names: &[&str]) -> Option<usize> {
    let set = names.iter().filter_map(|name| config.given(name)).filter(|value| !is_empty_collection(value));
    set.map(|value| (!value.is_unknown()).then_some(1)).sum()
}

pub(super) fn exactly_one_of(config: &Value, names: &[&str]) -> Checked {
    let holds = count_set(config, names).is_none_or(|count| count == 1);
    require(holds, "Invalid Attribute Combination", || format!("Set exactly one of {}.", names.join(", ")))
}

pub(super) fn at_least_one_of(config: &Value, names: &[&str], summary: &'static str) -> Checked {
    require(count_set(config, names) != Some(0), summary, || format!("Set at least one of {}.", names.join(", ")))
}

pub(super) fn at_least(config: &Value, name: &str, least: i64) -> Checked {
    let Some(value) = config.get(name).filter(|value| !value.is_stand_in()).and_then(Value::as_number) else {
        return Ok(());
    };
    require(value.is_whole(), "Configuration Read Error", || format!("\"{name}\" must be a whole number."))?;
    require(*value >= least.into(), "Invalid Attribute Value", || format!("\"{name}\" must be at least {least}."))
}

/// Checks a string, if it is known and real. `must` ends the sentence "NAME must be ...".
pub(super) fn text(
    config: &Value,
    name: &str,
    is_valid: &dyn Fn(&str) -> bool,
    summary: &'static str,
    must: &str,
) -> Checked {
    let value = config.get(name).filter(|value| !value.is_stand_in()).and_then(Value::as_str);
    require(value.is_none_or(|text| is_valid(text)), summary, || format!("\"{name}\" must be {must}."))
}

pub(super) fn one_of(config: &Value, name: &str, members: &[&str]) -> Checked {
    let must = format!("one of {}", members.join(", "));
    text(config, name, &|text| members.contains(&text), "Invalid Attribute Value Match", &must)
}
