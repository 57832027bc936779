//! Whether each number can send and receive.

use anyhow::Result;
use recado_api::Time;
use recado_api::bindings::Binding;
use recado_api::checks::{CheckOutcome, CheckPhoneNumber, NumberCheck};
use recado_api::phone_numbers::{Hold, PhoneNumber};

use super::{Examination, REACH, Status, answers};
use crate::output;

const TOKEN: &str = "Check config.phone_number_id, and set config.access_token to a system user's token from Meta that \
    does not expire and has whatsapp_business_messaging.";
const SECRET: &str = "Set config.app_secret to that of the Meta app that sends the number's webhooks.";
const AT_META: &str =
    "Mend it in WhatsApp Manager, or register the number with `recado numbers connect NUMBER --pin PIN`.";

impl Examination<'_> {
    pub(super) async fn numbers(&mut self, numbers: &[PhoneNumber], bindings: &[Binding]) -> Result<()> {
        for number in numbers {
            let check = format!("number {}", number.number);
            let found = self.client.call::<CheckPhoneNumber>().at([&number.id]).send().await?;
            self.number(&check, number, &found);
            if !bindings.iter().any(|binding| binding.active && answers(binding, number)) {
                self.add(&check, Status::Warning, "no active binding answers it", "Add one under `bindings`.");
            }
        }
        Ok(())
    }

    fn number(&mut self, check: &str, number: &PhoneNumber, found: &NumberCheck) {
        let standing = [("status", &found.status), ("sending", &found.can_send_message)];
        let standing: String =
            standing.iter().filter_map(|(what, said)| Some(format!("; {what} {}", said.as_ref()?))).collect();
        let remedy = match () {
            () if found.detail.contains("app_secret") => SECRET,
            () if standing.is_empty() && number.held.is_none() => TOKEN,
            () => AT_META,
        };
        let (status, remedy) = match found.outcome {
            CheckOutcome::Accepted => (Status::Ok, ""),
            CheckOutcome::Refused | CheckOutcome::Missing => (Status::Failed, remedy),
            CheckOutcome::Unreachable => (Status::Failed, REACH),
            CheckOutcome::Unclear if remedy == TOKEN => {
                (Status::Warning, "That says nothing about the token. Try again.")
            }
            CheckOutcome::Unclear => (Status::Warning, remedy),
        };
        self.add(check, status, format!("{}{standing}", found.detail), remedy);

        if let Some(hold) = &number.held {
            self.add(check, Status::Failed, held(hold), AT_META);
        }
        let is_the_hold = |problem: &&String| number.held.as_ref().is_some_and(|hold| problem.ends_with(&hold.error));
        for problem in found.problems.iter().filter(|problem| !is_the_hold(problem)) {
            self.add(check, Status::Warning, problem, if problem.contains("signature") { SECRET } else { AT_META });
        }
        self.add(check, Status::Note, last_webhooks(found.last_webhook_accepted_at, found.last_webhook_refused_at), "");
        if !found.not_tested.is_empty() {
            self.add(check, Status::Note, format!("not tested: {}", found.not_tested.join("; ")), "");
        }
    }
}

pub(super) fn held(hold: &Hold) -> String {
    format!("it is held, and no turn runs, until a try at {}: {}", output::time(hold.retry_at), hold.error)
}

pub(super) fn last_webhooks(accepted: Option<Time>, refused: Option<Time>) -> String {
    let [accepted, refused] = [accepted, refused].map(|time| time.map_or("never".to_owned(), output::time));
    format!("last webhook accepted: {accepted}; refused: {refused}")
}
