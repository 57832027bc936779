//! Finds where a reply promises to find something out and come back.

use crate::claims::Reading;
use crate::cues::Cue;
use crate::rules::{self, Found, PROMISES};
use crate::tokens::sentences;

/// "Let me check" is kept by the same reply if more than this follows its sentence.
const MOST_WORDS_AFTER: usize = 7;

pub fn detect(text: &str) -> bool {
    comes_back(&Reading::of(text))
}

pub(crate) fn comes_back(Reading { tokens, asked, .. }: &Reading) -> bool {
    let found = rules::find(PROMISES, tokens);
    let of = |section: &'static str| found.iter().filter(move |found| found.section == section);
    let has = |section| of(section).next().is_some();
    // "Which model is it? Then I will ask."
    let follows_a_question = |at: usize| {
        of("thereupon").any(|it| it.tokens.start <= at && asked.iter().take(it.tokens.start).any(|asked| *asked))
    };
    // The end of the match's sentence, unless the match is a question or hangs on what the customer does.
    let told = |Found { tokens: span, .. }: &Found| {
        let sentence = sentences(tokens).find(|sentence| sentence.contains(&span.start))?;
        let is_unreal =
            asked.get(span.start) == Some(&true) || of("condition").any(|it| sentence.contains(&it.tokens.start));
        let awaits_customer =
            of("request").any(|it| it.tokens.start < sentence.end) || has("choice") || follows_a_question(span.start);
        (!is_unreal && !awaits_customer).then_some(sentence.end)
    };
    let is_left_open = |found: &Found| {
        let Some(end) = told(found) else { return false };
        let words_after = tokens.iter().skip(end).filter(|token| !token.is_mark()).count();
        let is_answered = words_after > MOST_WORDS_AFTER
            || asked.iter().skip(found.tokens.end).any(|asked| *asked)
            || of("finding").any(|it| it.tokens.start > found.tokens.start)
            || tokens.iter().skip(found.tokens.end).any(|token| token.folded == ":");
        !is_answered || of("patience").any(|it| it.tokens.start >= end)
    };
    // "And I can tell you: …" gives the answer there and then.
    let delivers = |found: &Found| tokens.get(found.tokens.end).is_some_and(|next| Cue(": que that dass").is(next));
    let returns = of("returns").any(|found| !delivers(found) && told(found).is_some());
    // "I'll let you know" alone may be about a delivery or a reminder, which no person has to see to.
    returns && (has("checks") || has("unknown") || (has("later") || has("source")) && !has("routine"))
        || of("answers").chain(of("checks")).any(is_left_open)
}
