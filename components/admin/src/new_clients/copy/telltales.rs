//! What shows that a fixed part of a request is one client's own.

use recado_tools::draft::is_credential;

/// In a path, a credential has at least so many letters and digits in a row, which a name of several words has not.
const SHORTEST_RANDOM_RUN: usize = 12;
const SHORTEST_PHONE_NUMBER: usize = 9;
/// A shorter one may be an API's version, or the number of a JSON-RPC call.
const SHORTEST_BARE_ID: usize = 3;

pub fn names_a_hook(text: &str) -> bool {
    text.to_ascii_lowercase()
        .split(['.', '-', '_'])
        .any(|word| matches!(word, "hook" | "hooks" | "webhook" | "webhooks"))
}

pub fn looks_random(text: &str) -> bool {
    let is_random = |run: &str| run.len() >= SHORTEST_RANDOM_RUN && run.contains(|c: char| c.is_ascii_digit());
    is_credential("", text) && text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

/// Whether a field holds the id of a record, an e-mail address or a phone number.
pub fn names_someone(field: &str, value: &str) -> bool {
    let field = field.trim_end_matches('s');
    let is_an_id = match field.to_ascii_lowercase().rsplit_once(['_', '-', '.']) {
        Some((_, last)) => matches!(last, "id" | "uuid"),
        None if field.eq_ignore_ascii_case("id") => value.len() >= SHORTEST_BARE_ID,
        None => field.ends_with("Id") || field.ends_with("ID"),
    };
    !value.trim().is_empty() && !value.contains("{{") && (is_an_id || is_an_address(value))
}

pub fn is_an_id_in_path(before: &str, segment: &str) -> bool {
    let is_a_number = segment.bytes().all(|byte| byte.is_ascii_digit());
    is_a_number && (before.ends_with('s') || segment.len() >= SHORTEST_BARE_ID) || is_an_address(segment)
}

fn is_an_address(text: &str) -> bool {
    let text = text.trim().replace("%40", "@").replace("%2B", "+");
    let is_mail = text.split_once('@').is_some_and(|(name, domain)| !name.is_empty() && domain.contains('.'));
    let number = text.rsplit(':').next().unwrap_or_default();
    let is_written_as_one = |c: char| c.is_ascii_digit() || number.starts_with('+') && "+ -()".contains(c);
    let is_phone = number.chars().all(is_written_as_one)
        && number.chars().filter(char::is_ascii_digit).count() >= SHORTEST_PHONE_NUMBER;
    is_mail && !text.contains(' ') || is_phone
}
