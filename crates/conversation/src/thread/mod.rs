//! A thread's state. Each submodule holds the rules for one way that it changes.

mod arrivals;
mod attention;
mod clock;
mod desk;
mod joining;
mod leases;
mod muting;
mod reporting;
mod resets;
mod spoken;
mod standby;

pub use arrivals::Incoming;
pub use desk::{ApprovalStage, OpenApproval};
pub use leases::{Due, Finish, Hold, LEASE_MS, Lease, MOST_TRIES, OpenRun, Settlement};
use recado_channels::{Kind, Rules};
use recado_config::params::{Notice, Params};
use recado_types::common::{Language, NanoUsd, Timestamp};
use recado_types::conversation::{Attention, Contact, EntryKind, Mute, Question, Utterance};
use recado_types::history::Receipt;
use recado_types::plan::Assignment;
use recado_types::run::Rehearsal;
pub use reporting::{HelpTally, Reported};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::rate::Allowance;
use crate::{Effect, Tally, language, notices};

const PREVIEW_CHARS: usize = 120;

/// Stored as JSON, so its field names are a stored format. A `seq` is a place in the transcript.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    /// It has a column of its own.
    #[serde(skip)]
    pub channel: Kind,
    pub phone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed_phone: Option<String>,
    pub user_id: Option<String>,
    pub name: Option<String>,
    /// The keys of phones and user ids that the contact has left behind.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_keys: Vec<String>,
    /// Other threads of the same person, which were busy when that came out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<String>,
    pub language: Option<Language>,
    pub assigned: Option<Assigned>,
    /// Present on a chat's thread.
    pub rehearsal: Option<Rehearsal>,
    pub preview: String,

    pub mute: Option<Mute>,
    /// The tenant limit in force when it caused the mute.
    pub muted_under_limit: Option<NanoUsd>,
    /// The gravest comes first.
    pub attention_reasons: Vec<Attention>,
    /// Those that stood when staff last acted. Another case of one is news again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub seen_to: Vec<Attention>,
    /// The messages behind `send_failed` that have not been sent again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_ids: Vec<String>,
    /// Only then can it have alerts.
    pub was_flagged: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<OpenApproval>,
    pub revision: u64,
    /// The revision that `asked_seq` came with.
    pub asked_revision: u64,
    pub unread_count: u32,

    pub last_seq: u64,
    /// Entries up to here are in the history, or were cleared with it.
    pub heard_seq: u64,
    pub cleared_seq: u64,
    /// The last entry that wants an answer.
    pub asked_seq: u64,
    pub answered_seq: u64,
    pub resumed_seq: Option<u64>,
    pub untranscribed: u32,

    pub active_at: Timestamp,
    pub customer_at: Option<Timestamp>,
    pub human_at: Option<Timestamp>,
    /// When the customer was last told to call emergency services.
    pub warned_at: Option<Timestamp>,
    pub reactivated_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urgent_at: Option<Timestamp>,
    /// When staff were last alerted of an emergency, unless they have acted since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paged_at: Option<Timestamp>,

    /// When the customer last wrote after a long silence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened_at: Option<Timestamp>,
    /// When the echo that has muted it was written, if that reads like an automatic greeting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub greeting_at: Option<Timestamp>,
    /// When they wrote the last request to stop or start that was acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consent_at: Option<Timestamp>,
    /// Their last message to another app, until that has answered it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standby_seq: Option<u64>,
    /// It has had a reminder, so a cancellation may have one to remove.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_reminded: bool,
    /// The booking whose reminder the customer has tapped, until a booking changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tapped: Option<(Receipt, Timestamp)>,
    /// The follow-up that is scheduled, and the question that it follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follow_up: Option<(String, u64)>,
    /// On a call: it can be put through, as of the caller's last words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub can_transfer: bool,
    /// The business is closed, or nobody picked up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub staff_are_away: bool,
    /// The requests that wait for the answer to the caller's last words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listeners: Option<u32>,
    /// That of the newest request, by which an older one is known however late it comes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trail: Vec<u32>,

    pub conversation: Conversation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reported: Option<Reported>,
    pub cost: NanoUsd,

    pub due_at: Option<Timestamp>,
    pub burst_since: Option<Timestamp>,
    /// What `turnsPerMinute` has left, and how long it holds back the turn that is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pace: Option<(Allowance, Timestamp)>,
    /// The reservation that its turn is waiting to make.
    pub waits_for: Option<NanoUsd>,
    pub fence: u64,
    pub lease: Option<Lease>,
    pub run: Option<OpenRun>,
    /// The last finished run, and the last entry that it took in.
    pub last_run: Option<(String, u64)>,
    /// Workers that died since one last finished its job here.
    pub crashes: u32,

    #[serde(skip)]
    pub effects: Vec<Effect>,
    #[serde(skip)]
    pub tally: Tally,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Assigned {
    pub binding_id: String,
    pub agent_id: String,
    pub version_id: String,
    pub version: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub counted: bool,
    pub replies: u32,
    pub cost: NanoUsd,
    pub route: Option<String>,
    pub menu_offered: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub followed_up: bool,
}

impl Thread {
    pub fn contact(&self) -> Contact {
        Contact {
            phone: self.phone.clone(),
            claimed_phone: self.claimed_phone.clone(),
            user_id: self.user_id.clone(),
            name: self.name.clone(),
        }
    }

    pub fn assign(&mut self, assignment: &Assignment) {
        let earlier = self.assigned.replace(Assigned {
            binding_id: assignment.binding_id.clone(),
            agent_id: assignment.agent_id.clone(),
            version_id: assignment.version_id.clone(),
            version: assignment.version,
        });
        if earlier != self.assigned {
            self.report_takeover(earlier.unwrap_or_default());
        }
    }

    pub fn rules(&self) -> &'static Rules {
        self.channel.rules()
    }

    pub fn window_expires_at(&self) -> Option<Timestamp> {
        Some(self.customer_at? + self.rules().reply_window.as_ref()?.length)
    }

    /// Whether free text may be sent.
    pub fn window_is_open(&self, now: Timestamp) -> bool {
        self.rules().reply_window.is_none() || self.window_expires_at().is_some_and(|expiry| now < expiry)
    }

    pub fn awaits_answer(&self) -> bool {
        self.asked_seq > self.answered_seq
    }

    /// Whether it has work that comes before a turn, and needs no slot.
    pub fn has_errand(&self) -> bool {
        self.untranscribed > 0 || self.has_approved_call()
    }

    /// Whether a turn or an errand is waiting or under way.
    pub fn has_work(&self) -> bool {
        self.due_at.is_some() || self.lease.is_some() || self.has_errand()
    }

    /// When a worker should next look at the thread.
    pub fn wake_at(&self) -> Option<Timestamp> {
        if let Some(lease) = &self.lease {
            return Some(lease.until);
        }
        let own = [self.due_at, self.has_errand().then_some(self.active_at), self.mute.and_then(|mute| mute.until)];
        own.into_iter().chain(self.approvals.iter().map(OpenApproval::expires_at)).flatten().min()
    }

    /// Takes the next place in the transcript.
    pub fn append(&mut self, now: Timestamp, text: &str) -> u64 {
        self.show(text);
        self.active_at = now.max(self.active_at);
        self.append_quietly()
    }

    /// As `append`, for what does not count as activity, like a reaction.
    pub fn append_quietly(&mut self) -> u64 {
        self.last_seq += 1;
        self.last_seq
    }

    pub fn show(&mut self, text: &str) {
        self.preview = text.chars().take(PREVIEW_CHARS).collect();
    }

    pub fn say(&mut self, now: Timestamp, utterance: Utterance) {
        // Whoever scans a list of threads needs the words that caused a notice, not the notice.
        let is_fixed = matches!(utterance.kind, EntryKind::Notice | EntryKind::Filler);
        let shown = if is_fixed { self.preview.clone() } else { utterance.text.clone() };
        let seq = self.append(now, &shown);
        self.effects.push(Effect::Say { seq, utterance });
    }

    fn notice(&self, notice: Notice, params: &Params) -> Utterance {
        notices::utterance(notice, language::of_notices(self.language, self.contact().any_phone(), params), params)
    }

    pub fn emit(&mut self, kind: &'static str, properties: Value) {
        self.effects.push(Effect::Event { kind, properties });
    }
}
