//! What to do about each Cloud API error, whether it answers a send or comes later in a `failed` status.

use recado_types::conversation::{Refusal, Remedy};
use serde_json::Value;

use crate::meta::json;
use crate::text::length;

const MAX_DETAIL: usize = 1000;
const BAD_TOKEN: &str = "The access token is expired or invalid";

/// Reads one of Meta's error objects. A failed status has no HTTP status.
pub(crate) fn read(error: &Value, http_status: Option<u16>) -> Refusal {
    let code = json::integer(&error["code"]);
    let known = code.and_then(lookup);
    let transient = error["is_transient"] == true || http_status == Some(429);
    let remedy = known.map_or(if transient { Remedy::Retry } else { Remedy::Fail }, |(remedy, _)| remedy);
    let meaning = match (known, http_status) {
        (Some((_, meaning)), _) => meaning.to_owned(),
        (None, Some(status)) => format!("WhatsApp answered HTTP {status}"),
        (None, None) => "WhatsApp could not deliver the message".to_owned(),
    };
    let mut detail = code.map_or_else(|| meaning.clone(), |code| format!("{meaning} (error {code})"));
    let words = [&error["error_user_msg"], &error["error_data"]["details"], &error["message"], &error["title"]]
        .into_iter()
        .find_map(json::text);
    // A complaint about a token may quote it.
    if let Some(words) = words.filter(|_| meaning != BAD_TOKEN) {
        detail = format!("{detail}: {}", length::clip(words, MAX_DETAIL));
    }
    Refusal { code, detail, remedy }
}

fn lookup(code: i64) -> Option<(Remedy, &'static str)> {
    use Remedy::{Fail, HoldNumber, OtherSpelling, Retry, RetryFewTimes, SlowContact, SlowNumber, Unpaid};
    Some(match code {
        4 | 80007 | 130429 => (SlowNumber, "The app, account or number is over its rate limit"),
        131056 => (SlowContact, "Too many messages to this contact"),
        2 | 131016 | 131057 | 133004 => (Retry, "WhatsApp is down or in maintenance"),
        1 | 131000 => (RetryFewTimes, "WhatsApp failed without saying why"),
        131030 => (OtherSpelling, "The contact is not on this test number's allow-list"),
        0 | 190 => (HoldNumber, BAD_TOKEN),
        3 | 10 | 200..=299 | 131005 => (HoldNumber, "The access token lacks a permission"),
        131047 => (Fail, "The 24-hour window is closed, so only a template can be sent"),
        131026 => (Fail, "The contact cannot be reached on WhatsApp"),
        131021 => (Fail, "The contact is the business's own number"),
        131049 | 131050 | 130472 => (Fail, "Marketing to this contact is capped, refused or withheld"),
        131051..=131053 => (Fail, "The message's type or media was refused"),
        100 | 131008 | 131009 | 135000 => (Fail, "WhatsApp found the request malformed"),
        131062 => (Fail, "This message needs a phone number, and the contact has only a user id"),
        132000 | 132001 | 132005 | 132007 | 132012 | 132018 => {
            (Fail, "The template is missing or its values are wrong")
        }
        132015 | 132016 => (Fail, "The template is paused or disabled"),
        33 | 131037 | 131045 | 133010 => {
            (HoldNumber, "The number is deleted or unregistered, or its name is unapproved")
        }
        131042 => (Unpaid, "The account has a payment problem"),
        368 | 131031 => (HoldNumber, "The account is restricted"),
        130497 => (Fail, "The account is barred from the contact's country"),
        133005 => (Fail, "The PIN is not the number's two-step PIN"),
        133006 => (Fail, "The number must first be verified in WhatsApp Manager"),
        133008 | 133009 | 133016 => (Fail, "There have been too many tries to register the number"),
        131048 | 131064 => (Fail, "The number has hit a spam or quality limit"),
        _ => return None,
    })
}
