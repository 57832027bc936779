//! Logistic regression by full-batch gradient descent, so that the same sentences give the same weights.

use std::collections::BTreeMap;

use recado_guardrails::learned::{BIAS, SCALE, share};

pub struct Example<const N: usize> {
    pub features: Vec<u32>,
    pub labels: [bool; N],
}

pub struct Settings {
    /// A feature must stand in this many examples.
    pub fewest_examples: usize,
    /// The L2 penalty, against the sum of the examples' losses.
    pub penalty: f32,
    /// A feature whose weights are all smaller is left out of the model.
    pub smallest_weight: f32,
}

const ROUNDS: usize = 400;

/// The bytes of a `Model`.
pub fn fit<const N: usize>(examples: &[Example<N>], settings: &Settings) -> Vec<u8> {
    let mut counts = BTreeMap::from([(BIAS, usize::MAX)]);
    for feature in examples.iter().flat_map(|example| &example.features) {
        let count = counts.entry(*feature).or_default();
        *count = count.saturating_add(1);
    }
    let features: Vec<_> =
        counts.into_iter().filter(|(_, count)| *count >= settings.fewest_examples).map(|(hash, _)| hash).collect();
    let rows: Vec<Vec<_>> = examples
        .iter()
        .map(|example| {
            let known = example.features.iter().filter_map(|feature| features.binary_search(feature).ok());
            known.map(|column| (column, share(example.features.len()))).chain([(0, 1.0)]).collect()
        })
        .collect();
    let weights: [_; N] = std::array::from_fn(|label| {
        let truths: Vec<_> = examples.iter().map(|example| example.labels[label]).collect();
        descend(&rows, &truths, features.len(), settings.penalty)
    });
    let mut bytes = Vec::new();
    for (column, feature) in features.into_iter().enumerate() {
        let row = weights.iter().map(|weights| weights[column]);
        if feature == BIAS || row.clone().any(|weight| weight.abs() >= settings.smallest_weight) {
            bytes.extend(feature.to_le_bytes());
            bytes.extend(row.flat_map(|weight| ((weight * SCALE).round() as i16).to_le_bytes()));
        }
    }
    bytes
}

/// Adam, with a step that shrinks to nothing. Column 0 is the bias, which has no penalty.
fn descend(rows: &[Vec<(usize, f32)>], truths: &[bool], columns: usize, penalty: f32) -> Vec<f32> {
    let (mut weights, mut momentum, mut spread) = (vec![0.0; columns], vec![0.0; columns], vec![0.0; columns]);
    for round in 0..ROUNDS {
        let mut gradient: Vec<f32> = weights.iter().map(|weight| weight * penalty).collect();
        gradient[0] = 0.0;
        for (row, truth) in rows.iter().zip(truths) {
            let score: f32 = row.iter().map(|(column, value)| weights[*column] * value).sum();
            let error = 1.0 / (1.0 + (-score).exp()) - f32::from(*truth);
            row.iter().for_each(|(column, value)| gradient[*column] += error * value);
        }
        let step = 0.1 * (1.0 - round as f32 / ROUNDS as f32);
        for (column, gradient) in gradient.into_iter().enumerate() {
            momentum[column] = 0.9 * momentum[column] + 0.1 * gradient;
            spread[column] = 0.99 * spread[column] + 0.01 * gradient * gradient;
            weights[column] -= step * momentum[column] / (f32::sqrt(spread[column]) + 1e-8);
        }
    }
    weights
}
