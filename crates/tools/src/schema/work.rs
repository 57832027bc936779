//! Other tenants wait while a schema is checked, so each step is paid for before it is taken.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;

/// What is left to spend. Prices are roughly native nanoseconds, but no clock is read, so a verdict always repeats.
pub struct Work(pub usize);

pub struct Spent;

impl Work {
    pub fn spend(&mut self, times: usize, price: usize) -> Result<(), Spent> {
        self.0 = self.0.checked_sub(times.saturating_mul(price)).ok_or(Spent)?;
        Ok(())
    }

    /// The validator compares items that hash alike in pairs, and its hash ignores nesting and a long id's last digits.
    pub fn spend_on_uniqueness(&mut self, items: &[Value]) -> Result<(), Spent> {
        let (hasher, mut alike) = (RandomState::new(), HashMap::new());
        items.iter().try_for_each(|item| {
            // It does not hash a short list.
            let count = alike.entry(if items.len() > 20 { leaves(item, &hasher) } else { 0 }).or_insert(2);
            *count += 1;
            self.spend(*count, 30 + weight(item))
        })
    }
}

/// The price of comparing or copying a value. Numbers are kept as text, and parsed at each use.
pub fn weight(value: &Value) -> usize {
    match value {
        Value::Number(number) => 15 + 3 * number.as_str().len(),
        Value::String(text) => 10 + text.len() / 4,
        Value::Array(items) => 10 + items.iter().map(weight).sum::<usize>(),
        Value::Object(fields) => 10 + fields.iter().map(|(key, field)| 40 + key.len() + weight(field)).sum::<usize>(),
        _ => 10,
    }
}

fn leaves(value: &Value, hasher: &RandomState) -> u64 {
    match value {
        Value::Number(number) => number.as_f64().filter(|n| *n != 0.0).map_or(0, |n| hasher.hash_one(n.to_bits())),
        Value::String(text) => hasher.hash_one(text),
        Value::Array(items) => items.iter().map(|item| leaves(item, hasher)).fold(0, u64::wrapping_add),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| hasher.hash_one((key, leaves(field, hasher)))).fold(0, u64::wrapping_add)
        }
        _ => 0,
    }
}
