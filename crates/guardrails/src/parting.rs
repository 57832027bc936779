//! What may be sent of the words that come with a hand-off, which cannot wait for a second try.

use std::ops::Range;

use crate::cues::{self, Cue};
use crate::reply::Verdict;
use crate::tokens::{Kind, Token, sentences, tokenize};

const CARE: Cue =
    Cue("er hospital* medico doctor arzt krankenhaus upa llama* liga* ligue call ruf* 107 112 192 911 999");
/// Flagging a thread alerts nobody.
const ALERTED: Cue = Cue("alerted notified avisamos avisado avisei notifiqu* notificado verstandigt benachrichtigt");

/// Whether the text tells someone where to get help.
pub fn gives_advice(text: &str) -> bool {
    advises(&tokenize(text))
}

fn advises(tokens: &[Token]) -> bool {
    cues::EMERGENCY.among(tokens) || CARE.among(tokens)
}

/// The text without each sentence that is blocked. One that also gives advice loses only that clause, or nothing.
pub fn sendable(text: &str, verdict: &Verdict) -> String {
    let tokens = tokenize(text);
    let alerts = tokens
        .iter()
        .filter(|token| verdict.passes_on && (ALERTED.is(token) || token.accented.as_deref() == Some("avisé")));
    let blocked: Vec<_> = verdict.blocked_offsets().chain(alerts.map(|token| token.offset)).collect();
    let end_of = |at: usize| tokens.get(at).map_or(text.len(), |mark| mark.offset + mark.folded.len());
    let mut cuts: Vec<Range<usize>> = Vec::new();
    for sentence in sentences(&tokens) {
        let start = sentence.start.checked_sub(1).map_or(0, end_of);
        let words = tokens.get(sentence.clone()).unwrap_or_default();
        let end = words.last().filter(|last| last.kind == Kind::Stop).map_or(text.len(), |_| end_of(sentence.end - 1));
        if !advises(words) {
            cuts.extend(blocked.iter().any(|offset| (start..end).contains(offset)).then_some(start..end));
            continue;
        }
        let joins = |token: &Token| token.folded == "," || cues::AND.is(token) || token.kind == Kind::Stop;
        let mut from = start;
        for clause in words.split_inclusive(joins) {
            let Some(join) = clause.last() else { continue };
            let (is_first, to) = (from == start, if joins(join) { join.offset } else { end });
            if !advises(clause) && blocked.iter().any(|offset| (from..to).contains(offset)) {
                // The word that joins it to the rest goes with it.
                cuts.push(from..if is_first && joins(join) { to + join.folded.len() } else { to });
            }
            from = text.get(..to).map_or(to, |before| before.trim_end().len()).max(from);
        }
    }
    let kept = text.char_indices().filter(|(at, _)| !cuts.iter().any(|cut| cut.contains(at)));
    kept.map(|(_, letter)| letter).collect::<String>().trim().to_owned()
}
