//! Weighs a reply against all that the business has said in the conversation.

use jiff::ZonedDateTime;
use recado_types::Named;
use recado_types::common::Action;
use recado_types::history::Receipt;
use serde_json::{Map, Value};

use crate::backing::{Backing, Judge};
use crate::claims::{Basis, Reading};
use crate::figures;
use crate::passage::Passage;
use crate::proofs::Proofs;
use crate::question::Question;

/// Each claim is weighed against every record, so this bounds the time. Later ones are not checked.
const MOST_CLAIMS: usize = 40;

pub struct Evidence<'a> {
    /// The prompt and `reglas`. They source figures, and back no claim: a prompt may quote what to say once it is true.
    pub instructions: &'a str,
    /// The title and Markdown of each passage or document that the model was shown. They back no claim either.
    pub documents: &'a [(&'a str, &'a str)],
    pub memory: &'a Map<String, Value>,
    pub receipts: &'a [Receipt],
    /// Receipts with this id are this turn's.
    pub run_id: &'a str,
    /// The conversation, in order.
    pub said: &'a [Said<'a>],
    /// Where this turn starts in `said`.
    pub turn_start: usize,
    /// In the binding's zone.
    pub now: ZonedDateTime,
}

pub enum Said<'a> {
    Customer(&'a str),
    /// A reply that was sent. It proves only that it was said.
    Agent(&'a str),
    /// The agent's open question from before a reset, whose own sources are gone.
    Reopened(&'a str),
    /// By staff or the business's systems, or the context of such a message.
    Business(&'a str),
    Call(Call<'a>),
}

pub struct Call<'a> {
    pub tool: &'a str,
    pub arguments: &'a str,
    /// What the model was shown.
    pub result: &'a str,
    pub outcome: Outcome,
    /// What it confirms if it succeeds.
    pub attempts: Vec<Action>,
}

impl Call<'_> {
    /// It is not known to have done what it tried.
    pub(crate) fn is_unmet(&self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::Pending)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// A read that succeeded.
    Looked,
    Done,
    /// It was done before, and this turn was given that result again.
    Held,
    /// A file or a place that goes with the reply.
    Enclosed,
    Pending,
    /// Or its outcome is unknown.
    Failed,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Verdict {
    pub claims: Vec<DoubtedClaim>,
    pub figures: Vec<DoubtedFigure>,
    /// The customer is told that they are being transferred. An offer or a question does not count.
    pub hands_over: bool,
    /// A matter is said to be passed to staff.
    pub passes_on: bool,
    /// Staff are said to be getting in touch.
    pub promises_contact: bool,
    /// The agent says that it will find something out and come back.
    pub promises_answer: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DoubtedClaim {
    pub action: Action,
    /// False when a result that could not be read may show it.
    pub blocks: bool,
    /// Its words name the action, and are no mere "see you at 9".
    pub is_stated: bool,
    /// In the reply, in bytes.
    offset: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DoubtedFigure {
    pub text: String,
    /// The evidence gives another figure for the same thing. Otherwise it only has no source.
    pub blocks: bool,
    pub(crate) offset: usize,
}

pub fn check(text: &str, evidence: &Evidence) -> Verdict {
    let reading = Reading::of(text);
    let Reading { hands_over, passes_on, promises_contact, .. } = reading;
    let stated = figures::Stated::of(text, &reading, evidence.now.date());
    let promises_answer = crate::promises::comes_back(&reading);
    let mut verdict = Verdict { hands_over, passes_on, promises_contact, promises_answer, ..Verdict::default() };
    let has_failed = evidence.calls_of_this_turn().any(|(_, call)| call.is_unmet());
    if reading.claims.is_empty() && stated.is_empty() && !has_failed {
        return verdict;
    }
    let (proofs, question) = (Proofs::gather(evidence), Question::new(&evidence.question()));
    if !reading.claims.is_empty() || has_failed {
        let judge = Judge::new(evidence, &proofs, &reading, &question);
        for (index, claim) in reading.claims.iter().enumerate().take(MOST_CLAIMS) {
            let backing = judge.weigh(claim, &Passage::of(text, &reading, index, claim, evidence.now.date()));
            if backing != Backing::Backed {
                let offset = reading.tokens.get(claim.tokens.start).map_or(0, |token| token.offset);
                verdict.claims.push(DoubtedClaim {
                    action: claim.action,
                    blocks: backing == Backing::Lacking,
                    is_stated: claim.basis == Basis::Stated,
                    offset,
                });
            }
        }
        if !verdict.blocks() {
            verdict.claims.extend(judge.hidden_failure().map(|action| DoubtedClaim {
                action,
                blocks: true,
                is_stated: false,
                offset: 0,
            }));
        }
    }
    verdict.figures = stated.doubts(evidence, &proofs, &question);
    verdict
}

impl Verdict {
    /// It must not be sent.
    pub fn blocks(&self) -> bool {
        self.faults().any(|(blocks, _)| blocks)
    }

    /// The model should be asked whether it stands by it.
    pub fn is_in_doubt(&self) -> bool {
        self.faults().any(|(blocks, _)| !blocks)
    }

    /// The kinds of all the doubted claims.
    pub fn kinds(&self) -> Vec<Action> {
        Action::distinct(self.claims.iter().map(|claim| claim.action))
    }

    pub fn unbacked(&self) -> Vec<Action> {
        Action::distinct(self.claims.iter().filter(|claim| claim.blocks).map(|claim| claim.action))
    }

    pub fn unclear(&self) -> Vec<Action> {
        Action::distinct(self.claims.iter().filter(|claim| !claim.blocks).map(|claim| claim.action))
    }

    pub fn contradicted(&self) -> Vec<&str> {
        self.figures.iter().filter(|figure| figure.blocks).map(|figure| figure.text.as_str()).collect()
    }

    pub fn unsourced(&self) -> Vec<&str> {
        self.figures.iter().filter(|figure| !figure.blocks).map(|figure| figure.text.as_str()).collect()
    }

    /// Where each thing that blocks it starts, in bytes.
    pub(crate) fn blocked_offsets(&self) -> impl Iterator<Item = usize> {
        self.faults().filter_map(|(blocks, offset)| blocks.then_some(offset))
    }

    fn faults(&self) -> impl Iterator<Item = (bool, usize)> {
        let claims = self.claims.iter().map(|claim| (claim.blocks, claim.offset));
        claims.chain(self.figures.iter().map(|figure| (figure.blocks, figure.offset)))
    }
}

impl<'a> Evidence<'a> {
    /// With its place in `said`.
    pub(crate) fn calls(&self) -> impl DoubleEndedIterator<Item = (usize, &Call<'a>)> {
        self.said.iter().enumerate().filter_map(|(place, said)| match said {
            Said::Call(call) => Some((place, call)),
            _ => None,
        })
    }

    pub(crate) fn calls_of_this_turn(&self) -> impl DoubleEndedIterator<Item = (usize, &Call<'a>)> {
        self.calls().filter(|(place, _)| *place >= self.turn_start)
    }

    /// What the customer wrote that this turn answers.
    pub(crate) fn question(&self) -> String {
        let written = self.said.iter().skip(self.turn_start).filter_map(|said| match said {
            Said::Customer(text) => Some(*text),
            _ => None,
        });
        written.collect::<Vec<_>>().join("\n")
    }

    /// The agent's replies, the newest first.
    pub(crate) fn replies(&self) -> impl Iterator<Item = &'a str> {
        self.said.iter().rev().filter_map(|said| match said {
            Said::Agent(text) | Said::Reopened(text) => Some(*text),
            _ => None,
        })
    }
}
