//! Lays out the conversation for the checks on a reply.

use recado_config::slug::{SEND_FILE, SEND_LOCATION};
use recado_conversation::APPROVED_WRITE;
use recado_conversation::history::{CONTEXT_NOTE, STAFF_NOTE};
use recado_guardrails::reply::{self, Call, Evidence, Outcome, Said, Verdict};
use recado_types::common::{Action, Timestamp};
use recado_types::history::{Message, ToolCall, ToolResult};
use recado_types::run::{CallStatus, MadeWrite};
use serde_json::Value;

use crate::{Turn, prompt};

impl Turn {
    pub(crate) fn check_reply(&self, now: Timestamp, text: &str) -> Verdict {
        let knowledge = &self.input.knowledge;
        // These outlive the history. Those that succeeded and confirm something have receipts.
        let writes = knowledge.writes.iter().filter(|write| write.status == CallStatus::Pending);
        let writes = writes.chain(self.input.held_calls.iter().map(|held| &held.write));
        let mut said: Vec<_> = writes.map(|write| made(write, Outcome::Pending)).collect();
        let hours = self.hours_note(now);
        said.extend((!hours.is_empty()).then_some(Said::Business(&hours)));
        said.extend(self.input.contact.phone.as_deref().map(Said::Customer));
        said.extend(self.open_question().map(|question| Said::Reopened(&question.text)));
        self.gather(&self.input.history, true, &mut said);
        // The history has such a call only as pending.
        let approved =
            |write: &&MadeWrite| write.status == CallStatus::Succeeded && write.id.starts_with(APPROVED_WRITE);
        said.extend(knowledge.writes.iter().filter(approved).map(|write| made(write, Outcome::Done)));
        let turn_start = said.len();
        self.gather(&self.progress.messages, false, &mut said);
        let found = self.passages_found();
        let found = found.iter().map(|(title, text)| (title.as_str(), text.as_str()));
        let whole = self.whole_documents().iter().map(|document| (document.title.as_str(), document.text.as_str()));
        let evidence = Evidence {
            instructions: &prompt::system(&self.plan, self.route(), ""),
            documents: &Vec::from_iter(whole.chain(found)),
            memory: &self.memory,
            receipts: &knowledge.receipts,
            run_id: &self.input.run_id,
            said: &said,
            turn_start,
            now: self.local_time(now),
        };
        reply::check(text, &evidence)
    }

    /// The replies in a turn's own messages are drafts that nobody saw.
    fn gather<'a>(&'a self, messages: &'a [Message], replies_were_sent: bool, said: &mut Vec<Said<'a>>) {
        let mut calls: &[ToolCall] = &[];
        for message in messages {
            said.extend(match message {
                Message::Customer(customer) => Some(Said::Customer(&customer.text)),
                Message::Business(text) => Some(Said::Business(text)),
                Message::Note(note) => {
                    note.strip_prefix(CONTEXT_NOTE).or(note.strip_prefix(STAFF_NOTE)).map(Said::Business)
                }
                Message::Agent(agent) => {
                    calls = &agent.calls;
                    (replies_were_sent && calls.is_empty()).then_some(Said::Agent(&agent.text))
                }
                Message::Tool(result) => {
                    let call = calls.iter().find(|call| call.id == result.call_id);
                    call.and_then(|call| match self.built_in(&call.tool).map(|built_in| built_in.slug) {
                        None => Some(Said::Call(self.call_as_evidence(call, result))),
                        Some(SEND_FILE | SEND_LOCATION) if !result.failed => Some(enclosed(call, result)),
                        Some(_) => None,
                    })
                }
            });
        }
    }

    fn call_as_evidence<'a>(&self, call: &'a ToolCall, result: &'a ToolResult) -> Call<'a> {
        let declaration = self.tools.iter().find(|tool| tool.planned.slug == call.tool).map(|tool| &tool.declaration);
        let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
        let writer = declaration.filter(|declaration| declaration.is_write() && !declaration.only_looks(&call.tool));
        let attempts = writer.map(|writer| writer.confirms_call(&call.tool, &parse(&call.arguments)));
        // The tool may have left the version since, and then only its receipt tells that it wrote.
        let has_receipt = || self.input.knowledge.receipts.iter().any(|receipt| receipt.tool == call.tool);
        let outcome = match () {
            () if result.failed => Outcome::Failed,
            () if writer.is_none() && !has_receipt() => Outcome::Looked,
            () if parse(&result.content)["outcome"] == "pending" => Outcome::Pending,
            () if self.was_held(&call.id) => Outcome::Held,
            () => Outcome::Done,
        };
        let (tool, arguments) = (&call.tool, &call.arguments);
        // A write that confirms nothing backs nothing, but a reply must not pass off its failure either.
        let is_unmet = matches!(outcome, Outcome::Failed | Outcome::Pending);
        let attempts =
            attempts.map(|kinds| if kinds.is_empty() && is_unmet { vec![Action::Registered] } else { kinds });
        Call { tool, arguments, result: &result.content, outcome, attempts: attempts.unwrap_or_default() }
    }

    fn was_held(&self, call_id: &str) -> bool {
        self.progress
            .trace
            .tool_calls
            .iter()
            .any(|traced| traced.id == call_id && traced.status == CallStatus::Repeated)
    }
}

/// It backs "I have sent you the menu". Its arguments are the model's own words, and back nothing.
fn enclosed<'a>(call: &'a ToolCall, result: &'a ToolResult) -> Said<'a> {
    let (outcome, attempts) = (Outcome::Enclosed, vec![Action::Sent]);
    Said::Call(Call { tool: &call.tool, arguments: "{}", result: &result.content, outcome, attempts })
}

fn made(write: &MadeWrite, outcome: Outcome) -> Said<'_> {
    let MadeWrite { tool, arguments, outcome: result, confirms, .. } = write;
    Said::Call(Call { tool, arguments, result, outcome, attempts: confirms.clone() })
}
