//! The rules on `behavior.confirms`.

use super::Findings;
use crate::confirms::{Confirms, Following, is_same, slug};
use crate::template::text_of;
use crate::{Declaration, schema};

const FIELD: &str = "behavior.confirms";
const MAX_VALUES: usize = 64;

pub fn check(declaration: &Declaration, slug: &str, findings: &mut Findings) {
    if let Some(doubt) = declaration.confirms_doubt(slug) {
        findings.warn(FIELD, doubt);
    }
    let Some(declared) = &declaration.behavior.confirms else { return };
    if slug::is_search(slug) && !declared.all().is_empty() {
        findings.warn(FIELD, "is set on what looks like a search, so any result will back such a claim");
    }
    if let Confirms::Following(rule) = declared {
        check_following(declaration, rule, findings);
    }
}

fn check_following(declaration: &Declaration, rule: &Following, findings: &mut Findings) {
    if !(1..=MAX_VALUES).contains(&rule.when.len()) {
        return findings.error(format!("{FIELD}.when"), format!("must have 1 to {MAX_VALUES} values"));
    }
    let Some(property) = schema::property(&declaration.input, &rule.argument) else {
        return findings.error(format!("{FIELD}.argument"), "is not a declared argument");
    };
    if property["type"] == "array" || property["type"] == "object" {
        return findings.error(format!("{FIELD}.argument"), "must be a string, a number or a boolean");
    }
    let choices: Vec<_> = schema::choices(&declaration.input, property).into_iter().map(text_of).collect();
    for value in rule.when.keys() {
        if !choices.is_empty() && !choices.iter().any(|choice| is_same(choice, value)) {
            findings.warn(format!("{FIELD}.when.{value}"), "is not in the argument's enum, so it never applies");
        }
    }
}
