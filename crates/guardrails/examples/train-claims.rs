//! Trains `models/claims.bin` on the project's model-labelled sentences. Run it again after changing the claims vocabulary.

mod training;

use recado_guardrails::claim_model::{KINDS, Sample, samples};
use recado_guardrails::learned::Model;
use recado_types::Named;
use training::fit::{Example, Settings, fit};

const CLAIMS: Settings = Settings { fewest_examples: 2, penalty: 0.03, smallest_weight: 0.4 };
const KIND: Settings = Settings { fewest_examples: 4, penalty: 0.05, smallest_weight: 1.1 };

fn main() -> training::Result<()> {
    let mut lines = training::sentences("training", "claims-")?;
    lines.extend(training::sentences("tests/data", "claims")?);

    // A label is a whole reply's. It goes to the clauses that the rules matched, or else to the likeliest one.
    let (mut claims, mut kinds, mut unplaced) = (Vec::new(), Vec::new(), Vec::new());
    for line in &lines {
        let text = line["text"].as_str().ok_or("`text` must be a string")?;
        let names = line["claims"].as_array().ok_or("`claims` must be a list")?;
        let labels = KINDS.map(|kind| names.iter().any(|name| name == kind.name()));
        let mut clauses = samples(text);
        if names.is_empty() {
            claims.extend(clauses.into_iter().map(|clause| Example { features: clause.features, labels: [false] }));
        } else if clauses.iter().any(|clause| clause.ruled.is_some()) {
            clauses.retain(|clause| clause.ruled.is_some());
            for Sample { features, ruled, .. } in clauses {
                let labels = if names.len() == 1 { labels } else { KINDS.map(|kind| Some(kind) == ruled) };
                claims.push(Example { features: features.clone(), labels: [true] });
                kinds.push(Example { features, labels });
            }
        } else {
            clauses.retain(|clause| clause.open);
            unplaced.push((clauses, labels));
        }
    }
    let first = fit(&claims, &CLAIMS);
    let score = |clause: &Sample| Model::<1>(&first).scores(&clause.features)[0];
    for (clauses, labels) in unplaced {
        if let Some(Sample { features, .. }) = clauses.into_iter().max_by(|a, b| score(a).total_cmp(&score(b))) {
            claims.push(Example { features: features.clone(), labels: [true] });
            kinds.push(Example { features, labels });
        }
    }
    println!("{} replies, {} clauses, {} of them claims", lines.len(), claims.len(), kinds.len());

    let (claims, kinds) = (fit(&claims, &CLAIMS), fit(&kinds, &KIND));
    training::save("claims", &[&u32::try_from(claims.len())?.to_le_bytes()[..], &claims, &kinds].concat())
}
