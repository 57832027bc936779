//! The strip above every page. No filter narrows it, so an emergency shows wherever its reader is.

use askama::Template;
use recado_api::threads::{CountThreads, ListThreads, Thread, ThreadCounts};

use crate::lang::Lang;
use crate::session::Visit;
use crate::{Result, view, words};

#[derive(Template)]
#[template(path = "desk.html")]
pub struct Desk<'a> {
    l: Lang,
    pub counts: ThreadCounts,
    /// The most recently active.
    emergencies: Vec<Thread>,
    /// That thread shows its own emergency, so the strip names it only while it rings.
    open_id: &'a str,
}

pub async fn show(v: &Visit) -> Result {
    view::html(200, &Desk::load(v, "").await?)
}

impl<'a> Desk<'a> {
    pub async fn load(v: &Visit, open_id: &'a str) -> Result<Self> {
        let counts = v.api.get::<CountThreads>(&[], &[("chat", "false")]).await?;
        let mut emergencies = Vec::new();
        if counts.emergencies > 0 {
            let query = [("attention_reason", "urgency"), ("chat", "false"), ("limit", "10")];
            emergencies = v.api.get::<ListThreads>(&[], &query).await?.data;
        }
        Ok(Self { l: v.l, counts, emergencies, open_id })
    }

    fn newest(&self) -> Option<&Thread> {
        self.emergencies.iter().max_by_key(|thread| (thread.id != self.open_id, thread.last_emergency_at))
    }

    /// Those that are neither the newest nor open.
    fn rest(&self) -> u32 {
        let is_open = self.emergencies.iter().any(|thread| thread.id == self.open_id);
        self.counts.emergencies.saturating_sub(1 + u32::from(is_open))
    }

    /// One for each emergency, so that a second on the same thread rings again.
    fn marks(&self) -> String {
        let mark = |thread: &Thread| format!("{}@{}", thread.id, thread.last_emergency_at.map_or(0, |at| at.0));
        self.emergencies.iter().map(mark).collect::<Vec<_>>().join(" ")
    }
}
