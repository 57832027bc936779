//! What goes into the model's working history, and what falls out of it.

use recado_types::common::Timestamp;
use recado_types::conversation::{Attachment, Entry, EntryKind, Source};
use recado_types::history::{AgentMessage, CustomerMessage, Message, ToolCall, ToolResult};
use recado_types::run::{CallStatus, Checkpoint, Knowledge, OpenQuestion, Progress};

use serde_json::{Map, Value};

use crate::Reset;
use crate::consent::may_give_up_a_booking;

const MOST_BYTES: usize = 64 * 1024;
const MOST_MESSAGES: usize = 120;
/// However long a thread was muted, a turn takes in only this many of its entries.
pub const MOST_UNREAD: usize = 100;
const QUESTION_CHARS: usize = 1000;

/// Starts the note that follows a business's message.
pub const CONTEXT_NOTE: &str = "Context of the message above: ";
/// Starts the note with staff's own words for the agent.
pub const STAFF_NOTE: &str = "Staff wrote this to you, and the customer has not seen it: ";
pub const OPTED_OUT: &str = "The business will no longer write first to this customer, so they get no reminders. Recado \
    tells them so itself: do not mention it, and answer anything else that they asked.";
const MAY_BE_CANCELLING: &str = "They may have meant to cancel a booking. If they have one, ask, and cancel nothing \
    until they say so.";
const OPTED_IN: &str = "The business may write first to this customer again. Recado tells them so itself: do not mention \
    it, and answer anything else that they asked.";
/// Ways to ask without a question mark.
const REQUESTS: [&str; 12] = [
    "decime",
    "dime ",
    "avisame",
    "avísame",
    "confirmame",
    "confírmame",
    "me avis",
    "me diga",
    "let me know",
    "please confirm",
    "bitte bestätig",
    "bescheid",
];

pub(crate) const CUT_OFF: &str = r#"{"success":false,"outcome":"unknown","error":"This call was cut off, and may or may not have taken effect. Do not repeat it."}"#;
const NEVER_RAN: &str = r#"{"success":false,"error":"This call was not made."}"#;

/// What the agent remembers of a thread.
#[derive(Debug, Clone, Default)]
pub struct History {
    pub messages: Vec<Message>,
    pub knowledge: Knowledge,
}

pub(crate) fn join(older: &mut Knowledge, newer: Knowledge) {
    let memory = |knowledge: &Knowledge| serde_json::from_str::<Map<_, _>>(&knowledge.memory).unwrap_or_default();
    older.memory = Value::Object(memory(older).into_iter().chain(memory(&newer)).collect()).to_string();
    older.receipts.extend(newer.receipts);
    older.writes.extend(newer.writes);
}

/// The channel's id for its picture or PDF.
pub fn shown_file(entry: &Entry) -> Option<&str> {
    let is_pdf = entry.attachment.as_ref().is_some_and(Attachment::is_pdf);
    entry.media_id.as_deref().filter(|_| entry.kind == EntryKind::Image || is_pdf)
}

/// A transcript entry as the model sees it.
pub fn messages_of(entry: &Entry) -> Vec<Message> {
    if entry.source == Source::Customer {
        let text = entry.aside.as_ref().map_or_else(|| entry.text.clone(), |aside| format!("{aside}\n{}", entry.text));
        let image_id = shown_file(entry).map(str::to_owned);
        let note = entry.consent.map(|consent| Message::Note(if consent.stops { OPTED_OUT } else { OPTED_IN }.into()));
        let is_doubtful =
            entry.consent.is_some_and(|consent| consent.stops && !consent.is_all) && may_give_up_a_booking(&entry.text);
        let doubt = is_doubtful.then(|| Message::Note(MAY_BE_CANCELLING.into()));
        return [Message::Customer(CustomerMessage { text, image_id })].into_iter().chain(note).chain(doubt).collect();
    }
    if entry.kind.is_news() {
        let words = (!entry.text.is_empty()).then(|| format!("{STAFF_NOTE}{}", entry.text));
        return entry.aside.clone().into_iter().chain(words).map(Message::Note).collect();
    }
    let context = entry.aside.iter().map(|aside| Message::Note(format!("{CONTEXT_NOTE}{aside}")));
    [Message::Business(entry.text.clone())].into_iter().chain(context).collect()
}

/// The calls of the model's last message that have no result yet.
pub fn open_calls(messages: &[Message]) -> &[ToolCall] {
    let results = messages.iter().rev().take_while(|message| matches!(message, Message::Tool(_))).count();
    match messages.iter().rev().nth(results) {
        Some(Message::Agent(agent)) => agent.calls.get(results..).unwrap_or_default(),
        _ => &[],
    }
}

/// Adds a turn to the history, without what the customer never saw: blocked drafts, their corrections, and text
/// written beside tool calls.
pub fn absorb(history: &mut Vec<Message>, progress: &Progress) {
    let mut after_draft = false;
    for message in &progress.messages {
        match message {
            Message::Agent(agent) if agent.calls.is_empty() => {}
            Message::Agent(agent) => {
                history.push(Message::Agent(AgentMessage {
                    text: String::new(),
                    calls: agent.calls.clone(),
                    vendor_state: None,
                }));
            }
            Message::Note(_) if after_draft => {}
            Message::Customer(customer) => {
                history.push(Message::Customer(CustomerMessage { text: customer.text.clone(), image_id: None }));
            }
            other => history.push(other.clone()),
        }
        after_draft = matches!(message, Message::Agent(agent) if agent.calls.is_empty());
    }
}

/// Gives every call its result, when the turn will make no more of them.
pub fn close_open_calls(progress: &mut Progress) {
    for call in open_calls(&progress.messages).to_vec() {
        let journalled = progress
            .trace
            .tool_calls
            .iter_mut()
            .find(|traced| traced.id == call.id && traced.status == CallStatus::Running);
        let content = if journalled.is_some() { CUT_OFF } else { NEVER_RAN }.to_owned();
        if let Some(traced) = journalled {
            (traced.status, traced.outcome) = (CallStatus::Unknown, content.clone());
        }
        progress.messages.push(Message::Tool(ToolResult { call_id: call.id, tool: call.tool, content, failed: true }));
    }
}

/// Keeps the question that ends a history which is being cleared, so that a later "yes" is understood.
pub fn keep_open_question(knowledge: &mut Knowledge, history: &[Message], reset: &Reset, at: Timestamp) {
    knowledge.open_question = match (reset, history.last()) {
        (Reset::Manual { .. }, _) => None,
        (_, None) => knowledge.open_question.take(),
        (_, Some(Message::Agent(reply))) if asks(&reply.text) => {
            let text = reply.text.chars().skip(reply.text.chars().count().saturating_sub(QUESTION_CHARS)).collect();
            Some(OpenQuestion { text, at })
        }
        _ => None,
    };
}

pub fn asks(reply: &str) -> bool {
    let reply = reply.to_lowercase();
    reply.split_whitespace().any(|word| word.contains(['?', '¿', '？', '؟']) && !word.contains("://"))
        || REQUESTS.iter().any(|request| reply.contains(request))
}

/// For retention: keeps the history from the customer's last `count` messages on.
pub fn keep_last_questions(history: &mut Vec<Message>, count: usize) {
    let questions = history.iter().enumerate().rev().filter(|(_, message)| matches!(message, Message::Customer(_)));
    history.drain(..questions.take(count).last().map_or(history.len(), |(index, _)| index));
}

/// A worker that is refused leave to write must not leave the write in the journal, where it would read as cut off.
pub fn without_journalled_write(checkpoint: &Checkpoint) -> Checkpoint {
    let mut checkpoint = checkpoint.clone();
    checkpoint.progress.trace.tool_calls.pop_if(|traced| traced.status == CallStatus::Running);
    if let Some(knowledge) = &mut checkpoint.knowledge {
        knowledge.writes.retain(|write| write.status != CallStatus::Running);
    }
    checkpoint
}

/// Past the limits it cuts well below them, so that vendors can cache the same prefix for several turns.
pub fn trim(history: &mut Vec<Message>) {
    if history.len() > MOST_MESSAGES || history.iter().map(size).sum::<usize>() > MOST_BYTES {
        keep_newest(history, MOST_MESSAGES * 2 / 3, MOST_BYTES * 2 / 3);
    }
}

/// For a model whose context is smaller than the limits.
pub fn halve(history: &mut Vec<Message>) {
    keep_newest(history, history.len() / 2, history.iter().map(size).sum::<usize>() / 2);
}

/// Drops the oldest whole turns until the rest fits. The last turn always stays.
fn keep_newest(history: &mut Vec<Message>, most_messages: usize, most_bytes: usize) {
    let (mut cut, mut bytes) = (None, 0);
    for (index, message) in history.iter().enumerate().rev() {
        bytes += size(message);
        if cut.is_some() && (bytes > most_bytes || history.len() - index > most_messages) {
            break;
        }
        if matches!(message, Message::Customer(_)) {
            cut = Some(index);
        }
    }
    history.drain(..cut.unwrap_or(0));
}

fn size(message: &Message) -> usize {
    match message {
        Message::Customer(customer) => customer.text.len(),
        Message::Agent(agent) => agent.text.len() + agent.calls.iter().map(|call| call.arguments.len()).sum::<usize>(),
        Message::Business(text) | Message::Note(text) => text.len(),
        Message::Tool(result) => result.content.len(),
    }
}
