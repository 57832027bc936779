//! The open thread: what was said, what it waits for, and what staff can do.

use askama::Template;
use recado_api::Time;
use recado_api::alerts::AlertDelivery;
use recado_api::threads::{GetThread, Thread};
use recado_api::users::{Actor, ListColleagues};
use recado_types::alerting::AlertStatus;
use recado_types::conversation::Attention;
use recado_types::run::ApprovalStatus;
use recado_types::scheduling::OptOutScope;

use super::filter::Filter;
use super::schedule::Schedule;
use crate::api::{Problem, link};
use crate::lang::Lang;
use crate::medium::Medium;
use crate::pages::staff;
use crate::pages::timeline::Timeline;
use crate::session::Visit;
use crate::{Result, facts, view, words};

/// These end by being answered or decided, and not by being seen.
pub const ASKED_OF_STAFF: [Attention; 2] = [Attention::Question, Attention::Approval];

#[derive(Template)]
#[template(path = "conversation.html")]
pub struct Conversation<'a> {
    v: &'a Visit,
    l: Lang,
    thread: Thread,
    medium: Medium,
    timeline: Timeline,
    schedule: Schedule,
    /// The reader first.
    colleagues: Vec<Actor>,
    /// Its own address, to which its forms post.
    address: String,
    /// The revision whose messages the reader has been shown.
    revision: u64,
    is_latest: bool,
    refusal: Option<Problem>,
}

impl<'a> Conversation<'a> {
    /// The thread is read first, so that its revision never covers a message that the transcript lacks.
    pub async fn load(v: &'a Visit, id: &str, refusal: Option<Problem>) -> Result<Self> {
        let (thread, before) = (v.api.get::<GetThread>(&[id], &[]).await?, v.query.get("before"));
        let address = Filter(&v.query).address(&thread.id, &[]);
        let end = v.query.get("until").parse().ok().map(Time);
        let timeline =
            Timeline::load(v, &thread, before).await?.with_actions(&address).with_notes(v, &thread, end).await?;
        let mut colleagues = v.api.all::<ListColleagues, _>(&[], &[]).await?;
        colleagues.sort_by_cached_key(|one| (one.id != v.me.actor.id, one.name.as_deref().map(str::to_lowercase)));
        let is_latest = before.is_empty();
        let revision = if is_latest { thread.revision } else { v.query.get("seen").parse().unwrap_or(0) };
        let schedule = Schedule::load(v, &thread).await?;
        Ok(Self {
            v,
            l: v.l,
            medium: Medium::of(&thread),
            thread,
            timeline,
            schedule,
            colleagues,
            address,
            revision,
            is_latest,
            refusal,
        })
    }

    fn list(&self) -> String {
        Filter(&self.v.query).address("", &[])
    }

    fn older(&self, cursor: &str) -> String {
        let (seen, until) = (self.revision.to_string(), self.timeline.start().map_or(0, |start| start.0).to_string());
        Filter(&self.v.query).address(&self.thread.id, &[("before", cursor), ("until", &until), ("seen", &seen)])
    }

    fn is_assigned_to(&self, colleague: &Actor) -> bool {
        self.thread.assignee.as_ref().is_some_and(|assignee| assignee.id == colleague.id)
    }

    fn templates(&self) -> String {
        let path = format!("{}/templates", self.thread.id);
        Filter(&self.v.query).address(&path, &[("seen", &self.revision.to_string())])
    }

    fn all_scheduled(&self) -> String {
        link("/portal/scheduled", &[("contact", contact_key(&self.thread))])
    }

    fn has_opted_out(&self) -> bool {
        self.thread.opt_out.as_ref().is_some_and(|opt_out| opt_out.scope == OptOutScope::All)
    }

    fn can_be_marked_seen(&self) -> bool {
        self.thread.attention_reasons.iter().any(|reason| !ASKED_OF_STAFF.contains(reason))
    }

    /// The last word of each alert about what still stands. Details has them all.
    fn current_alerts(&self) -> Vec<&AlertDelivery> {
        let stands = |reason| self.thread.attention_reasons.contains(&reason);
        let mut current: Vec<_> = self.thread.alerts.iter().collect();
        current.retain(|alert| match alert.status {
            AlertStatus::Cancelled => false,
            AlertStatus::Failed | AlertStatus::Retrying => stands(alert.reason) || stands(Attention::AlertFailed),
            AlertStatus::Scheduled | AlertStatus::Delivered => stands(alert.reason),
        });
        current.sort_by_key(|alert| (&alert.alert_id, std::cmp::Reverse(alert.due_at)));
        current.dedup_by_key(|alert| alert.alert_id.clone());
        current
    }

    fn time_left(&self) -> Option<String> {
        minutes_left(&self.thread).map(|minutes| format!("{} h {:02} min", minutes / 60, minutes % 60))
    }
}

/// What the API takes as `contact`.
pub fn contact_key(thread: &Thread) -> &str {
    thread.contact.phone.as_deref().or(thread.contact.id.as_deref()).unwrap_or_default()
}

/// Of the 24-hour window.
fn minutes_left(thread: &Thread) -> Option<i64> {
    let left = thread.window_expires_at?.0.saturating_sub(jiff::Timestamp::now().as_millisecond());
    (left > 0).then_some(left / 60_000)
}

/// A call's was never open to staff.
pub fn window_has_closed(thread: &Thread) -> bool {
    let medium = Medium::of(thread);
    medium == Medium::Call || medium.has_a_window() && minutes_left(thread).is_none()
}
