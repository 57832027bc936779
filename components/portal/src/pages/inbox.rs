//! The list of threads beside the open one.

use std::collections::HashSet;

use askama::Template;
use recado_api::bindings::ListBindings;
use recado_api::messages::SendHumanReply;
use recado_api::threads::*;
use recado_types::conversation::Attention;
use serde_json::{Value, json};

use super::timeline::Timeline;
use crate::api::{Problem, link};
use crate::lang::Lang;
use crate::routes::no_such_page;
use crate::session::Visit;
use crate::view::{self, Page, redirect};
use crate::{Result, words};

const PAGE_SIZE: &str = "30";

#[derive(Template)]
#[template(path = "inbox.html")]
struct Inbox<'a> {
    v: &'a Visit,
    l: Lang,
    groups: Vec<Group>,
    bindings: Vec<(String, String)>,
    open: Option<(Thread, Timeline)>,
    refusal: Option<Problem>,
}

struct Group {
    title: &'static str,
    threads: Vec<Thread>,
    more: Option<String>,
}

pub async fn show(v: &Visit, id: Option<&str>) -> Result {
    render(v, id, None).await
}

pub async fn act(v: &Visit, id: &str) -> Result {
    let (api, ids, reason) = (&v.api, &[id], &json!({"reason": "portal"}));
    let settle = async |button: &str| {
        api.send::<SettleWrite>(&[id, v.form.get(button)], &json!({"happened": button == "happened"})).await.map(drop)
    };
    let done = match v.form.get("do") {
        "reply" => api
            .send::<SendHumanReply>(ids, &json!({"text": v.form.get("text"), "source": "HUMAN_PORTAL"}))
            .await
            .map(drop),
        "mute" => api.send::<MuteThread>(ids, reason).await.map(drop),
        "reactivate" => api.send::<ReactivateThread>(ids, reason).await.map(drop),
        "answer" => {
            api.send::<ReactivateThread>(ids, &json!({"reason": "portal", "answer_pending": true})).await.map(drop)
        }
        "reset" => api.send::<ResetMessages>(ids, reason).await.map(drop),
        "seen" => api.send::<UpdateThread>(ids, &json!({"needs_attention": false})).await.map(drop),
        "erase" => return api.get::<DeleteThread>(ids, &[]).await.map(|()| redirect("/portal/inbox")),
        _ if !v.form.get("happened").is_empty() => settle("happened").await,
        _ if !v.form.get("did_not_happen").is_empty() => settle("did_not_happen").await,
        _ => Err(no_such_page(v.l)),
    };
    match done {
        Ok(()) => Ok(redirect(&address(v, id, &[]))),
        Err(problem) => render(v, Some(id), Some(problem.in_place()?)).await,
    }
}

async fn render(v: &Visit, id: Option<&str>, refusal: Option<Problem>) -> Result {
    let mut inbox = Inbox { v, l: v.l, groups: groups(v).await?, bindings: Vec::new(), open: None, refusal };
    if let Some(id) = id {
        let thread = v.api.get::<GetThread>(&[id], &[]).await?;
        let timeline = Timeline::load(v, &thread, v.query.get("before")).await?;
        inbox.open = Some((thread, timeline));
    }
    if !v.query.get("live").is_empty() {
        return view::html(200, &inbox);
    }
    if v.is_builder() {
        let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
        inbox.bindings = bindings.into_iter().map(|binding| (binding.id, binding.name)).collect();
    }
    let mut page = Page::new(v, v.l.t("Inbox", "Bandeja"));
    page.full = true;
    page.status = inbox.refusal.as_ref().map_or(200, |problem| problem.status);
    page.with(&inbox)?.respond()
}

/// Each group is one indexed page of the API, so the cost does not grow with the number of threads.
/// Emergencies have their own, so that newer and lesser troubles cannot push one off the page.
async fn groups(v: &Visit) -> Result<Vec<Group>> {
    let l = v.l;
    let urgent = ("urgent", l.t("Possible emergencies", "Posibles urgencias"), ("attention_reason", "urgency"));
    let waiting = ("flagged", l.t("Needs a person", "Necesita a una persona"), ("needs_attention", "true"));
    let others = ("others", l.t("Conversations", "Conversaciones"), ("needs_attention", "false"));
    let wanted = match v.query.get("show") {
        "urgent" => vec![urgent],
        "waiting" => vec![urgent, waiting],
        "flagged" => vec![waiting],
        "others" => vec![others],
        "muted" => vec![("muted", l.t("Agent muted", "Agente silenciado"), ("muted", "true"))],
        "chats" => vec![("chats", l.t("Playground and API chats", "Chats de prueba y de la API"), ("", ""))],
        _ => vec![urgent, waiting, others],
    };
    let (contact, binding) = (v.query.get("contact").trim(), v.query.get("binding"));
    let (mut groups, mut shown) = (Vec::new(), HashSet::new());
    for (name, title, filter) in wanted {
        let chat = ("chat", if name == "chats" { "true" } else { "false" });
        let place = [("limit", PAGE_SIZE), ("cursor", v.query.get("cursor"))];
        let query = [&[filter, chat, ("contact", contact), ("binding_id", binding)][..], &place].concat();
        let mut page = v.api.get::<ListThreads>(&[], &query).await?;
        // A thread may also move between two of these calls, and is shown once.
        page.data.retain(|thread| {
            (name != "flagged" || thread.attention_reason != Some(Attention::Urgency))
                && shown.insert(thread.id.clone())
        });
        let more = |cursor: String| {
            link("/portal/inbox", &[("show", name), ("contact", contact), ("binding", binding), ("cursor", &cursor)])
        };
        if !page.data.is_empty() || page.next_cursor.is_some() {
            groups.push(Group { title, threads: page.data, more: page.next_cursor.map(more) });
        }
    }
    Ok(groups)
}

/// A thread's address, or with an empty id the list's, keeping the filters.
fn address(v: &Visit, id: &str, extra: crate::api::Query) -> String {
    let kept = ["show", "contact", "binding", "cursor"].map(|name| (name, v.query.get(name)));
    link(format!("/portal/inbox/{id}").trim_end_matches('/'), &[&kept, extra].concat())
}

/// The first few plain fields of a tool's result. Its trace has the rest.
fn facts(result: &Value) -> Vec<(&str, String)> {
    let fields = result.as_object().into_iter().flatten();
    let plain = fields.filter(|(_, value)| value.is_string() || value.is_number());
    plain.take(6).map(|(name, value)| (name.as_str(), crate::form::text(value))).collect()
}

/// A call's arguments, for someone who does not read JSON.
fn spelt_out(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(name, value)| format!("{name}: {}", spelt_out(value))).collect(),
        Value::Array(items) => items.iter().map(spelt_out).collect(),
        plain => return crate::form::text(plain),
    };
    parts.join(", ")
}

impl Inbox<'_> {
    fn href(&self, id: &str) -> String {
        address(self.v, id, &[])
    }

    fn older(&self, id: &str, cursor: &str) -> String {
        address(self.v, id, &[("before", cursor)])
    }

    fn poll(&self) -> String {
        let id = self.open.as_ref().map_or("", |open| &open.0.id);
        address(self.v, id, &[("before", self.v.query.get("before")), ("live", "1")])
    }

    fn tabs(&self) -> [(String, &'static str, bool); 4] {
        let (l, query) = (self.l, &self.v.query);
        [
            ("", l.t("All", "Todas")),
            ("waiting", l.t("Waiting", "En espera")),
            ("muted", l.t("Muted", "Silenciadas")),
            ("chats", l.t("Tests", "Pruebas")),
        ]
        .map(|(show, label)| {
            (
                link("/portal/inbox", &[("show", show), ("binding", query.get("binding"))]),
                label,
                query.get("show") == show,
            )
        })
    }

    fn is_open(&self, thread: &Thread) -> bool {
        self.open.as_ref().is_some_and(|open| open.0.id == thread.id)
    }

    fn is_filtered(&self) -> bool {
        self.href("").contains('?')
    }

    fn waiting(&self) -> usize {
        self.groups.iter().flat_map(|group| &group.threads).filter(|thread| thread.needs_attention).count()
    }

    /// Of WhatsApp's 24-hour window.
    fn time_left(&self, thread: &Thread) -> Option<String> {
        let left = thread.window_expires_at?.0.saturating_sub(jiff::Timestamp::now().as_millisecond());
        let minutes = left / 60_000;
        (left > 0).then(|| format!("{} h {:02} min", minutes / 60, minutes % 60))
    }
}
