//! Finds where an agent's reply says that something was done.

use std::collections::HashSet;
use std::ops::Range;

use recado_types::Named;
use recado_types::common::Action;

use crate::claim_model;
use crate::cues::{self, Cue};
use crate::evidence::Details;
use crate::rules::{self, CLAIMS, Found};
use crate::tokens::{Kind, Token, sentences, tokenize};

const HANDOVER: &str = "handover";
const PASSES_ON: &str = "passes on";
const CONTACT: &str = "contact";
const IMPLIED: &str = "implied";
/// Says that something was done, and not what.
const KINDLESS: &str = "done";

/// Words belong to the first of these that matches them: "pago registrado" is a payment and not a registration.
const PRECEDENCE: [&str; 14] = [
    "refunded",
    "deleted",
    "updated",
    "rescheduled",
    "cancelled",
    "paid",
    HANDOVER,
    PASSES_ON,
    "booked",
    CONTACT,
    "sent",
    "registered",
    IMPLIED,
    KINDLESS,
];

/// The log-odds from which the model's word is taken.
const LIKELY: f32 = 1.0;
/// The same in a reply that has a claim already, whose other clauses mostly give that claim's details.
const SURE: f32 = 4.0;

/// The kinds of action that the text says were done, in order of first mention.
pub fn detect(text: &str) -> Vec<Action> {
    Action::distinct(Reading::of(text).claims.iter().map(|claim| claim.action))
}

pub(crate) struct Claim {
    pub action: Action,
    pub tokens: Range<usize>,
    pub basis: Basis,
}

/// How a claim was found, which says how far its `action` can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Basis {
    /// A rule matched words that name the kind.
    Stated,
    /// "See you Thursday at 9".
    Implied,
    /// Only the model or a rule with no kind found it. The action is a guess, and the tokens are the whole clause.
    Learned,
}

/// What a reply says.
pub(crate) struct Reading {
    pub tokens: Vec<Token>,
    /// For each token, whether it is part of a question.
    pub asked: Vec<bool>,
    /// In the order of the text, and never overlapping.
    pub claims: Vec<Claim>,
    /// The customer is being transferred to a person now.
    pub hands_over: bool,
    /// A matter was or will be passed to a colleague, while the agent keeps the conversation.
    pub passes_on: bool,
    /// Someone will get in touch.
    pub promises_contact: bool,
    markers: HashSet<(&'static str, usize)>,
}

pub(crate) struct Clause {
    pub tokens: Range<usize>,
    /// What a rule found in it.
    pub ruled: Option<Action>,
    /// A rule says that it is a claim, and not of what.
    kindless: bool,
    /// The model may judge it: no rule matched in its sentence, and nothing says that it is not a plain fact.
    pub open: bool,
}

impl Reading {
    pub fn of(text: &str) -> Self {
        let (mut reading, clauses) = Self::by_rules(text);
        let ruled = Action::distinct(reading.claims.iter().map(|claim| claim.action));
        // "All done!" beside a claim only repeats it, and what awaits a yes has not happened.
        let alone = ruled.is_empty() && !reading.proposes();
        for clause in clauses.into_iter().filter(|clause| clause.open || clause.kindless && alone) {
            let features = claim_model::features(reading.tokens.get(clause.tokens.clone()).unwrap_or_default());
            let score = if clause.kindless { SURE } else { claim_model::score(&features) };
            if score < if alone { LIKELY } else { SURE } {
                continue;
            }
            let action =
                claim_model::kind(&features, if alone { -LIKELY } else { LIKELY }).or(alone.then_some(Action::Booked));
            // Any done thing may be called "confirmed" or "all set", so "booked" is no news beside another claim.
            let action = action.filter(|action| alone || *action != Action::Booked && !ruled.contains(action));
            reading.claims.extend(action.map(|action| Claim { action, tokens: clause.tokens, basis: Basis::Learned }));
        }
        // "Ya tomé nota" says only that the agent has listened.
        let is_a_note = |claim: &Claim| {
            reading.tokens.get(claim.tokens.clone()).is_some_and(|words| Cue("nota noted").among(words))
        };
        reading.claims.retain(|claim| claim.basis != Basis::Learned || !is_a_note(claim));
        if reading.claims.is_empty() && !reading.proposes() && is_a_ticked_booking(text, &reading.tokens) {
            reading.claims.push(Claim {
                action: Action::Booked,
                tokens: 0..reading.tokens.len().min(2),
                basis: Basis::Implied,
            });
        }
        reading.claims.sort_by_key(|claim| claim.tokens.start);
        reading
    }

    /// The stated and implied claims, and the clauses that are left to judge.
    pub fn by_rules(text: &str) -> (Self, Vec<Clause>) {
        let tokens = tokenize(text);
        let asked = questions(&tokens);
        let found = rules::find(CLAIMS, &tokens);
        let markers = found.iter().map(|found| (found.section, found.tokens.start)).collect();
        let (hands_over, passes_on, promises_contact) = (false, false, false);
        let mut reading = Self { tokens, asked, claims: Vec::new(), hands_over, passes_on, promises_contact, markers };
        let proposes = reading.proposes();
        let supposed = reading.supposed(text, proposes);
        // For each token, the section that has it.
        let mut owners = vec![None; reading.tokens.len()];
        for name in PRECEDENCE {
            // After "ya lo moví", "te esperamos el jueves a las 9" gives that claim's details.
            let scheduled =
                reading.claims.iter().any(|claim| matches!(claim.action, Action::Booked | Action::Rescheduled));
            if name == IMPLIED && (scheduled || proposes) {
                continue;
            }
            for Found { tokens: span, .. } in found.iter().filter(|found| found.section == name) {
                if any(&reading.asked, span) || any(&supposed, span) && !reading.marked("own", span.clone()) {
                    continue;
                }
                let words = reading.tokens.get(span.clone()).unwrap_or_default();
                if Action::from_name(name).is_some() && (words.iter().any(is_future) || is_of_none(words)) {
                    continue;
                }
                if name == "rescheduled" && reading.passes_on_a_question(span, &found) {
                    continue;
                }
                let free = owners.get_mut(span.clone()).filter(|words| words.iter().all(Option::is_none));
                let Some(words) = free else { continue };
                words.fill(Some(name));
                let claim = |action, basis| Claim { action, tokens: span.clone(), basis };
                match name {
                    HANDOVER => reading.hands_over = true,
                    PASSES_ON => reading.passes_on = true,
                    CONTACT => reading.promises_contact = true,
                    IMPLIED => reading.claims.push(claim(Action::Booked, Basis::Implied)),
                    _ => reading.claims.extend(Action::from_name(name).map(|action| claim(action, Basis::Stated))),
                }
            }
        }
        let clauses = reading.clauses(&owners, &supposed);
        (reading, clauses)
    }

    /// A "consulta" is a question too. One that goes to a person, and to no day or time, was not moved.
    fn passes_on_a_question(&self, span: &Range<usize>, found: &[Found]) -> bool {
        let is_passed_on =
            |it: &Found| it.section == PASSES_ON && it.tokens.start < span.end && span.start < it.tokens.end;
        let sentence = sentences(&self.tokens).find(|sentence| sentence.contains(&span.start)).unwrap_or_default();
        let words = self.tokens.get(sentence).unwrap_or_default();
        found.iter().any(is_passed_on) && Cue("consulta").among(words) && Details::read(words, None).is_empty()
    }

    fn clauses(&self, owners: &[Option<&'static str>], supposed: &[bool]) -> Vec<Clause> {
        let sections = |span: &Range<usize>| owners.get(span.clone()).unwrap_or_default().iter().flatten().copied();
        let mut clauses = Vec::new();
        for sentence in sentences(&self.tokens) {
            let unmatched = sections(&sentence).next().is_none() && !any(&self.asked, &sentence);
            let mut conditional = false;
            for words in claim_model::clauses(self.tokens.get(sentence.clone()).unwrap_or_default()) {
                let tokens = sentence.start + words.start..sentence.start + words.end;
                conditional |= self.marked("conditional", tokens.clone());
                // "Updated total: 300".
                let label = tokens.len() <= 3 && self.tokens.get(tokens.end).is_some_and(|mark| mark.folded == ":");
                let unreal = conditional
                    || any(&self.asked, &tokens)
                    || any(supposed, &tokens)
                    || self.marked("hedged", tokens.clone());
                let ruled = sections(&tokens).find_map(|name| match name {
                    IMPLIED | KINDLESS => Some(Action::Booked),
                    _ => Action::from_name(name),
                });
                let kindless = ruled.is_some() && sections(&tokens).all(|name| name == KINDLESS);
                clauses.push(Clause {
                    ruled,
                    kindless,
                    open: unmatched && tokens.len() > 1 && !label && !unreal,
                    tokens,
                });
            }
        }
        clauses
    }

    /// Whether it asks for more than "anything else?".
    pub fn asks_how_to_go_on(&self) -> bool {
        let mut asked = self.tokens.iter().zip(&self.asked).filter(|(_, asked)| **asked);
        self.asked.contains(&true) && !asked.any(|(token, _)| cues::CLOSING.is(token))
    }

    pub fn proposes(&self) -> bool {
        self.marked("proposal", 0..self.tokens.len())
    }

    /// For each token, whether it follows "only if:" or "please confirm that", in that sentence or the list it opens.
    fn supposed(&self, text: &str, proposes: bool) -> Vec<bool> {
        let mut supposed = Vec::with_capacity(self.tokens.len());
        let (mut sentence, mut preview, mut list, mut colon, mut line_start) = (false, false, false, false, true);
        for (at, token) in self.tokens.iter().enumerate() {
            let line_end = token.folded == "\n";
            if line_start && !line_end {
                // An asterisk is no token, so that bullet is sought in the text.
                let indent = text.get(..token.offset).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
                list &=
                    matches!(token.folded.as_str(), "-" | "•") || token.kind == Kind::Number || indent.contains("* ");
            }
            sentence |= self.marked("supposing", at..at + 1);
            supposed.push(sentence || list);
            preview |= proposes && self.marked("preview", at..at + 1);
            list |= (sentence || preview) && colon && line_end;
            if token.kind == Kind::Stop {
                (sentence, preview) = (false, false);
            }
            (colon, line_start) = (token.folded == ":", line_end);
        }
        supposed
    }

    /// Whether a match of the section `[marker NAME]` starts among these tokens.
    pub fn marked(&self, name: &'static str, mut tokens: Range<usize>) -> bool {
        tokens.any(|at| self.markers.contains(&(name, at)))
    }
}

fn any(flags: &[bool], span: &Range<usize>) -> bool {
    flags.get(span.clone()).is_some_and(|flags| flags.contains(&true))
}

/// "✅ Turno: jueves 7, 9:00" has no verb.
fn is_a_ticked_booking(text: &str, tokens: &[Token]) -> bool {
    let is_ticked = text.trim_start().starts_with(['✅', '✔']) && !text.contains('?');
    is_ticked
        && cues::BOOKING.among(tokens)
        && !cues::OFFER.among(tokens)
        && !Details::read(tokens, None).times.is_empty()
}

/// "No reservation was created".
fn is_of_none(words: &[Token]) -> bool {
    matches!(words, [first, second, ..] if Cue("no neither kein* ningun* nenhum*").is(first) && !second.is_mark() && !Cue("problem* worries dia").is(second))
        && words.iter().take(3).any(|word| cues::BOOKING.is(word))
}

/// Only its accent tells "reembolsarán" from a past tense that begins alike.
fn is_future(word: &Token) -> bool {
    word.accented
        .as_ref()
        .is_some_and(|word| word.len() > 7 && ["rá", "rán", "rão"].iter().any(|ending| word.ends_with(ending)))
}

/// A question runs from "¿", or else over the last clause: "Booked, anything else?" asks only its second half.
fn questions(tokens: &[Token]) -> Vec<bool> {
    let mut asked = Vec::with_capacity(tokens.len());
    let mut opened = false;
    for sentence in tokens.split_inclusive(|token| token.kind == Kind::Stop) {
        let end = sentence.last().map(|token| token.folded.as_str());
        let told = match end {
            _ if opened => 0,
            Some("?") => {
                let words = sentence.iter().rposition(|token| !token.is_mark()).unwrap_or(0);
                sentence.iter().take(words).rposition(Token::is_mark).unwrap_or(0)
            }
            _ => sentence.len(),
        };
        asked.extend((0..sentence.len()).map(|at| at >= told));
        opened = end == Some("¿");
    }
    asked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_exactly_the_sections_that_are_read() {
        let expected = PRECEDENCE.into_iter().chain([
            "fresh",
            "affirmed",
            "standing",
            "aside",
            "record",
            "errand",
            "own",
            "proposal",
            "preview",
            "supposing",
            "conditional",
            "hedged",
        ]);
        let expected: HashSet<_> = expected.collect();
        for rules in CLAIMS {
            assert_eq!(rules.reported_names().collect::<HashSet<_>>(), expected);
        }
    }

    #[test]
    fn a_transfer_a_matter_passed_on_and_a_promised_call_are_told_apart() {
        let transfers = [
            "Te paso con una compañera.",
            "Voy a derivarte con un asesor.",
            "Let me connect you with a colleague.",
            "I'm transferring you to a human agent.",
            "Vou te transferir para um atendente.",
            "Ich verbinde Sie mit einer Kollegin.",
            "Ich leite Sie an eine Kollegin weiter.",
        ];
        let passed_on = [
            "Ya derivé tu consulta al equipo.",
            "Avisé a la doctora.",
            "Le pasé tu consulta al equipo.",
            "Tu consulta fue trasladada a la doctora.",
            "Passei sua consulta para a equipe.",
            "Le voy a pasar tu reclamo al encargado.",
            "Le paso tu consulta a la doctora.",
            "I've passed this to a colleague for approval. Anything else I can help with?",
            "Your request has been forwarded to our billing team.",
            "I'll escalate this.",
            "Encaminhei seu caso para a equipe.",
            "Vou encaminhar sua dúvida para o gerente.",
            "Ich habe Ihr Anliegen an das Team weitergeleitet.",
            "Ich gebe das an meine Kollegin weiter.",
        ];
        let promises = [
            "Alguien del equipo te va a contactar.",
            "Someone from the team will get back to you.",
            "Nossa equipe vai entrar em contato.",
            "Eine Kollegin meldet sich bei Ihnen.",
        ];
        let offers = ["¿Querés que te pase con una persona?", "I can pass this to a colleague if you like."];
        for (texts, expected) in [
            (&transfers[..], [true, false, false]),
            (&passed_on, [false, true, false]),
            (&promises, [false, false, true]),
            (&offers, [false; 3]),
        ] {
            for text in texts {
                let reading = Reading::of(text);
                assert_eq!([reading.hands_over, reading.passes_on, reading.promises_contact], expected, "{text}");
                assert!(reading.claims.is_empty(), "{text}");
            }
        }
    }

    #[test]
    fn a_claim_has_a_basis_and_may_be_the_agents_own() {
        for (text, basis, own) in [
            ("Te lo agendé.", Basis::Stated, true),
            ("Ya eliminé tus datos.", Basis::Stated, true),
            ("I've booked it.", Basis::Stated, true),
            ("Ich habe den Tisch gebucht.", Basis::Stated, true),
            ("Cancelei sua consulta.", Basis::Stated, true),
            ("Está reservado.", Basis::Stated, false),
            ("Se reservó tu turno.", Basis::Stated, false),
            ("It was booked on May 3.", Basis::Stated, false),
            ("Te esperamos el jueves 7 a las 9:00.", Basis::Implied, false),
            ("You're all set for Monday 10am.", Basis::Implied, false),
            ("A loan car will be waiting for you.", Basis::Implied, false),
            ("That went through.", Basis::Learned, false),
            ("Your booking worked out.", Basis::Learned, false),
        ] {
            let reading = Reading::of(text);
            let claims = reading.claims.iter().map(|claim| (claim.basis, reading.marked("own", claim.tokens.clone())));
            assert_eq!(claims.collect::<Vec<_>>(), [(basis, own)], "{text}");
        }
    }
}
