//! How each enum is spelled in the API and in the database.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[cfg(feature = "bindings")]
use crate::{
    alerting::{AlertStatus, AlertWhen},
    common::{Action, Language},
    conversation::{Attention, DeliveryStatus, EntryKind, FileKind, MutedCause, MutedReason, Source},
    plan::ProviderKind,
    run::{ApprovalStatus, CallStatus, RunStatus},
    scheduling::{DropReason, OptOutScope, OptOutSource, ScheduledKind, ScheduledStatus},
};

pub trait Named: Copy + 'static {
    const ALL: &'static [Self];
    const NAMES: &'static [&'static str];

    fn name(self) -> &'static str;

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|case| case.name() == name)
    }

    /// Each once, in order of first mention.
    fn distinct(cases: impl IntoIterator<Item = Self>) -> Vec<Self>
    where
        Self: PartialEq,
    {
        cases.into_iter().fold(Vec::new(), |mut distinct, case| {
            if !distinct.contains(&case) {
                distinct.push(case);
            }
            distinct
        })
    }
}

/// Gives enums their spellings.
#[macro_export]
macro_rules! named {
    ($($kind:ident { $($case:ident = $name:literal),+ $(,)? })+) => {$(
        impl $crate::Named for $kind {
            const ALL: &'static [Self] = &[$(Self::$case),+];
            const NAMES: &'static [&'static str] = &[$($name),+];

            fn name(self) -> &'static str {
                match self { $(Self::$case => $name),+ }
            }
        }
    )+};
}

macro_rules! names {
    ($($kind:ident { $($case:ident = $name:literal),+ $(,)? })+) => {$(
        #[cfg(not(feature = "bindings"))]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $kind { $($case),+ }

        crate::named! { $kind { $($case = $name),+ } }

        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let name = String::deserialize(deserializer)?;
                Self::from_name(&name).ok_or_else(|| de::Error::unknown_variant(&name, Self::NAMES))
            }
        }

        #[cfg(feature = "openapi")]
        impl schemars::JsonSchema for $kind {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($kind).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": Self::NAMES })
            }
        }
    )+};
}

names! {
    Language { Es = "es", Pt = "pt", En = "en", De = "de" }
    Action {
        Booked = "booked", Cancelled = "cancelled", Rescheduled = "rescheduled", Paid = "paid",
        Refunded = "refunded", Sent = "sent", Registered = "registered", Updated = "updated", Deleted = "deleted",
    }
    ProviderKind { Openai = "openai", OpenaiResponses = "openai_responses", Anthropic = "anthropic", Gemini = "gemini" }
    MutedReason {
        Handoff = "handoff", HumanDetected = "human_detected", ConversationCap = "conversation_cap",
        CostThread = "cost_thread", CostTenantDay = "cost_tenant_day", CostTenantMonth = "cost_tenant_month",
        Manual = "manual",
    }
    MutedCause { Urgency = "urgency", Requested = "requested", Failure = "failure" }
    Attention {
        Urgency = "urgency", Handoff = "handoff", LimitReached = "limit_reached", WriteUnknown = "write_unknown",
        SendUnknown = "send_unknown", SendFailed = "send_failed", WindowClosed = "window_closed",
        MessageWithheld = "message_withheld", NoBinding = "no_binding", TurnFailed = "turn_failed",
        Unanswered = "unanswered", SendDelayed = "send_delayed", Restored = "restored", Waiting = "waiting",
        Question = "question", Approval = "approval", AlertFailed = "alert_failed", ApprovalFailed = "approval_failed",
    }
    Source {
        Customer = "CUSTOMER", Agent = "AUTO_AGENT_PLATFORM", HumanCoexistence = "HUMAN_COEXISTENCE",
        HumanPortal = "HUMAN_PORTAL", HumanApi = "HUMAN_API", BusinessApi = "BUSINESS_API",
    }
    DeliveryStatus {
        Queued = "queued", Sending = "sending", Unknown = "unknown", Sent = "sent", Delivered = "delivered",
        Read = "read", Failed = "failed",
    }
    EntryKind {
        Text = "text", Image = "image", Voice = "voice", VoiceTranscribed = "voice_transcribed",
        VoiceUntranscribed = "voice_untranscribed", Unreadable = "unreadable", Silent = "silent", Archive = "archive",
        Revoked = "revoked", Notice = "notice", Template = "template", Menu = "menu", StaffAnswer = "staff_answer",
        ApprovalGranted = "approval_granted", ApprovalRejected = "approval_rejected", ApprovalExpired = "approval_expired",
        Choices = "choices", File = "file", Location = "location", LocationRequest = "location_request",
        PhoneRequest = "phone_request", Automatic = "automatic", Filler = "filler", HangUp = "hang_up",
    }
    FileKind { Image = "image", Audio = "audio", Video = "video", Document = "document" }
    ApprovalStatus { Pending = "pending", Approved = "approved", Rejected = "rejected", Expired = "expired" }
    ScheduledKind { Message = "message", Reminder = "reminder", FollowUp = "follow_up" }
    ScheduledStatus { Scheduled = "scheduled", Sent = "sent", Dropped = "dropped" }
    DropReason {
        Replaced = "replaced", BookingCancelled = "booking_cancelled", BookingMoved = "booking_moved",
        BookingUnclear = "booking_unclear", NoStartTime = "no_start_time", MissingValue = "missing_value",
        OptedOut = "opted_out", TooLate = "too_late", QuietHours = "quiet_hours", Closed = "closed",
        NeedsAttention = "needs_attention", SwitchedOff = "switched_off", Restored = "restored",
    }
    OptOutScope { All = "all", Marketing = "marketing" }
    OptOutSource { Customer = "customer", Agent = "agent", Api = "api", Channel = "channel" }
    AlertWhen { Always = "always", Open = "open", Closed = "closed" }
    AlertStatus {
        Scheduled = "scheduled", Retrying = "retrying", Delivered = "delivered", Failed = "failed", Cancelled = "cancelled",
    }
    RunStatus { Running = "running", Interrupted = "interrupted", Replied = "replied", Muted = "muted", Failed = "failed" }
    CallStatus {
        Running = "running", Succeeded = "succeeded", Pending = "pending", Failed = "failed", Unknown = "unknown",
        Refused = "refused", Repeated = "repeated",
    }
}
