//! Whether a person is told when a thread needs one.

use recado_api::alerts::{Alert, PROMPT_MINUTES, cover_emergencies, has_hours};
use recado_api::bindings::Binding;
use recado_types::alerting::AlertWhen;

use super::{Examination, Status};

const ADD_ONE: &str = "Add one under `alerts` in recado.yaml, with `urgency` among its `reasons` or with none, and run \
    `recado apply`.";
const SUBSCRIBE: &str = "Turn on notifications in the portal, on a phone or computer that staff keep near.";
const HASTEN: &str = "Add an alert with no `after_minutes`.";
const WIDEN: &str = "Give it `when: always`, or add an alert for the other hours.";

impl Examination<'_> {
    /// A binding that only chat can reach is still being tried out, so its gap is only a warning.
    pub(super) fn emergencies(&mut self, binding: &Binding, alerts: &[Alert], has_customers: bool) {
        let check = format!("emergencies of {}", binding.name);
        if cover_emergencies(alerts, binding) {
            return self.add(&check, Status::Ok, "an alert covers them at any hour", "");
        }
        let (mut causes, mut remedies) = (Vec::new(), Vec::new());
        for alert in alerts.iter().filter(|alert| alert.is_for_emergencies_of(binding)) {
            for (cause, remedy) in shortfalls(alert, has_hours(binding)) {
                causes.push(format!("the alert {} {cause}", alert.name));
                remedies.extend((!remedies.contains(&remedy)).then_some(remedy));
            }
        }
        let status = if has_customers { Status::Failed } else { Status::Warning };
        match causes.is_empty() {
            true => self.add(&check, status, "no alert tells anybody of one", ADD_ONE),
            false => self.add(&check, status, causes.join("; "), remedies.join(" ")),
        }
    }

    pub(super) fn failing_alerts(&mut self, alerts: &[Alert]) {
        for alert in alerts {
            let Some(error) = &alert.last_error else { continue };
            let mend = match (&alert.to.tool, &alert.to.whatsapp) {
                (Some(slug), _) => format!("Check the tool {slug}, and the binding's secrets that it reads."),
                (None, Some(_)) => "Check the number, and that Meta has approved the template in that language.".into(),
                (None, None) => SUBSCRIBE.into(),
            };
            let remedy =
                format!("{mend} Then POST /v1/alerts/{}/test, which clears this if it is delivered.", alert.id);
            self.add(
                &format!("alert {}", alert.name),
                Status::Failed,
                format!("its last attempt failed: {error}"),
                remedy,
            );
        }
    }
}

/// Why an alert for emergencies leaves some untold, and the remedy for each cause.
fn shortfalls(alert: &Alert, has_hours: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
    let unheard = (alert.subscribers == Some(0)).then_some(("is a push that no browser has subscribed to", SUBSCRIBE));
    let hours = match (alert.when, has_hours) {
        (AlertWhen::Always, _) | (AlertWhen::Open, false) => None,
        (AlertWhen::Open, true) => Some("holds only while open"),
        (AlertWhen::Closed, true) => Some("holds only while closed"),
        (AlertWhen::Closed, false) => {
            Some("holds only while closed, and a binding with no params.hours is always open")
        }
    };
    let late = (alert.after_minutes > PROMPT_MINUTES).then_some(("waits too long for an emergency", HASTEN));
    unheard.into_iter().chain(late).chain(hours.map(|cause| (cause, WIDEN)))
}
