//! The values that tokens stand for.

use xxhash_rust::xxh3::xxh3_128;

use super::expression::Number;
use super::model::Kind;
use super::state::FAR;

/// One that is too large for any bound is as large as can be.
pub fn integer(token: &[u8]) -> Option<i128> {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    if digits.is_empty() || (digits[0] == b'0' && token.len() > 1) {
        return None;
    }
    let (mut small, mut is_number) = (0u64, true);
    for digit in digits.iter().map(|byte| byte.wrapping_sub(b'0')) {
        (small, is_number) =
            (small.wrapping_mul(10).wrapping_add(digit.into()), is_number & (digit < 10));
    }
    let large = || {
        digits.iter().fold(0, |value: i128, digit| {
            value.saturating_mul(10).saturating_add((digit - b'0').into()).min(FAR)
        })
    };
    let size = is_number.then(|| if digits.len() < 20 { small.into() } else { large() })?;
    Some(if digits.len() < token.len() { -size } else { size })
}

pub fn decimal(token: &[u8]) -> Option<f64> {
    fast_float2::parse(token).ok().filter(|value: &f64| value.is_finite())
}

pub fn is_prime(number: i128) -> bool {
    const WITNESSES: [u128; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    // These witnesses decide every number of 64 bits, by Miller and Rabin's test.
    let Ok(number @ 2..) = u64::try_from(number).map(u128::from) else { return false };
    let twos = (number - 1).trailing_zeros();
    let passes = |witness: &u128| {
        let odd = (number - 1) >> twos;
        let power = (0..64).rev().fold(1, |power, bit| {
            power * power % number * if odd >> bit & 1 == 1 { *witness } else { 1 } % number
        });
        let mut squares = std::iter::successors(Some(power), |power| Some(power * power % number));
        power == 1 || squares.by_ref().take(twos as usize).any(|square| square == number - 1)
    };
    WITNESSES.contains(&number) || WITNESSES.iter().all(passes)
}

/// Equal for equal values and, but for words, in their order.
pub fn key(kind: Kind, value: Number, token: &[u8]) -> i128 {
    match value {
        _ if kind.is_words() => xxh3_128(token) as i128,
        Number::Whole(whole) => whole,
        Number::Real(real) => i128::from(real.abs().to_bits()) * if real < 0.0 { -1 } else { 1 },
    }
}
