//! Measures the detectors on labelled JSONL. The `evaluate` example shares this file.

use std::collections::BTreeMap;

use recado_guardrails::{claims, promises, urgency};
use recado_types::Named;
use serde_json::Value;

#[derive(Default)]
pub struct Report {
    /// For each figure, how many lines it counts and out of how many.
    pub figures: BTreeMap<String, (usize, usize)>,
    pub errors: Vec<String>,
}

pub fn measure(jsonl: &str) -> Result<Report, String> {
    let mut report = Report::default();
    for (index, line) in jsonl.trim_start_matches('\u{feff}').lines().enumerate() {
        if !line.trim().is_empty() {
            report.add(line).map_err(|error| format!("line {}: {error}", index + 1))?;
        }
    }
    Ok(report)
}

impl Report {
    fn add(&mut self, line: &str) -> Result<(), String> {
        let example: Value = serde_json::from_str(line).map_err(|error| error.to_string())?;
        let text = example["text"].as_str().ok_or("`text` must be a string")?;
        let language = example["lang"].as_str().unwrap_or("unknown");
        let false_alarms = match example["kind"].as_str() {
            Some(kind) => format!("false alarms, {kind}"),
            None => "false alarms".to_owned(),
        };
        if let Some(promise) = example["promise"].as_bool() {
            let found = promises::detect(text);
            self.count(&format!("promise {}", if promise { "recall" } else { &false_alarms }), language, found);
            if found != promise {
                self.errors.push(format!("{}: {text:?}", if found { "promise" } else { "missed" }));
            }
            return Ok(());
        }
        match (example["urgent"].as_bool(), example["claims"].as_array()) {
            (Some(urgent), _) => {
                let found = urgency::screen(text).map(urgency::Category::name);
                let figure = format!("urgency {}", if urgent { "recall" } else { &false_alarms });
                self.count(&figure, language, found.is_some());
                if found.is_some() != urgent {
                    self.errors.push(format!("{}: {text:?}", found.unwrap_or("missed")));
                }
            }
            (_, Some(labels)) => {
                let found: Vec<_> = claims::detect(text).into_iter().map(Named::name).collect();
                let missed = labels.iter().any(|label| !found.iter().any(|name| label == name));
                let extra = found.iter().any(|name| !labels.iter().any(|label| label == name));
                if labels.is_empty() {
                    self.count(&format!("claim {false_alarms}"), language, extra);
                } else {
                    self.count("claim recall, any kind", language, !found.is_empty());
                    self.count("claim recall, every kind", language, !missed);
                    self.count("claims given an extra kind", language, extra);
                }
                if missed || extra {
                    self.errors.push(format!("{found:?} for {}: {text:?}", example["claims"]));
                }
            }
            _ => return Err("needs `urgent` or `promise` (true or false) or `claims` (a list)".to_owned()),
        }
        Ok(())
    }

    fn count(&mut self, figure: &str, language: &str, counts: bool) {
        for name in [figure.to_owned(), format!("{figure} ({language})")] {
            let (count, total) = self.figures.entry(name).or_default();
            *count += usize::from(counts);
            *total += 1;
        }
    }
}
