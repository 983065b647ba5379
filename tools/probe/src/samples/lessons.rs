//! Reads usable values out of a provider's error messages.

use super::formats;
use crate::value::Value;
use regex_lite::{Captures, Regex};
use std::sync::LazyLock;

type Pattern = LazyLock<Option<Regex>>;

static MEMBERS: Pattern =
    LazyLock::new(|| Regex::new(r"(?i)(?:be one of|valid values(?: are)?):?\s*\[([^\]]+)\]").ok());
static QUOTED: Pattern = LazyLock::new(|| Regex::new(r#""([^"]*)""#).ok());
static RANGE: Pattern =
    LazyLock::new(|| Regex::new(r"(?:range \(|between )(-?\d+(?:\.\d+)?)(?: - | and )(-?\d+(?:\.\d+)?)").ok());
static AT_LEAST: Pattern = LazyLock::new(|| Regex::new(r"at least \(?(\d+)").ok());
static AZURE_ID: Pattern = LazyLock::new(|| Regex::new(r"> (/\S+)").ok());

fn find<'a>(pattern: &Pattern, text: &'a str) -> Option<Captures<'a>> {
    pattern.as_ref()?.captures(text)
}

/// Whether the error is about which attributes are set together, and so says nothing of a value.
pub fn is_conflict(message: &str) -> bool {
    ["onflict", "only one of", "be specified", "Invalid Attribute Combination"]
        .iter()
        .any(|words| message.contains(words))
}

/// An enum's members, sorted because some providers list them in the order of a Go map.
fn members(message: &str) -> Option<Vec<String>> {
    let list = find(&MEMBERS, message)?.get(1)?.as_str().replace("\\\"", "");
    let mut members: Vec<_> = if list.contains('"') {
        QUOTED.as_ref()?.captures_iter(&list).map(|quoted| quoted[1].to_owned()).collect()
    } else {
        list.split([' ', ',']).map(str::to_owned).collect()
    };
    members.retain(|member| !member.is_empty() && !member.ends_with("UNSPECIFIED"));
    members.sort();
    members.dedup();
    Some(members)
}

pub fn strings(message: &str, token: &str) -> Option<Vec<Value>> {
    let azure_id = || {
        let example = find(&AZURE_ID, message)?.get(1)?.as_str();
        Some(["a", "b"].map(|variant| format!("{example}{variant}{token}")).to_vec())
    };
    let strings = members(message).or_else(azure_id).or_else(|| Some(formats::by_error(message, token)?.to_vec()))?;
    Some(strings.into_iter().map(Value::String).collect())
}

/// In rising order.
pub fn numbers(message: &str) -> Option<Vec<Value>> {
    let bound = |pattern, index| find(pattern, message)?.get(index)?.as_str().parse::<f64>().ok();
    let mut numbers: Vec<f64> = match (members(message), bound(&RANGE, 1), bound(&RANGE, 2)) {
        (Some(members), ..) => members.iter().filter_map(|member| member.parse().ok()).collect(),
        // Zero often means "unset", so it is avoided where there is room.
        (_, Some(low), Some(high)) if low.max(1.0) + 1.0 <= high => vec![low.max(1.0), low.max(1.0) + 1.0],
        (_, Some(low), Some(high)) => vec![low, high],
        _ => bound(&AT_LEAST, 1).map(|low| vec![low, low + 1.0])?,
    };
    numbers.sort_by(f64::total_cmp);
    Some(numbers.into_iter().map(Value::Number).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_teach_values() {
        let string_lessons = [
            (r#"expected tier to be one of ["Hot Pool" "Cool"], got x"#, Some(["Cool", "Hot Pool"])),
            ("Valid Values: [ON OFF]", Some(["OFF", "ON"])),
            ("is not a valid CIDR block", Some(["10.1.0.0/16", "10.2.0.0/16"])),
            ("see user_data_base64", None),
        ];
        for (message, wanted) in string_lessons {
            assert_eq!(strings(message, "t"), wanted.map(|pair| pair.map(|text| Value::String(text.into())).to_vec()));
        }
        for (message, wanted) in [("in the range (60 - 900), got 1", [60.0, 61.0]), ("be one of [30 7]", [7.0, 30.0])] {
            assert_eq!(numbers(message), Some(wanted.map(Value::Number).to_vec()));
        }
    }
}
