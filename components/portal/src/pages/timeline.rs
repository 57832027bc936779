//! A conversation as a chat.

use askama::Template;
use recado_api::Time;
use recado_api::notes::{ListNotes, Note};
use recado_api::runs::{ListRuns, ToolCall};
use recado_api::threads::{ListTranscript, Thread, TranscriptEntry};
use recado_types::Named;
use recado_types::common::Person;
use recado_types::conversation::{DeliveryStatus, EntryKind, FileKind, Source};

use super::sent_file::{self, Whereabouts};
use super::staff;
use crate::lang::Lang;
use crate::medium::Medium;
use crate::session::{self, Visit};
use crate::{Result, view, words};

#[derive(Template)]
#[template(path = "timeline.html")]
pub struct Timeline {
    l: Lang,
    items: Vec<Item>,
    busy: bool,
    medium: Medium,
    /// Where staff post to send a failed message again, or to delete a note.
    act_at: Option<String>,
    /// Where a choice is posted, as if the customer had tapped it.
    choose_at: Option<String>,
    public_url: String,
    pub older: Option<String>,
}

impl askama::filters::HtmlSafe for Timeline {}

enum Item {
    Said(Box<TranscriptEntry>),
    Called(Box<ToolCall>),
    /// With whether the reader may delete it.
    Noted(Note, bool),
}

impl Item {
    /// Within one millisecond, a call comes after the question and before the answer.
    fn place(&self) -> (Time, u8) {
        match self {
            Self::Said(entry) => (entry.recorded_at, if entry.source == Source::Customer { 0 } else { 2 }),
            Self::Called(call) => (call.started_at, 1),
            Self::Noted(note, _) => (note.created_at, 3),
        }
    }
}

impl Timeline {
    pub async fn load(v: &Visit, thread: &Thread, before: &str) -> Result<Self> {
        let query = [("order", "desc"), ("limit", "100"), ("cursor", before)];
        let page = v.api.get::<ListTranscript>(&[&thread.id], &query).await?;
        let items = page.data.into_iter().rev().map(|entry| Item::Said(entry.into())).collect();
        Ok(Self {
            l: v.l,
            items,
            busy: thread.busy,
            medium: Medium::of(thread),
            act_at: None,
            choose_at: None,
            public_url: session::public_url().await,
            older: page.next_cursor,
        })
    }

    pub fn with_actions(self, address: &str) -> Self {
        Self { act_at: Some(address.into()), ..self }
    }

    pub fn with_choices(self, address: &str) -> Self {
        Self { choose_at: Some(address.into()), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// When this page of the transcript starts, if there is an earlier one.
    pub fn start(&self) -> Option<Time> {
        self.older.as_ref().and(self.items.first()).map(|item| item.place().0)
    }

    /// Those of this page, which ends where the next one starts.
    pub async fn with_notes(mut self, v: &Visit, thread: &Thread, end: Option<Time>) -> Result<Self> {
        if thread.note_count == 0 {
            return Ok(self);
        }
        let (start, mut notes) = (self.start(), v.api.all::<ListNotes, _>(&[&thread.id], &[]).await?);
        notes.retain(|note| Some(note.created_at) >= start && end.is_none_or(|end| note.created_at < end));
        for note in notes {
            let place = self.items.iter().rposition(|item| item.place().0 <= note.created_at).map_or(0, |at| at + 1);
            let may_delete = v.is_builder() || note.author.id == v.me.actor.id;
            self.items.insert(place, Item::Noted(note, may_delete));
        }
        Ok(self)
    }

    pub async fn with_tool_calls(mut self, v: &Visit, thread: &Thread) -> Result<Self> {
        let runs = v.api.get::<ListRuns>(&[&thread.id], &[]).await?.data;
        self.items.extend(runs.into_iter().rev().flat_map(|run| run.tool_calls).map(|call| Item::Called(call.into())));
        self.items.sort_by_key(Item::place);
        Ok(self)
    }

    /// A key with no name says less than where the message came from.
    fn author<'a>(&self, entry: &'a TranscriptEntry) -> &'a str {
        match entry.author.as_ref().filter(|author| author.name.is_some() || author.id == Person::OPERATOR) {
            Some(author) => staff::name(&self.l, author),
            None => words::speaker(&self.l, &self.medium, &entry.source),
        }
    }

    /// A test chat's replies go nowhere, and nothing says whether a caller heard one.
    fn mark(&self, entry: &TranscriptEntry) -> Option<DeliveryStatus> {
        entry.status.filter(|status| match self.medium {
            Medium::TestChat => false,
            Medium::Call => *status == DeliveryStatus::Failed,
            _ => true,
        })
    }

    fn can_be_retried(&self, entry: &TranscriptEntry) -> bool {
        let has_failed = entry.status == Some(DeliveryStatus::Failed) && entry.retry_id.is_none();
        has_failed && entry.source != Source::HumanCoexistence && self.medium != Medium::Call
    }
}

fn side(source: &Source) -> &'static str {
    match source {
        Source::Customer => "customer",
        Source::Agent => "agent",
        _ => "person",
    }
}
