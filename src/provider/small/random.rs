//! The `random` provider. Its results are stand-ins of the right form, new for each object unless it has a seed.

use num_bigint::BigUint;

use super::checks::{self, Checked};
use crate::diag::Diagnostic;
use crate::funcs::encoding::{base64_decode, base64_encode};
use crate::funcs::hashes::{hex, versioned_uuid};
use crate::limits;
use crate::provider::behaviour::{Behaviour, Request, Results, all_made_up, not_importable, texts};
use crate::provider::stand_in::StandInMaker;
use crate::provider::{PlannedChange, Planner, Subject, World, marks};
use crate::value::{Marks, Type, Value};

const ADJECTIVES: &str = "able brave bright calm clever eager fair firm fond glad grand happy keen kind lively loyal \
                          merry mild neat noble proud quick quiet rapid ready sharp smart steady sunny swift warm wise";
const ANIMALS: &str = "badger bison crane dingo eagle ferret finch gecko heron ibex jackal koala lemur llama lynx marten \
                       mole newt otter owl panda quail raven robin seal shrew stork tapir trout vole wren yak";

/// Each class of character: the argument that allows it, the one that demands some, and its members.
const CLASSES: [(&str, &str, &str); 4] = [
    ("upper", "min_upper", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    ("lower", "min_lower", "abcdefghijklmnopqrstuvwxyz"),
    ("numeric", "min_numeric", "0123456789"),
    ("special", "min_special", "!@#$%&*()-_=+[]{}<>:?"),
];

pub(super) struct Random;

impl Behaviour for Random {
    fn validate(&self, subject: &Subject, config: &Value) -> Checked {
        let demanded = CLASSES.iter().filter_map(|(_, least, _)| config.whole(least)).fold(0, i64::saturating_add);
        match subject.type_name() {
            "random_bytes" | "random_password" | "random_string" => {
                checks::at_least(config, "length", demanded.max(1))?
            }
            _ => return Ok(()),
        }
        let agree = config.flag("number").zip(config.flag("numeric")).is_none_or(|(old, new)| old == new);
        checks::require(agree, "Number and numeric are both configured with different values", || {
            "Set only numeric.".into()
        })?;
        let has_class = CLASSES.iter().any(|(class, ..)| config.flag(class) != Some(false));
        checks::require(has_class, "Invalid Attribute Combination", || "Allow at least one class of character.".into())
    }

    fn plan(&self, planner: &Planner, prior: Option<&Value>, config: &Value) -> PlannedChange {
        // `number` is the old name of `numeric`, and each follows the other.
        let config = match config.given("numeric").or(config.given("number")) {
            Some(digits) => config.with_all(&[("number", digits.clone()), ("numeric", digits.clone())]),
            None => config.clone(),
        };
        super::plan_with_triggers(planner, prior, &config, "keepers")
    }

    fn results(&self, request: &Request, _: &mut World) -> Result<Results, Diagnostic> {
        let Request { subject, object, .. } = request;
        let seeded = object.given("seed").filter(|seed| seed.as_str().is_some_and(|seed| !seed.is_empty()));
        let maker = seeded.map_or_else(
            || StandInMaker::for_new_object(subject, object),
            |seed| StandInMaker::for_arguments(subject, seed),
        );
        let length = amount(subject, object.whole("length").or(object.whole("byte_length")).unwrap_or(0))?;
        // Each word of a pet's name is followed by the separator.
        subject.context.budget.spend(length.saturating_mul(object.text("separator").map_or(0, str::len)) / 4)?;
        let prefix = object.get("prefix").cloned().unwrap_or_else(|| Value::string(""));
        let secrecy = marks::derived_from(&prefix);
        let prefix = prefix.as_str().map_or("", |text| text);
        let text = |text: &str| Value::string(text).marked(secrecy);
        let same = |text: &str| texts(secrecy, &[("id", text), ("result", text)]);
        Ok(all_made_up(match subject.type_name() {
            "random_bytes" => {
                let bytes = maker.bytes("bytes", length);
                texts(secrecy, &[("base64", &base64_encode(&bytes)), ("hex", &hex(&bytes))])
            }
            "random_id" => {
                pay_for_decimal(subject, length)?;
                id_results(&maker.bytes("bytes", length), prefix, secrecy)
            }
            "random_integer" => {
                let [least, most] = ["min", "max"].map(|name| i128::from(object.whole(name).unwrap_or(0)));
                checks::require(least <= most, "Create Random Integer Error", || "min is greater than max.".into())?;
                let result = (least + i128::from(maker.number("result")) % (most - least + 1)) as i64;
                vec![("id", text(&result.to_string())), ("result", Value::number(result))]
            }
            "random_pet" => {
                texts(secrecy, &[("id", &pet(&maker, prefix, length, object.text("separator").unwrap_or("-")))])
            }
            "random_shuffle" => vec![("id", text("-")), ("result", shuffled(subject, &maker, object)?)],
            "random_password" => {
                let (result, hash) = (characters(&maker, object, length), maker.fill("$2a$10${hex53}", "hash", 0));
                texts(secrecy, &[("id", "none"), ("result", &result), ("bcrypt_hash", &hash)])
            }
            "random_string" => same(&characters(&maker, object, length)),
            name => same(&versioned_uuid(maker.bytes("uuid", 16), if name.ends_with('7') { 7 } else { 4 })),
        }))
    }

    fn import(&self, subject: &Subject, id: &Value) -> Option<Result<Value, Diagnostic>> {
        let (schema, text) = (subject.schema?, id.as_str()?);
        if matches!(subject.type_name(), "random_pet" | "random_shuffle") {
            return Some(Err(not_importable(subject)));
        }
        if subject.type_name() == "random_id"
            && let Err(refusal) = pay_for_decimal(subject, text.len())
        {
            return Some(Err(refusal));
        }
        let Some(attributes) = imported(subject.type_name(), id, text) else {
            let summary = match subject.type_name() {
                "random_integer" => "Import Random Integer Error",
                "random_id" => "Import Random ID Error",
                _ => "Import Random bytes Error",
            };
            return Some(Err(super::malformed_id(summary)));
        };
        let defaults = Planner::new(subject, schema).plan(None, &schema.block.unset()).after.with_all(&attributes);
        Some(Ok(marks::with_schema(&schema.block, StandInMaker::for_arguments(subject, id).known("", &defaults))))
    }
}

/// The attributes that an id spells out, or `None` if it is malformed.
fn imported(type_name: &str, id: &Value, text: &str) -> Option<Results> {
    let mut results = Results::new();
    let mut add = |name, value| results.push((name, value));
    let count = |length: usize| Value::number(length as i64);
    match type_name {
        "random_bytes" => {
            let bytes = base64_decode(text)?;
            add("base64", super::copy_of(id));
            add("hex", Value::string(&hex(&bytes)));
            add("length", count(bytes.len()));
        }
        "random_id" => {
            let (prefix, encoded) = text.rsplit_once(',').map_or((None, text), |(prefix, rest)| (Some(prefix), rest));
            let padding = "=".repeat(encoded.len().wrapping_neg() % 4);
            let bytes = base64_decode(&(encoded.replace('-', "+").replace('_', "/") + &padding))?;
            add("byte_length", count(bytes.len()));
            prefix.iter().for_each(|prefix| add("prefix", Value::string(prefix)));
            results.append(&mut id_results(&bytes, prefix.unwrap_or_default(), marks::derived_from(id)));
        }
        "random_integer" => {
            let mut parts = text.split(',');
            add("id", Value::string(parts.clone().next()?));
            for name in ["result", "min", "max"] {
                add(name, Value::number(parts.next()?.parse::<i64>().ok()?));
            }
            parts.for_each(|seed| add("seed", Value::string(seed)));
        }
        _ => {
            add("id", if type_name == "random_password" { Value::string("none") } else { super::copy_of(id) });
            add("result", super::copy_of(id));
            add("length", count(text.len()));
        }
    }
    Some(results)
}

/// Writing bytes as a decimal number takes time in proportion to their square.
fn pay_for_decimal(subject: &Subject, bytes: usize) -> Checked {
    subject.context.budget.spend((bytes / 32).saturating_pow(2))
}

fn id_results(bytes: &[u8], prefix: &str, marks: Marks) -> Results {
    let standard = base64_encode(bytes);
    let for_urls = standard.trim_end_matches('=').replace('+', "-").replace('/', "_");
    let mut results = texts(Marks::NONE, &[("id", &for_urls)]);
    let decimal = BigUint::from_bytes_be(bytes).to_str_radix(10);
    for &(name, text) in &[("b64_std", &standard), ("b64_url", &for_urls), ("hex", &hex(bytes)), ("dec", &decimal)] {
        results.push((name, Value::string(&format!("{prefix}{text}")).marked(marks)));
    }
    results
}

fn pet(maker: &StandInMaker, prefix: &str, length: usize, separator: &str) -> String {
    let mut name = String::from(prefix);
    for (at, pick) in maker.bytes("pet", length.max(1)).iter().enumerate() {
        let words = if at + 1 < length { ADJECTIVES } else { ANIMALS };
        name += if name.is_empty() { "" } else { separator };
        name += words.split(' ').nth(usize::from(pick % 32)).unwrap_or_default();
    }
    name
}

fn characters(maker: &StandInMaker, object: &Value, length: usize) -> String {
    let (bytes, mut text, mut allowed) = (maker.bytes("result", length), String::new(), Vec::new());
    let mut picks = bytes.iter();
    let mut add = |members: &[char], count: usize| {
        for &pick in picks.by_ref().take(count) {
            text.extend(usize::from(pick).checked_rem(members.len()).and_then(|at| members.get(at)));
        }
    };
    for &(class, least, members) in &CLASSES {
        let chosen = object.text("override_special").filter(|text| class == "special" && !text.is_empty());
        let mut members: Vec<_> = chosen.unwrap_or(members).chars().collect();
        add(&members, object.whole(least).unwrap_or(0).clamp(0, length as i64) as usize);
        if object.flag(class) != Some(false) {
            allowed.append(&mut members);
        }
    }
    add(&allowed, length);
    text
}

/// How many characters, bytes or elements to make, once they are paid for.
fn amount(subject: &Subject, wanted: i64) -> Result<usize, Diagnostic> {
    let amount = usize::try_from(wanted.max(0)).unwrap_or(usize::MAX);
    limits::RANDOM_LENGTH.check(amount)?;
    subject.context.budget.spend(amount).map(|()| amount)
}

fn shuffled(subject: &Subject, maker: &StandInMaker, object: &Value) -> Result<Value, Diagnostic> {
    let mut items: Vec<_> =
        object.each("input").iter().enumerate().map(|(at, item)| (maker.number(&at.to_string()), item)).collect();
    items.sort_by_key(|(order, _)| *order);
    let count = object.whole("result_count").map_or(Ok(items.len()), |count| amount(subject, count))?;
    let result =
        Value::list(Type::String, items.iter().cycle().take(count).map(|(_, item)| super::copy_of(item)).collect());
    Ok(result.marked(object.get("input").map_or(Marks::NONE, marks::derived_from)))
}
