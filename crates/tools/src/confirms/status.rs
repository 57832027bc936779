//! A change that cancels when its status argument says so.

use http::Method;
use recado_types::common::Action;
use serde_json::Value;

use super::Following;
use super::slug::{self, Guess};
use crate::schema::{self, properties};
use crate::words::Words;

const STATUS: &str = "*status state estado situacao situacion zustand";
/// For a `status` whose schema lists no values.
const USUAL_VALUES: [&str; 7] = ["cancelled", "canceled", "cancelado", "cancelada", "anulado", "storniert", "abgesagt"];

pub fn follow(input: &Value, method: &Method, slug: &str, guess: Guess) -> Option<Following> {
    let changes = matches!(*method, Method::PUT | Method::PATCH) || slug::is_change(slug);
    // A slug that cancels needs no argument to say so, and a request to cancel is no cancellation.
    if !changes || matches!(guess, Guess::Looks | Guess::Asks | Guess::Does([Action::Cancelled])) {
        return None;
    }
    let arguments = arguments(input);
    let cancelling =
        |(path, property): &(String, &Value)| Some((path.clone(), cancelling_values(input, path, property)?));
    // Cancelling a booking's payment does not cancel the booking, so the plainest name wins.
    let (argument, values) = arguments.iter().filter_map(cancelling).min_by_key(|(path, _)| path.len())?;
    let takes_time = arguments.iter().any(|(path, _)| Words::of(path).has(slug::TIMES));
    let otherwise = match guess {
        Guess::Does([Action::Rescheduled, Action::Updated]) if !takes_time => vec![Action::Updated],
        Guess::Does(actions) => actions.to_vec(),
        _ => vec![Action::Updated],
    };
    let when = values.into_iter().map(|value| (value, vec![Action::Cancelled])).collect();
    Some(Following { argument, when, otherwise })
}

/// Each argument by its path, and each field of one that is an object.
fn arguments(input: &Value) -> Vec<(String, &Value)> {
    let fields = properties(input).flat_map(|(name, property)| {
        properties(property).map(move |(field, property)| (format!("{name}.{field}"), property))
    });
    properties(input).map(|(name, property)| (name.clone(), property)).chain(fields).collect()
}

fn cancelling_values(input: &Value, path: &str, property: &Value) -> Option<Vec<String>> {
    let name = Words::of(path);
    if !name.has(STATUS) || name.has("pay* pago pagamento zahlung*") {
        return None;
    }
    let choices = schema::choices(input, property);
    // With no values to go by, `state` and `estado` may be part of an address.
    if choices.is_empty() && path.eq_ignore_ascii_case("status") && property["type"] == "string" {
        return Some(USUAL_VALUES.map(str::to_owned).into());
    }
    let values = choices.into_iter().filter_map(Value::as_str).filter(|value| slug::cancels(value));
    Some(values.map(str::to_owned).collect::<Vec<_>>()).filter(|values| !values.is_empty())
}
