//! The rules on `behavior.starts_at`. A receipt holds only the arguments and what the model was shown.

use super::Findings;
use crate::{Declaration, path, schema};

const FIELD: &str = "behavior.starts_at";

pub fn check(declaration: &Declaration, slug: &str, findings: &mut Findings) {
    let Some(paths) = declaration.starts_at() else { return };
    if declaration.confirms(slug).is_empty() {
        findings.warn(FIELD, "has no effect, since the tool confirms nothing and so leaves no receipt");
    }
    let is_argument = |name: &str| schema::property(&declaration.input, name).is_some();
    let is_shown = |name: &str| {
        let covers = |picked: &String| path::parse(name).starts_with(&path::parse(picked));
        declaration.response.pick.as_ref().is_none_or(|picked| picked.iter().any(covers))
    };
    for written in &paths {
        let is_there = match written.split_once('.') {
            Some(("args" | "arguments", name)) if is_argument(name) => true,
            Some(("args" | "arguments", _)) => false,
            Some(("result", name)) if is_shown(name) => true,
            _ => is_argument(written) || is_shown(written),
        };
        if written.contains("{{") || path::check(written).is_err() {
            findings.error(FIELD, "must name an argument such as start, or a path in the result such as booking.start");
        } else if !is_there {
            findings.error(
                FIELD,
                format!("names {written:.60}, which is neither a declared argument nor in response.pick"),
            );
        }
    }
}
