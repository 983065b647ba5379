//! Arithmetic functions. `log` and `pow` work in 64-bit floating point, as in Terraform.

use dashu_int::IBig;

use super::call::{Blame, Call, Outcome, Shape, converted, failed, invalid, mismatched, pending};
use super::signature::{ANY, Function, Kind, NUMBER, Param};
use crate::limits;
use crate::value::{Number, Type, Value};

const ONE: &[Param] = &[NUMBER];
const TWO: &[Param] = &[NUMBER, NUMBER];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("abs", &[NUMBER.marked()], Kind::Number, |call| {
        Ok(Value::number(call.number(0)?.abs()).marked(call[0].marks))
    }),
    Function::new("ceil", ONE, Kind::Number, |call| Ok(Value::number(call.number(0)?.ceil()))),
    Function::new("floor", ONE, Kind::Number, |call| Ok(Value::number(call.number(0)?.floor()))),
    Function::new("log", TWO, Kind::Number, |call| in_floats(call, |number, base| ln(number) / ln(base))),
    Function::new("max", &[], Kind::Number, |call| extreme(numbers(call).max())).variadic(NUMBER),
    Function::new("min", &[], Kind::Number, |call| extreme(numbers(call).min())).variadic(NUMBER),
    Function::generic("parseint", &[ANY, NUMBER], parseint),
    Function::new("pow", TWO, Kind::Number, |call| in_floats(call, pow)),
    Function::new("range", &[], Kind::List(&Kind::Number), range).variadic(NUMBER),
    Function::new("signum", ONE, Kind::Number, |call| Ok(Value::number(call.integer(0, Blame::Call)?.signum()))),
    Function::new("sum", &[ANY.partly_known()], Kind::Number, sum),
];

fn numbers<'a>(call: &'a Call) -> impl Iterator<Item = &'a Number> {
    call.arguments.iter().filter_map(Value::as_number)
}

fn extreme(found: Option<&Number>) -> Outcome {
    found.cloned().map(Value::number).ok_or_else(|| failed("at least one number is required"))
}

fn in_floats(call: &Call, operation: fn(f64, f64) -> f64) -> Outcome {
    let float = |at| {
        let number = call.number(at)?;
        let fits = number.to_f64().is_finite() || number.is_infinite();
        if fits { Ok(number.to_f64()) } else { Err(failed("a number is too large")) }
    };
    let result = Number::from_f64(operation(float(0)?, float(1)?));
    result.map(Value::number).ok_or_else(|| failed("the result is not a number"))
}

/// The natural logarithm by the classic fdlibm series, which is how Terraform's runtime rounds it.
/// `f64::ln` differs in the last bit from platform to platform, and `floor(log(243, 3))` shows that bit.
fn ln(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const ODD: [f64; 4] =
        [0.666_666_666_666_673_5, 0.285_714_287_436_623_9, 0.181_835_721_616_180_5, 0.147_981_986_051_165_86];
    const EVEN: [f64; 3] = [0.399_999_999_994_094_2, 0.222_221_984_321_497_84, 0.153_138_376_992_093_73];
    if !x.is_normal() || x < 0.0 {
        return x.ln();
    }
    let mut twos = (x.to_bits() >> 52) as f64 - 1023.0;
    let mut mantissa = f64::from_bits(x.to_bits() & ((1 << 52) - 1) | 1.0_f64.to_bits());
    if mantissa >= std::f64::consts::SQRT_2 {
        (mantissa, twos) = (mantissa / 2.0, twos + 1.0);
    }
    let f = mantissa - 1.0;
    let s = f / (2.0 + f);
    let (s2, half_f2) = (s * s, 0.5 * f * f);
    let series = |terms: &[f64]| terms.iter().rev().fold(0.0, |sum, term| term + s2 * s2 * sum);
    let rest = s2 * series(&ODD) + s2 * s2 * series(&EVEN);
    twos * LN_2_HIGH - ((half_f2 - (s * (half_f2 + rest) + twos * LN_2_LOW)) - f)
}

/// By repeated squaring, which rounds as Terraform does where `f64::powf` would be more exact.
fn pow(base: f64, exponent: f64) -> f64 {
    let (whole, fraction) = (exponent.abs().round(), exponent.abs() - exponent.abs().round());
    let (whole, fraction) = if fraction == -0.5 { (whole - 1.0, 0.5) } else { (whole, fraction) };
    let mut product = match fraction {
        0.0 => 1.0,
        0.5 if whole == 0.0 => base.sqrt(),
        _ => (fraction * ln(base)).exp(),
    };
    let (mut square, mut bits) = (base, whole as u64);
    while bits > 0 {
        product *= if bits & 1 == 1 { square } else { 1.0 };
        (square, bits) = (square * square, bits >> 1);
    }
    match product {
        _ if !product.is_normal() || !exponent.is_finite() => base.powf(exponent),
        _ if exponent < 0.0 => 1.0 / product,
        _ => product,
    }
}

fn parseint(call: &Call) -> Outcome {
    if Shape::of(&call[0]) != Shape::String {
        return Err(invalid(0, "a string is required"));
    } else if call.waits {
        return Ok(pending(Type::Number));
    }
    let base = match call.integer(1, Blame::Argument(1))? {
        base @ 2..=62 => base as u32,
        _ => return Err(invalid(1, "the base must be from 2 to 62")),
    };
    let text = call.text(0);
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let unreadable = || mismatched(0, format!("it is not a whole number in base {base}"));
    limits::NUMBER_DIGITS.check(digits.len())?;
    call.spend(digits.len())?;
    let mut whole = IBig::ZERO;
    for digit in digits.chars() {
        // Above base 36, capitals are the digits after the small letters.
        let shift = if base > 36 && digit.is_ascii_uppercase() { 26 } else { 0 };
        let value = digit.to_digit(36).map(|value| value + shift).filter(|value| *value < base);
        whole = whole * IBig::from(base) + IBig::from(value.ok_or_else(unreadable)?);
    }
    if digits.is_empty() {
        return Err(unreadable());
    }
    let number = Number::from_integer(if text.starts_with('-') { -whole } else { whole });
    Ok(Value::number(number.map_err(|_| limits::NUMBER_DIGITS.exceeded())?))
}

fn range(call: &Call) -> Outcome {
    const MOST: usize = 1024;
    let zero = Number::from(0);
    let towards = |start: &Number, end: &Number| Number::from(if end < start { -1 } else { 1 });
    let (start, end, step) = match numbers(call).collect::<Vec<_>>()[..] {
        [end] => (&zero, end, towards(&zero, end)),
        [start, end] => (start, end, towards(start, end)),
        [start, end, step] => (start, end, step.clone()),
        _ => return Err(failed("it takes one, two or three arguments")),
    };
    let is_before = |a: &Number, b: &Number| if step < zero { a > b } else { a < b };
    if is_before(end, start) {
        return Err(mismatched(1, "the step leads away from the end"));
    }
    let (mut next, mut items) = (start.clone(), Vec::new());
    while is_before(&next, end) {
        if items.len() == MOST {
            return Err(failed("Terraform makes at most 1024 numbers in one range"));
        }
        let after = add(&next, &step)?;
        items.push(Value::number(std::mem::replace(&mut next, after)));
    }
    call.spend(items.len())?;
    Ok(Value::list(Type::Number, items))
}

fn add(a: &Number, b: &Number) -> Outcome<Number> {
    a.plus(b).map_err(|error| error.or(failed("the sum is not a number").diagnostic).into())
}

fn sum(call: &Call) -> Outcome {
    let Some(items @ [_, ..]) = call[0].items() else {
        return Err(invalid(0, "a list, a set or a tuple with at least one element is required"));
    };
    if !call[0].is_wholly_known() {
        return Ok(pending(Type::Number));
    }
    let mut total: Option<Number> = None;
    for item in items {
        let item = converted(item, &Type::Number, Blame::Argument(0))?;
        let number = item.as_number().ok_or_else(|| invalid(0, "an element is null"))?;
        total = Some(total.map_or_else(|| Ok(number.clone()), |total| add(&total, number))?);
    }
    extreme(total.as_ref())
}
