//! The list of threads beside the open one.

pub mod actions;
pub mod approvals;
mod conversation;
pub mod export;
mod filter;
mod list;
pub mod media;
mod schedule;
pub mod templates;

use askama::Template;
use recado_api::bindings::ListBindings;
use recado_api::threads::{CountThreads, ThreadCounts};

use self::conversation::Conversation;
use self::filter::Filter;
use self::list::ThreadList;
use super::desk::Desk;
use crate::Result;
use crate::api::{Problem, link};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{self, Html, Page};

#[derive(Template)]
#[template(path = "inbox.html")]
struct Inbox<'a> {
    v: &'a Visit,
    l: Lang,
    filter: Filter<'a>,
    counts: ThreadCounts,
    bindings: Vec<(String, String)>,
    list: Option<Html>,
    conversation: Option<Html>,
    /// Where to ask for news.
    poll: String,
}

struct Tab {
    href: String,
    label: &'static str,
    count: u32,
    is_current: bool,
}

pub async fn show(v: &Visit, id: Option<&str>) -> Result {
    render(v, id, None).await
}

async fn render(v: &Visit, id: Option<&str>, refusal: Option<Problem>) -> Result {
    let (filter, open_id, is_poll) = (Filter(&v.query), id.unwrap_or_default(), !v.query.get("live").is_empty());
    let status = refusal.as_ref().map_or(200, |problem| problem.status);
    let conversation = match id {
        Some(id) => Some(Html::of(&Conversation::load(v, id, refusal).await?)?),
        None => None,
    };
    let desk = Desk::load(v, open_id).await?;
    let counts = counts(v, filter, &desk.counts).await?;
    // A search is a scan, so its results stand until the page is loaded again.
    let list = match is_poll && filter.is_search() {
        true => None,
        false => Some(Html::of(&ThreadList::load(v, &counts, open_id).await?)?),
    };
    let [before, until, seen] = ["before", "until", "seen"].map(|name| (name, v.query.get(name)));
    let poll = filter.address(open_id, &[before, until, seen, ("live", "1")]);
    let mut inbox = Inbox { v, l: v.l, filter, counts, bindings: Vec::new(), list, conversation, poll };
    if is_poll {
        return Ok(view::fragments(&[Html::of(&desk)?, Html::of(&inbox)?]));
    }
    if v.is_builder() {
        let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
        inbox.bindings = bindings.into_iter().map(|binding| (binding.id, binding.name)).collect();
    }
    let mut page = Page::new(v, v.l.t("Inbox", "Bandeja"));
    (page.full, page.status) = (true, status);
    (page.desk, page.address) = (Some(Html::of(&desk)?), Some(v.address.clone()));
    page.with(&inbox)?.respond()
}

/// Each as the list that it leads to has it: threads by binding, and approvals with those of test chats.
async fn counts(v: &Visit, filter: Filter<'_>, whole: &ThreadCounts) -> Result<ThreadCounts> {
    let mut counts = match filter.get("binding") {
        "" => whole.clone(),
        binding => v.api.get::<CountThreads>(&[], &[("chat", "false"), ("binding_id", binding)]).await?,
    };
    // A builder who tries an approval in the playground looks for it here.
    if whole.pending_approvals > 0 || v.is_builder() || filter.get("show") == "chats" {
        counts.pending_approvals = v.api.get::<CountThreads>(&[], &[]).await?.pending_approvals;
    }
    Ok(counts)
}

impl Inbox<'_> {
    fn tabs(&self) -> Vec<Tab> {
        let (l, filter) = (self.l, self.filter);
        [
            ("", l.t("All", "Todas"), 0),
            ("waiting", l.t("Waiting", "En espera"), self.counts.needs_attention),
            ("mine", l.t("Mine", "Mías"), 0),
            ("muted", l.t("Muted", "Silenciadas"), 0),
            ("chats", l.t("Tests", "Pruebas"), 0),
        ]
        .into_iter()
        .filter(|tab| tab.0 != "mine" || self.v.is_user())
        .map(|(show, label, count)| Tab {
            href: link("/portal/inbox", &[("show", show), ("binding", filter.get("binding"))]),
            label,
            count,
            is_current: filter.get("show") == show,
        })
        .collect()
    }
}
