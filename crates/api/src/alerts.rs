//! Rules that tell staff when a thread needs a person.

use recado_types::alerting::{AlertStatus, AlertWhen};
use recado_types::conversation::Attention;
use serde_json::Value;

use crate::bindings::Binding;
use crate::{List, Time};

operations! {
    /// Add a rule that tells staff when a thread needs a person
    CreateAlert: POST "/v1/alerts" Full, query crate::DryRun, body NewAlert => 201 Alert;
    /// List alerts
    ListAlerts: GET "/v1/alerts" Full, paged => 200 List<Alert>;
    /// Get an alert
    GetAlert: GET "/v1/alerts/{id}" Full => 200 Alert;
    /// Edit an alert
    UpdateAlert: PATCH "/v1/alerts/{id}" Full, query crate::DryRun, body AlertPatch => 200 Alert;
    /// Delete an alert
    DeleteAlert: DELETE "/v1/alerts/{id}" Full => 204 ();
    /// Send a test through an alert now
    ///
    /// It ignores `reasons`, `after_minutes` and `when`, and is not retried.
    TestAlert: POST "/v1/alerts/{id}/test" Full, body AlertTest => 200 AlertTestResult;
}

dto! {
    pub struct Alert {
        pub id: String,
        pub name: String,
        /// Empty for every reason.
        pub reasons: Vec<Attention>,
        pub after_minutes: u32,
        pub when: AlertWhen,
        pub to: AlertDestination,
        /// Null for all of the tenant's threads.
        pub binding_id: Option<String>,
        /// How many browsers a push would go to. Null for other destinations.
        pub subscribers: Option<u32>,
        pub last_delivered_at: Option<Time>,
        /// Why the last attempt failed. Null if it did not.
        pub last_error: Option<String>,
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct NewAlert {
        pub name: String,
        /// Default: every reason.
        pub reasons: Option<Vec<Attention>>,
        /// It fires this long after the thread was flagged, and only if nobody has acted. Default: 0, at once.
        pub after_minutes: Option<u32>,
        /// By the binding's `params.hours` when the thread was flagged, or when it would fire. Default: `always`.
        pub when: Option<AlertWhen>,
        pub to: AlertDestination,
        /// Only this binding's threads.
        pub binding_id: Option<String>,
    }

    /// One of `tool`, `whatsapp` with `template`, or `push`.
    #[derive(Default, PartialEq)]
    pub struct AlertDestination {
        /// A tool's slug. It gets `reason`, `contact`, `text` and `link`, and `title` if it declares it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub tool: Option<String>,
        /// A phone number of staff's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub whatsapp: Option<String>,
        /// An approved template's name, or an object as for writing first, whose values may hold `{{title}}`,
        /// `{{reason}}`, `{{contact}}`, `{{text}}` and `{{link}}`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub template: Option<Value>,
        /// True sends a Web Push to every subscribed browser.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub push: Option<bool>,
    }

    #[derive(Default)]
    pub struct AlertTest {
        /// Whose secrets and number to use. Default: the alert's own binding, or else the oldest active one.
        pub binding_id: Option<String>,
    }

    pub struct AlertTestResult {
        pub delivered: bool,
        pub error: Option<String>,
    }

    /// One alert about one thread.
    pub struct AlertDelivery {
        pub id: String,
        pub alert_id: String,
        pub name: String,
        pub to: AlertDestination,
        pub reason: Attention,
        /// `cancelled` once somebody has acted first.
        pub status: AlertStatus,
        /// Why the last attempt failed.
        pub error: Option<String>,
        /// How many browsers' push services took it.
        pub browsers: u32,
        pub due_at: Time,
        pub delivered_at: Option<Time>,
    }
}

patch! {
    pub struct AlertPatch {
        pub name: String,
        pub reasons: Option<Vec<Attention>>,
        pub after_minutes: Option<u32>,
        pub when: Option<AlertWhen>,
        pub to: AlertDestination,
        pub binding_id: Option<String>,
    }
}

/// An alert that waits longer is an escalation, and no cover for emergencies.
pub const PROMPT_MINUTES: u32 = 15;

impl Alert {
    pub fn applies_to(&self, binding: &Binding) -> bool {
        self.binding_id.as_ref().is_none_or(|id| *id == binding.id)
    }

    pub fn is_for_emergencies_of(&self, binding: &Binding) -> bool {
        self.applies_to(binding) && (self.reasons.is_empty() || self.reasons.contains(&Attention::Urgency))
    }
}

/// A binding with none is always open.
pub fn has_hours(binding: &Binding) -> bool {
    !binding.params.0["hours"]["weekly"].is_null()
}

/// Whether these alerts tell somebody of the binding's emergencies at any hour.
pub fn cover_emergencies(alerts: &[Alert], binding: &Binding) -> bool {
    let covers = |when| {
        alerts.iter().any(|alert| {
            alert.is_for_emergencies_of(binding)
                && alert.subscribers != Some(0)
                && alert.after_minutes <= PROMPT_MINUTES
                && [AlertWhen::Always, when].contains(&alert.when)
        })
    };
    covers(AlertWhen::Open) && (!has_hours(binding) || covers(AlertWhen::Closed))
}
