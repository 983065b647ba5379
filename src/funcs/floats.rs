//! Logarithms and powers that round as Terraform's do on x86-64.
//! The standard library's differ in the last bit, which `floor(log(243, 3))` turns into a different count.

/// The natural logarithm, by the classic fdlibm series.
pub(super) fn ln(x: f64) -> f64 {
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

/// A Taylor series for a sixteenth of what is left after the powers of two, then squared four times.
fn exp(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_559_663;
    const LN_2_LOW: f64 = 2.823_529_056_303_157_7e-13;
    let twos = (x * std::f64::consts::LOG2_E).round_ties_even();
    let part = (-twos).mul_add(LN_2_LOW, (-twos).mul_add(LN_2_HIGH, x)) / 16.0;
    let factorials = [40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    let less_one = part * factorials.iter().fold(0.0, |sum: f64, factorial| sum.mul_add(part, 1.0 / factorial));
    let less_one = (0..3).fold(less_one, |less_one, _| less_one * (less_one + 2.0));
    less_one.mul_add(less_one + 2.0, 1.0) * 2_f64.powi(twos as i32)
}

/// By repeated squaring for the whole part of the exponent.
pub(super) fn pow(base: f64, exponent: f64) -> f64 {
    let (whole, fraction) = (exponent.abs().round(), exponent.abs() - exponent.abs().round());
    let (whole, fraction) = if fraction == -0.5 { (whole - 1.0, 0.5) } else { (whole, fraction) };
    let mut product = match fraction {
        0.0 => 1.0,
        0.5 if whole == 0.0 => base.sqrt(),
        _ => exp(fraction * ln(base)),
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
