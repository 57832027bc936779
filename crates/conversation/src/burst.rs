//! Each message is screened for an emergency as it comes, but people split one sentence over several.

use recado_guardrails::{phrases, urgency};
use recado_types::conversation::{Entry, EntryKind, Source};
use recado_types::history::Message;

/// A sentence that is split over messages ends one and begins the next, so of a long one only the ends are joined.
const SEAM_BYTES: usize = 400;
const MOST_JOINED: usize = 24;

/// The category that the messages match together: those that a turn has `taken` in, and those it has yet to read.
pub fn urgency<'a>(
    taken: &'a [Message],
    unread: impl Iterator<Item = &'a Entry>,
    own_phrases: &[String],
) -> Option<&'static str> {
    let screen = |text: &str| {
        let built_in = urgency::screen(text).map(urgency::Category::name);
        built_in.or_else(|| phrases::contains(text, own_phrases).then_some("custom"))
    };
    // Staff have seen what came before a note of resumption.
    let since_note = taken.rsplit(|message| matches!(message, Message::Note(_))).next();
    let taken = since_note.into_iter().flatten().filter_map(|message| match message {
        Message::Customer(customer) => Some(customer.text.as_str()),
        _ => None,
    });
    let unread = unread.filter(|entry| entry.source == Source::Customer && entry.kind == EntryKind::Text);
    let texts: Vec<_> = taken.chain(unread.map(|entry| entry.text.as_str())).collect();
    if texts.len() < 2 {
        return None;
    }
    let mut texts: Vec<_> = texts.iter().rev().take(MOST_JOINED).rev().flat_map(|text| ends(text)).collect();
    // One that matches alone and did not mute matches in words that are not the customer's, like an ad's.
    texts.retain(|text| screen(text).is_none());
    screen(&texts.join(" "))
}

/// The whole of a short text. A long one gives its first and last sentences' worth.
fn ends(text: &str) -> Vec<&str> {
    if text.len() <= 2 * SEAM_BYTES {
        return vec![text];
    }
    let (head, tail) = (text.floor_char_boundary(SEAM_BYTES), text.ceil_char_boundary(text.len() - SEAM_BYTES));
    let (head, tail) = (text.split_at(head).0, text.split_at(tail).1);
    // A word that is cut in two could read as another.
    vec![head.rsplit_once(' ').map_or(head, |(whole, _)| whole), tail.split_once(' ').map_or(tail, |(_, whole)| whole)]
}
