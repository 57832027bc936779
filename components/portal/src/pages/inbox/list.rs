//! The threads, in groups.

use std::collections::HashSet;

use askama::Template;
use recado_api::threads::{ListThreads, Thread, ThreadCounts};
use recado_types::conversation::Attention;

use super::filter::Filter;
use crate::api::Problem;
use crate::lang::Lang;
use crate::medium::Medium;
use crate::pages::staff;
use crate::session::Visit;
use crate::{Result, words};

const PAGE_SIZE: &str = "30";

#[derive(Template)]
#[template(path = "thread_list.html")]
pub struct ThreadList<'a> {
    v: &'a Visit,
    l: Lang,
    filter: Filter<'a>,
    open_id: &'a str,
    groups: Vec<Group>,
    /// Why a search has no results.
    refusal: Option<Problem>,
}

#[derive(Default)]
struct Group {
    /// The `show` that lists it alone.
    name: String,
    title: &'static str,
    condition: (&'static str, &'static str),
    /// Of all its pages.
    count: Option<u32>,
    threads: Vec<Thread>,
    more: Option<String>,
}

impl<'a> ThreadList<'a> {
    /// Each group is one indexed page of the API, so the cost does not grow with the number of threads.
    pub async fn load(v: &'a Visit, counts: &ThreadCounts, open_id: &'a str) -> Result<Self> {
        let filter = Filter(&v.query);
        let mut list = Self { v, l: v.l, filter, open_id, groups: Vec::new(), refusal: None };
        let (mut shown, [from, to]) = (HashSet::new(), filter.period());
        for mut group in if filter.is_search() { vec![results(v.l, filter)] } else { groups(v.l, filter, counts) } {
            let query = [
                group.condition,
                ("chat", if group.name == "chats" { "true" } else { "false" }),
                ("assignee_id", if group.name == "mine" { &v.me.actor.id } else { "" }),
                ("contact", filter.get("contact")),
                ("binding_id", filter.get("binding")),
                ("q", filter.get("q")),
                ("from", &from),
                ("to", &to),
                ("limit", PAGE_SIZE),
                ("cursor", filter.get("cursor")),
            ];
            let mut page = match v.api.get::<ListThreads>(&[], &query).await {
                Err(problem) if filter.is_search() => return Ok(Self { refusal: Some(problem.in_place()?), ..list }),
                page => page?,
            };
            // A thread may also move between two of these calls, and is shown once.
            page.data.retain(|thread| {
                (group.name != "flagged" || thread.attention_reason != Some(Attention::Urgency))
                    && shown.insert(thread.id.clone())
            });
            group.more = page.next_cursor.map(|next| filter.address("", &[("show", &group.name), ("cursor", &next)]));
            group.threads = page.data;
            if !group.threads.is_empty() || group.more.is_some() {
                list.groups.push(group);
            }
        }
        Ok(list)
    }

    /// With only WhatsApp, the room is better left to the names.
    fn names_channels(&self) -> bool {
        self.groups
            .iter()
            .flat_map(|group| &group.threads)
            .any(|thread| !matches!(Medium::of(thread), Medium::WhatsApp | Medium::TestChat))
    }

    fn href(&self, thread: &Thread) -> String {
        self.filter.address(&thread.id, &[])
    }

    fn is_open(&self, thread: &Thread) -> bool {
        thread.id == self.open_id
    }
}

/// Emergencies have their own, so that newer and lesser troubles cannot push one off the page.
fn groups(l: Lang, filter: Filter, counts: &ThreadCounts) -> Vec<Group> {
    let group = |name: &str, title, condition, count: Option<u32>| {
        let count = count.filter(|_| filter.get("contact").is_empty());
        Group { name: name.into(), title, condition, count, ..Group::default() }
    };
    let (emergencies, lesser) = (counts.emergencies, counts.needs_attention.saturating_sub(counts.emergencies));
    let urgent = l.t("Possible emergencies", "Posibles urgencias");
    let urgent = group("urgent", urgent, ("attention_reason", "urgency"), Some(emergencies));
    let flagged = l.t("Needs a person", "Necesita a una persona");
    let flagged = group("flagged", flagged, ("needs_attention", "true"), Some(lesser));
    let others = group("others", l.t("Conversations", "Conversaciones"), ("needs_attention", "false"), None);
    match filter.get("show") {
        "urgent" => vec![urgent],
        "waiting" => vec![urgent, flagged],
        "flagged" => vec![flagged],
        "others" => vec![others],
        "mine" => vec![group("mine", l.t("Assigned to me", "Asignadas a mí"), ("", ""), None)],
        "muted" => vec![group("muted", l.t("Agent muted", "Agente silenciado"), ("muted", "true"), None)],
        "chats" => vec![group("chats", l.t("Playground and API chats", "Chats de prueba y de la API"), ("", ""), None)],
        _ => vec![urgent, flagged, others],
    }
}

/// A search is a scan, so it is one group. It keeps to the tab that it was made in.
fn results(l: Lang, filter: Filter) -> Group {
    let condition = match filter.tab() {
        "waiting" => ("needs_attention", "true"),
        "muted" => ("muted", "true"),
        _ => ("", ""),
    };
    Group { name: filter.tab().into(), title: l.t("Results", "Resultados"), condition, ..Group::default() }
}
