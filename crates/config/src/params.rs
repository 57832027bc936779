//! A binding's `params`, as the runtime reads them.

#[cfg(feature = "timezones")]
mod check;
#[cfg(feature = "timezones")]
mod check_reminders;

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use recado_types::common::Language;
use serde::Deserialize;
use serde_json::Value;

use crate::Findings;
use crate::hours::Hours;
use crate::reminders::{FollowUp, QuietHours, Reminder};
#[cfg(feature = "timezones")]
pub use check::check;

pub const KEYS: [&str; 15] = [
    "catchAllAction",
    "capConversacion",
    "inactiveResetDays",
    "handbackHours",
    "wizardEnabled",
    "debounceMs",
    "turnsPerMinute",
    "modelRetrySeconds",
    "transcription",
    "timezone",
    "language",
    "notices",
    "reminders",
    "followUp",
    "quietHours",
];

/// `reglas` may hold anything, but a `params` key there is probably meant to have an effect.
pub fn check_reglas(reglas: &Value) -> Findings {
    let mut findings = Findings::default();
    for (key, _) in findings.entries("reglas", reglas).filter(|(key, _)| KEYS.contains(&key.as_str())) {
        findings.warn(format!("reglas.{key} is only shown to the model. Put it in params for it to take effect."));
    }
    findings
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Params {
    pub catch_all_action: Option<CatchAll>,
    pub cap_conversacion: Option<u32>,
    pub inactive_reset_days: Option<u32>,
    pub handback_hours: Option<u32>,
    pub wizard_enabled: Option<bool>,
    pub debounce_ms: Option<u32>,
    pub turns_per_minute: Option<u32>,
    pub model_retry_seconds: Option<u32>,
    pub transcription: Option<Transcription>,
    pub timezone: Option<String>,
    /// In any shape but that of opening hours, it is a value of the tenant's own.
    pub hours: Option<Value>,
    pub language: Option<Language>,
    pub notices: Option<BTreeMap<Notice, Wording>>,
    /// So are these three, in any shape but their own.
    pub reminders: Value,
    pub follow_up: Value,
    pub quiet_hours: Value,
}

impl Params {
    /// Stored params were checked when they were saved.
    pub fn read(document: &str) -> Self {
        serde_json::from_str(document).unwrap_or_default()
    }

    pub fn opening_hours(&self) -> Option<Hours> {
        Hours::read(self.hours.as_ref()?).ok()
    }

    pub fn reminders(&self) -> Vec<Reminder> {
        Vec::deserialize(&self.reminders).ok().filter(|_| self.timezone.is_some()).unwrap_or_default()
    }

    pub fn follow_up(&self) -> Option<FollowUp> {
        FollowUp::deserialize(&self.follow_up).ok()
    }

    pub fn quiet_hours(&self) -> QuietHours {
        QuietHours::read(&self.quiet_hours).unwrap_or(QuietHours::USUAL)
    }

    /// It knows only UTC, unless the component links the time-zone database.
    pub fn zone(&self) -> TimeZone {
        self.timezone.as_deref().and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
    }
}

/// What to do when a turn cannot produce a reply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CatchAll {
    #[default]
    Escalate,
    Reply,
    Ignore,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transcription {
    pub provider: String,
    pub model: String,
}

/// A fixed text that Recado sends without asking a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Urgency,
    Handoff,
    Failure,
    ConversationCap,
    CostLimit,
    /// Follows a hand-off outside opening hours. `{when}` stands for when staff are back.
    Closed,
    Holding,
    Fallback,
    Unreadable,
    VoiceNote,
    Menu,
    MenuButton,
    OptedOut,
    OptedIn,
    /// The rest are said on calls. These two take the place of any that announces a person.
    Transfer,
    CallBack,
    Filler,
    Goodbye,
    StillThere,
    Busy,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "a text, or an object of texts keyed by es, pt, en or de")]
pub enum Wording {
    Always(String),
    ByLanguage(BTreeMap<Language, String>),
}

impl Wording {
    pub fn in_language(&self, language: Language) -> Option<&str> {
        match self {
            Self::Always(text) => Some(text),
            Self::ByLanguage(texts) => texts.get(&language).map(String::as_str),
        }
    }
}
