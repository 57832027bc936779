//! Answering from the business's documents, by quoting the line that shares most words with the question.

use serde_json::json;

use super::wish::Wish;
use super::{Move, Talk, list, text};

pub const SEARCH: &str = "search_knowledge";
pub const PRICE_WORDS: &str = "price* cost* much precio* cuesta* cuanto";
/// A message with one of these is for a tool.
const TOOL_WORDS: &str = "book* reserv* agend* sacar cancel* anul* move mover change cambi* resched* reprogram* \
    appointment* slot* turno* cita* table mesa free libre* available disponib* first earliest primer* \
    order pedido pedir refund* reembols*";
const FILLER: &str = "and are any can does for have with you your there this that about service* servicio* \
    una uno unos con del por sus tiene hacen vale eur";

/// `None` if the message is not for the documents.
pub fn next(talk: &Talk, can_search: bool) -> Option<Move> {
    let wish = &talk.wish;
    let subject = wish.rare_words(&format!("{PRICE_WORDS} {FILLER}"));
    if subject.is_empty() || wish.has(TOOL_WORDS) || wish.day.is_some() || wish.time.is_some() {
        return None;
    }
    let found = talk.results.iter().find(|(tool, _)| tool == SEARCH).map(|(_, found)| list(&found["passages"]));
    let passages = found.into_iter().flatten().map(|passage| (text(&passage["title"]), text(&passage["text"])));
    let lines = whole_documents(&talk.system).chain(passages).flat_map(|(title, text)| {
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        // What follows a heading answers it.
        let answer = |at: usize| lines.iter().skip(at).find(|line| !line.starts_with('#')).copied();
        let scored =
            lines.iter().enumerate().filter_map(|(at, line)| Some((shared(line, &subject), title, answer(at)?)));
        scored.collect::<Vec<_>>()
    });
    match (lines.filter(|(score, ..)| *score > 0).min_by_key(|(score, ..)| std::cmp::Reverse(*score)), found) {
        (Some((_, title, line)), _) => {
            let cells: Vec<_> = line.split('|').map(str::trim).filter(|cell| !cell.is_empty()).collect();
            let quoted = cells.join(": ");
            let quoted = quoted.trim_start_matches("- ").trim_end_matches('.');
            Some(talk.say(format!("{quoted}. That is from \"{title}\"."), format!("{quoted}. Lo dice \"{title}\".")))
        }
        (None, Some(_)) => Some(talk.say("I found nothing about that.", "No encontré nada sobre eso.")),
        (None, None)
            if can_search && talk.results.is_empty() && (wish.has(PRICE_WORDS) || talk.written.contains('?')) =>
        {
            Some(Move::Call(SEARCH.into(), json!({"query": subject.join(" ")})))
        }
        (None, None) => None,
    }
}

/// Each one's title and text.
fn whole_documents(system: &str) -> impl Iterator<Item = (&str, &str)> {
    let tagged = system.split("<recado_document title=\"").skip(1);
    tagged.filter_map(|rest| rest.split_once("</recado_document>")?.0.split_once("\">\n"))
}

fn shared(line: &str, subject: &[&str]) -> usize {
    let words = Wish::read(line, None).words;
    let is_in_line = |own: &&&str| words.iter().any(|word| word.trim_end_matches('s') == own.trim_end_matches('s'));
    subject.iter().filter(is_in_line).count()
}
