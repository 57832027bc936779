use recado_api::approvals::Approval;
use recado_api::threads::{
    Contact, HistoryCall, HistoryMessage, Location, Media, Question, Receipt, Rich, SentFile, Speaker, Thread,
    ThreadCounts, TranscriptEntry, UnsettledWrite,
};
use recado_api::{Time, Usd};
use recado_store_client::approvals::ThreadApproval;
use recado_store_client::threads;
use recado_types::conversation::{self, Attachment, Entry, EntryKind, LinkedFile, Place, RichContent};
use recado_types::history::{self, Message};
use recado_types::run::MadeWrite;

use super::{alert, json_or_text, opt_out, person};
use crate::Actor;

pub fn thread(thread: threads::Thread, reader: &Actor) -> Thread {
    let own = |open| {
        approval(ThreadApproval { thread_id: thread.id.clone(), contact: thread.contact.clone(), approval: open })
    };
    Thread {
        approvals: thread.approvals.into_iter().map(own).collect(),
        id: thread.id,
        channel: thread.channel,
        phone_number_id: thread.phone_number_id,
        channel_id: thread.channel_id,
        binding_id: thread.binding_id,
        agent_version_id: thread.version_id,
        contact: contact(thread.contact),
        messages: thread.messages.into_iter().map(message).collect(),
        memory: serde_json::from_str(&thread.knowledge.memory).unwrap_or_default(),
        receipts: thread.knowledge.receipts.into_iter().map(receipt).collect(),
        unsettled_writes: thread.unsettled_writes.into_iter().map(unsettled).collect(),
        muted_at: thread.mute.map(|mute| Time(mute.at)),
        muted_reason: thread.mute.map(|mute| mute.reason),
        muted_cause: thread.mute.and_then(|mute| mute.cause),
        muted_until: thread.mute.and_then(|mute| mute.until).map(Time),
        needs_attention: !thread.attention.is_empty(),
        attention_reason: thread.attention.first().copied(),
        attention_reasons: thread.attention,
        questions: thread
            .questions
            .into_iter()
            .map(|asked| Question { text: asked.text, created_at: Time(asked.at) })
            .collect(),
        alerts: thread.alerts.into_iter().map(alert::delivery).collect(),
        revision: thread.revision,
        unread_count: thread.unread_count,
        awaits_answer: thread.awaits_answer,
        last_emergency_at: thread.urgent_at.map(Time),
        busy: thread.busy,
        route: thread.route,
        preview: thread.preview,
        window_expires_at: thread.window_expires_at.map(Time),
        opt_out: thread.opt_out.map(opt_out),
        assignee: thread.assignee.map(person),
        note_count: thread.note_count,
        cost_usd: (!reader.is_desk()).then_some(Usd(thread.cost)),
        created_at: Time(thread.created_at),
        last_activity_at: Time(thread.active_at),
    }
}

pub fn counts(
    threads::Counts { flagged, emergencies, pending_approvals, failing_alerts }: threads::Counts,
) -> ThreadCounts {
    ThreadCounts { needs_attention: flagged, emergencies, pending_approvals, failing_alerts }
}

pub(super) fn contact(conversation::Contact { phone, claimed_phone, user_id, name }: conversation::Contact) -> Contact {
    Contact { phone, claimed_phone, id: user_id, name }
}

pub fn approval(ThreadApproval { thread_id, contact: whose, approval }: ThreadApproval) -> Approval {
    let (write, (outcome, result)) = (approval.call.write, approval.outcome.unzip());
    Approval {
        id: approval.id,
        thread_id,
        binding_id: approval.binding_id,
        run_id: write.run_id,
        contact: contact(whose),
        tool: write.tool,
        arguments: json_or_text(write.arguments),
        status: approval.status,
        outcome,
        result: result.map(json_or_text),
        reason: approval.reason,
        decided_by_user_id: approval.decided_by,
        decided_at: approval.decided_at.map(Time),
        expires_at: Time(approval.expires_at),
        created_at: Time(approval.created_at),
    }
}

pub fn entry(thread_id: &str, entry: Entry) -> TranscriptEntry {
    let media = |Attachment { kind, filename, .. }| Media {
        kind,
        filename,
        url: format!("/v1/agent-threads/{thread_id}/messages/{}/media", entry.id),
    };
    TranscriptEntry {
        media: entry.attachment.filter(|_| entry.kind != EntryKind::Revoked).map(media),
        rich: entry.rich.and_then(|content| rich(content, &entry.text)),
        retry_id: entry.retry_id,
        id: entry.id,
        thread_id: thread_id.to_owned(),
        source: entry.source,
        author: entry.author.map(person),
        kind: entry.kind,
        text: entry.text,
        status: entry.status,
        error: entry.error,
        run_id: entry.run_id,
        channel_message_id: entry.channel_message_id,
        created_at: Time(entry.written_at),
        recorded_at: Time(entry.created_at),
    }
}

fn rich(content: RichContent, text: &str) -> Option<Rich> {
    Some(match content {
        RichContent::Template(_) => return None,
        RichContent::LocationRequest | RichContent::PhoneRequest => Rich { text: text.to_owned(), ..Rich::default() },
        RichContent::Menu(menu) => Rich {
            text: menu.body,
            choices: menu.options.into_iter().map(|option| option.label).collect(),
            ..Rich::default()
        },
        RichContent::File(LinkedFile { kind, url, filename, caption }) => {
            Rich { text: caption.unwrap_or_default(), file: Some(SentFile { kind, filename, url }), ..Rich::default() }
        }
        RichContent::Location(Place { latitude, longitude, name, address }) => {
            let (latitude, longitude) = (latitude.parse().ok()?, longitude.parse().ok()?);
            Rich { location: Some(Location { latitude, longitude, name, address }), ..Rich::default() }
        }
    })
}

fn message(message: Message) -> HistoryMessage {
    let said = |role, content| HistoryMessage { role, content, tool_calls: Vec::new(), tool_call_id: None };
    match message {
        Message::Customer(customer) => said(Speaker::User, customer.text),
        Message::Business(text) => said(Speaker::Assistant, text),
        Message::Note(text) => said(Speaker::System, text),
        Message::Tool(result) => {
            HistoryMessage { tool_call_id: Some(result.call_id), ..said(Speaker::Tool, result.content) }
        }
        Message::Agent(agent) => {
            let call = |call: history::ToolCall| HistoryCall {
                id: call.id,
                tool: call.tool,
                arguments: json_or_text(call.arguments),
            };
            HistoryMessage {
                tool_calls: agent.calls.into_iter().map(call).collect(),
                ..said(Speaker::Assistant, agent.text)
            }
        }
    }
}

fn unsettled(write: MadeWrite) -> UnsettledWrite {
    UnsettledWrite {
        id: write.id,
        tool: write.tool,
        arguments: json_or_text(write.arguments),
        run_id: write.run_id,
        created_at: Time(write.at),
    }
}

pub(super) fn receipt(receipt: history::Receipt) -> Receipt {
    Receipt {
        action: receipt.action,
        tool: receipt.tool,
        arguments: json_or_text(receipt.arguments),
        result: json_or_text(receipt.outcome),
        run_id: receipt.run_id,
        created_at: Time(receipt.at),
    }
}
