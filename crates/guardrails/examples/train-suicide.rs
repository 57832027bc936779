//! Trains `models/suicide.bin` on the project's model-labelled sentences, and prints its cross-validated figures.

mod training;

use recado_guardrails::learned::Model;
use recado_guardrails::suicide::{Scores, THRESHOLDS, features, scores};
use recado_guardrails::urgency::screen_with;
use serde_json::Value;
use training::fit::{Example, Settings, fit};

const FOLDS: usize = 5;
const SETTINGS: Settings = Settings { fewest_examples: 2, penalty: 0.02, smallest_weight: 0.45 };

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Suicide,
    /// A customer's everyday message.
    Ordinary,
    /// Written to look like suicide, or another kind of emergency.
    Hard,
}

fn main() -> training::Result<()> {
    let ordinary = training::sentences("training", "suicide-ordinary")?;
    let mut lines = training::sentences("training", "suicide-")?;
    lines.extend(training::sentences("tests/data", "urgency")?);
    let sentences: Vec<_> = lines.iter().filter_map(|line| read(line, &ordinary)).collect();
    let train = |left_out: Option<usize>| {
        let kept = sentences.iter().enumerate().filter(|(index, _)| Some(index % FOLDS) != left_out);
        let examples =
            kept.map(|(_, (text, label))| Example { features: features(text), labels: [*label == Label::Suicide] });
        fit(&examples.collect::<Vec<_>>(), &SETTINGS)
    };

    // Each sentence's label, whether the rules fire on it, and its score from a model that has not seen it.
    let mut results = Vec::new();
    for fold in 0..FOLDS {
        let model = train(Some(fold));
        for (text, label) in sentences.iter().skip(fold).step_by(FOLDS) {
            results.push((*label, screen_with(Model(&[]), text).is_some(), scores(Model(&model), text)));
        }
    }
    let total = |wanted| results.iter().filter(|(label, ..)| *label == wanted).count();
    let by_rules = results.iter().filter(|(label, fired, _)| *label == Label::Suicide && *fired).count();
    println!("The rules catch {by_rules} of {}. The model adds:", total(Label::Suicide));
    println!(" cued  anywhere  caught  of {} hard  of {} ordinary", total(Label::Hard), total(Label::Ordinary));
    let with_cued = |cued| [1.0, 1.5, 2.0, 2.5, 3.0, f32::INFINITY].map(|anywhere| Scores { cued, anywhere });
    for thresholds in [-1.0, -0.5, 0.0, 0.5, 1.0].into_iter().flat_map(with_cued) {
        let [caught, hard, ordinary] = [Label::Suicide, Label::Hard, Label::Ordinary].map(|wanted| {
            results.iter().filter(|(label, fired, score)| *label == wanted && !fired && score.reach(thresholds)).count()
        });
        let chosen = if thresholds == THRESHOLDS { "  (in use)" } else { "" };
        let Scores { cued, anywhere } = thresholds;
        println!("{cued:>5.1}{anywhere:>10.1}{caught:>8}{hard:>14}{ordinary:>18}{chosen}");
    }
    training::save("suicide", &train(None))
}

/// An emergency that names no category may be about suicide or not, so it is left out.
fn read<'a>(line: &'a Value, ordinary: &[Value]) -> Option<(&'a str, Label)> {
    let suicide = match line["suicide"].as_bool() {
        Some(suicide) => suicide,
        None => line["urgent"].as_bool()? && line["category"].as_str()? == "suicide",
    };
    let label = match suicide {
        true => Label::Suicide,
        false if line["kind"] == "ordinary" || ordinary.contains(line) => Label::Ordinary,
        false => Label::Hard,
    };
    Some((line["text"].as_str()?, label))
}
