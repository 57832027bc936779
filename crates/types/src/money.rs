//! US dollars as the API writes them, and as the integers that Recado counts in. No float comes between.

use serde_json::Number;

type NanoUsd = i64;

const DECIMALS: i64 = 9;
pub const USD: NanoUsd = 1_000_000_000;
/// Small enough that sums of a few amounts cannot overflow.
const MAX: NanoUsd = 1_000_000_000 * USD;

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum MoneyError {
    #[error("must not be negative")]
    Negative,
    #[error("must be at most 1000000000 dollars")]
    TooLarge,
    #[error("must be 0, or at least 0.000000001 dollars")]
    TooSmall,
}

/// Rounds to the nearest billionth, since clients that compute in floats send the likes of 0.30000000000000004.
pub fn from_usd(usd: &Number) -> Result<NanoUsd, MoneyError> {
    let text = usd.as_str();
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches(['-', '0']);
    if digits.is_empty() {
        return Ok(0);
    }
    if text.starts_with('-') {
        return Err(MoneyError::Negative);
    }
    let out_of_range = if exponent.starts_with('-') { MoneyError::TooSmall } else { MoneyError::TooLarge };
    let exponent: i32 = exponent.parse().map_err(|_| out_of_range)?;
    let nano_digits = digits.len() as i64 - fraction.len() as i64 + i64::from(exponent) + DECIMALS;
    if nano_digits < 0 {
        return Err(MoneyError::TooSmall);
    }
    let mut digits = digits.bytes().map(|digit| NanoUsd::from(digit - b'0'));
    let mut next_digit = || digits.next().unwrap_or(0);
    let truncated = (0..nano_digits).try_fold(0, |sum: NanoUsd, _| sum.checked_mul(10)?.checked_add(next_digit()));
    match truncated.map(|nano| nano.saturating_add((next_digit() >= 5).into())) {
        Some(0) => Err(MoneyError::TooSmall),
        Some(nano @ ..=MAX) => Ok(nano),
        _ => Err(MoneyError::TooLarge),
    }
}

pub fn to_usd(nano: NanoUsd) -> Number {
    let sign = if nano < 0 { "-" } else { "" };
    let text = format!("{sign}{}.{:09}", (nano / USD).abs(), (nano % USD).abs());
    text.trim_end_matches('0').trim_end_matches('.').parse().unwrap_or_else(|_| (nano / USD).into())
}
