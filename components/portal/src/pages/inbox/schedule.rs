//! What is to be written to the open thread's contact, and what lately was not.

use recado_api::scheduled::{ListScheduled, ScheduledMessage};
use recado_api::threads::Thread;
use recado_types::scheduling::DropReason;

use crate::Result;
use crate::session::Visit;

const WEEK_MS: i64 = 7 * 86_400_000;
const MOST_DROPPED: usize = 5;

#[derive(Default)]
pub struct Schedule {
    /// The soonest first.
    pub waiting: Vec<ScheduledMessage>,
    pub has_more: bool,
    pub dropped: Vec<ScheduledMessage>,
}

impl Schedule {
    pub async fn load(v: &Visit, thread: &Thread) -> Result<Self> {
        if thread.phone_number_id.is_none() {
            return Ok(Self::default());
        }
        let list = async |status| {
            v.api.get::<ListScheduled>(&[], &[("thread_id", &thread.id), ("status", status), ("limit", "10")]).await
        };
        let (waiting, mut dropped) = (list("scheduled").await?, list("dropped").await?.data);
        let since = jiff::Timestamp::now().as_millisecond() - WEEK_MS;
        dropped.retain(|message| message.send_at.0 > since && message.reason != Some(DropReason::Replaced));
        dropped.truncate(MOST_DROPPED);
        Ok(Self { waiting: waiting.data, has_more: waiting.next_cursor.is_some(), dropped })
    }
}
