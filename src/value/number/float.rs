//! Finite binary floats. Operations are exact, or keep enough bits for one correct rounding afterwards.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;

/// `mantissa * 2^exponent`, with an odd mantissa unless it is zero. Zero has a sign.
#[derive(Clone, Debug)]
pub struct Float {
    pub negative: bool,
    pub mantissa: BigUint,
    pub exponent: i64,
}

impl Float {
    pub fn new(negative: bool, mantissa: BigUint, exponent: i64) -> Float {
        match mantissa.trailing_zeros() {
            Some(zeros) => Float { negative, mantissa: &mantissa >> zeros as usize, exponent: exponent + zeros as i64 },
            None => Float { negative, mantissa, exponent: 0 },
        }
    }

    pub fn from_f64(value: f64) -> Float {
        let bits = value.to_bits();
        let (biased, fraction) = ((bits >> 52 & 0x7ff) as i64, bits & ((1 << 52) - 1));
        let mantissa = if biased == 0 { fraction } else { fraction | 1 << 52 };
        Float::new(value.is_sign_negative(), mantissa.into(), biased.max(1) - 1075)
    }

    pub fn to_f64(&self) -> f64 {
        let Float { negative, mantissa, exponent } = self.clone().rounded(f64::MANTISSA_DIGITS);
        let power = |exponent: i64| f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52);
        let magnitude =
            u64::try_from(mantissa).unwrap_or(0) as f64 * power(exponent / 2) * power(exponent - exponent / 2);
        if negative { -magnitude } else { magnitude }
    }

    /// `None` for a fraction, a number out of range and `-0`.
    pub fn to_i64(&self) -> Option<i64> {
        let fits = self.exponent >= 0 && self.top() <= 64 && !(self.negative && self.is_zero());
        fits.then(|| i64::try_from(self.truncated()).ok())?
    }

    pub fn is_zero(&self) -> bool {
        self.mantissa.bits() == 0
    }

    pub fn bits(&self) -> usize {
        self.mantissa.bits() as usize
    }

    /// The magnitude is below two to this power.
    pub fn top(&self) -> i64 {
        self.bits() as i64 + self.exponent
    }

    /// The value in units of `2^exponent`, rounded towards zero.
    fn scaled(&self, exponent: i64) -> BigInt {
        let shift = self.exponent - exponent;
        let distance = shift.unsigned_abs() as usize;
        let magnitude = if shift >= 0 { &self.mantissa << distance } else { &self.mantissa >> distance };
        BigInt::from_biguint(if self.negative { Sign::Minus } else { Sign::Plus }, magnitude)
    }

    pub fn truncated(&self) -> BigInt {
        self.scaled(0)
    }

    /// To the nearest, and to even from halfway.
    pub fn rounded(self, precision: u32) -> Float {
        let excess = self.bits().saturating_sub(precision as usize);
        if excess == 0 {
            return self;
        }
        // The last bit is set, so the part dropped is exactly half only when it is that one bit.
        let up = self.mantissa.bit(excess as u64 - 1) && (excess > 1 || self.mantissa.bit(1));
        Float::new(self.negative, (&self.mantissa >> excess) + u32::from(up), self.exponent + excess as i64)
    }

    pub fn plus(&self, other: &Float) -> Float {
        let exponent = self.exponent.min(other.exponent);
        let (sign, sum) = (self.scaled(exponent) + other.scaled(exponent)).into_parts();
        Float::new(sign == Sign::Minus || (self.negative && other.negative), sum, exponent)
    }

    pub fn times(&self, other: &Float) -> Float {
        Float::new(self.negative != other.negative, &self.mantissa * &other.mantissa, self.exponent + other.exponent)
    }

    /// More than `precision` bits of the quotient, then one that says whether anything remained. `other` is not zero.
    pub fn divided_by(&self, other: &Float, precision: u32) -> Float {
        let shift = (precision as usize + 2 + other.bits()).saturating_sub(self.bits());
        let (quotient, remainder) = (&self.mantissa << shift).div_rem(&other.mantissa);
        let mantissa = (&quotient << 1_usize) + u32::from(remainder != BigUint::ZERO);
        Float::new(self.negative != other.negative, mantissa, self.exponent - other.exponent - shift as i64 - 1)
    }

    pub fn compare(&self, other: &Float) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        self.scaled(exponent).cmp(&other.scaled(exponent))
    }
}
