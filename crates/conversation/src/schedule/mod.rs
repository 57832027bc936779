//! What waits for its time: the business's own messages, reminders of bookings, and follow-ups.

pub(crate) mod commands;
mod follow_up;
mod release;
mod reminders;
pub mod timing;
mod values;

use recado_channels::{Catalogue, Kind};
use recado_types::common::Timestamp;
use recado_types::scheduling::{
    Draft, DropReason, OptOutScope, Scheduled, ScheduledContent, ScheduledKind, ScheduledStatus,
};
use serde_json::json;

use crate::State;

/// For one contact. A reminder is scheduled all the same.
const MOST_SCHEDULED: usize = 100;

#[derive(Debug, Clone, Default)]
pub struct Schedule {
    /// Those that are scheduled, and of bookings still to come the reminders that were sent or lost to an opt-out.
    pub messages: Vec<Scheduled>,
    pub opt_out: Option<OptOutScope>,
}

/// What the customer would read, as far as that is known.
pub fn text_of(draft: &Draft, channel: Kind, catalogue: Catalogue) -> String {
    match draft {
        Draft::Text(text) => text.clone(),
        Draft::Template(template) => {
            let (template, fill) = (serde_json::from_str(template).unwrap_or_default(), channel.rules().template);
            let filled = fill(&template, catalogue).or_else(|_| fill(&template, &|_, _| None));
            filled.map(|filled| filled.utterance.text).unwrap_or_default()
        }
    }
}

impl State {
    fn waiting(&mut self) -> Vec<Scheduled> {
        let all = self.loaded_schedule().messages.iter();
        all.filter(|message| message.status == ScheduledStatus::Scheduled).cloned().collect()
    }

    fn new_scheduled(&self, kind: ScheduledKind, content: ScheduledContent, when: [Timestamp; 2]) -> Scheduled {
        Scheduled {
            id: self.new_id("sch"),
            binding_id: self.thread.assigned.as_ref().map(|assigned| assigned.binding_id.clone()).unwrap_or_default(),
            kind,
            key: None,
            content,
            status: ScheduledStatus::Scheduled,
            reason: None,
            message_id: None,
            send_at: when[0],
            expires_at: when[1],
            created_at: self.now,
        }
    }

    fn save_scheduled(&mut self, message: Scheduled) {
        self.forget_scheduled(&message.id);
        if message.status != ScheduledStatus::Dropped {
            self.loaded_schedule().messages.push(message.clone());
        }
        self.commit.scheduled.push(message);
    }

    fn forget_scheduled(&mut self, id: &str) {
        self.commit.scheduled.retain(|other| other.id != id);
        self.schedule.iter_mut().for_each(|schedule| schedule.messages.retain(|other| other.id != id));
    }

    fn drop_scheduled(&mut self, message: Scheduled, reason: DropReason) {
        let properties =
            json!({ "scheduled_message_id": message.id, "kind": message.kind, "key": message.key, "reason": reason });
        self.emit("scheduled.dropped", properties);
        self.thread.follow_up.take_if(|(id, _)| *id == message.id);
        self.save_scheduled(Scheduled { status: ScheduledStatus::Dropped, reason: Some(reason), ..message });
    }

    fn delete_scheduled(&mut self, id: &str) {
        self.forget_scheduled(id);
        self.thread.follow_up.take_if(|(own, _)| own == id);
        self.commit.unscheduled.push(id.to_owned());
    }
}
