//! Every client at a glance: what waits for a person, what is broken, and what has been spent.

use std::cmp::Reverse;

use askama::Template;
use recado_api::Usd;
use recado_api::overview::{GetOverview, TenantOverview, WaitingThread};
use recado_types::conversation::Attention;

use super::{Console, HOME, client_address, enter_button};
use crate::lang::Lang;
use crate::view::{self, Button, Html};
use crate::{Result, words};

/// Beyond the emergencies, which are all listed.
const MOST_WAITING: usize = 20;

type Waiting<'a> = (&'a TenantOverview, &'a WaitingThread);

#[derive(Template)]
#[template(path = "console/overview.html")]
struct Overview<'a> {
    l: Lang,
    clients: &'a [TenantOverview],
    waiting: Vec<Waiting<'a>>,
    /// Those that wait and are not listed.
    unlisted: usize,
}

/// The emergencies, above every page of the console.
#[derive(Template)]
#[template(path = "console/strip.html")]
struct Strip<'a> {
    l: Lang,
    waiting: u32,
    count: u32,
    emergencies: Vec<Waiting<'a>>,
}

pub async fn show(console: &Console) -> Result {
    let (l, clients) = (console.l, load(console).await?);
    let (strip, mut waiting) = (Strip::of(l, &clients), waiting(&clients));
    waiting.truncate(strip.emergencies.len() + MOST_WAITING);
    let unlisted = (strip.waiting as usize).saturating_sub(waiting.len());
    let overview = Overview { l, clients: &clients, waiting, unlisted };
    if !console.query.get("live").is_empty() {
        return Ok(view::fragments(&[Html::of(&strip)?, Html::of(&overview)?]));
    }
    let mut page = console.page(l.t("Clients", "Clientes"));
    page.desk = Some(Html::of(&strip)?);
    page.action(Button::link(l.t("New client", "Nuevo cliente"), format!("{HOME}/clients/new")).primary())?
        .with(&overview)?
        .respond()
}

pub async fn strip(console: &Console) -> Result {
    view::html(200, &Strip::of(console.l, &load(console).await?))
}

/// Every page of them, since an emergency may be on the last.
async fn load(console: &Console) -> Result<Vec<TenantOverview>> {
    let mut clients = console.api.all::<GetOverview, _>(&[], &[]).await?;
    clients.sort_by_cached_key(|client| (Reverse(client.counts.emergencies > 0), client.tenant.name.to_lowercase()));
    Ok(clients)
}

fn is_emergency(thread: &WaitingThread) -> bool {
    thread.attention_reason == Attention::Urgency
}

/// Emergencies first, then those that have been silent longest.
fn waiting(clients: &[TenantOverview]) -> Vec<Waiting<'_>> {
    let mut all: Vec<_> =
        clients.iter().flat_map(|client| client.waiting.iter().map(move |thread| (client, thread))).collect();
    all.sort_by_key(|(_, thread)| (!is_emergency(thread), thread.last_activity_at));
    all
}

impl<'a> Strip<'a> {
    fn of(l: Lang, clients: &'a [TenantOverview]) -> Self {
        Self {
            l,
            waiting: clients.iter().map(|client| client.counts.needs_attention).sum(),
            count: clients.iter().map(|client| client.counts.emergencies).sum(),
            emergencies: waiting(clients).into_iter().filter(|(_, thread)| is_emergency(thread)).collect(),
        }
    }

    /// The script rings for each that it has not met. One that is not among its client's listed threads changes a count.
    fn marks(&self) -> String {
        let beyond =
            |client: &TenantOverview| (client.counts.emergencies as usize).saturating_sub(client.waiting.len());
        let mark = |(client, thread): &Waiting| {
            format!("{}@{}+{}", thread.thread_id, thread.last_activity_at.0, beyond(client))
        };
        self.emergencies.iter().map(mark).collect::<Vec<_>>().join(" ")
    }
}

/// What is wrong with a client, the gravest first, each with its tone.
fn faults(l: &Lang, client: &TenantOverview) -> Vec<(String, &'static str)> {
    let (health, budget) = (&client.health, &client.budget);
    let is_at_limit = budget.day_spent_usd >= budget.day_limit_usd || budget.month_spent_usd >= budget.month_limit_usd;
    let states = [
        (client.paused_at.is_some(), l.t("Paused for a move", "En pausa por una mudanza"), "bad"),
        (is_at_limit, l.t("Limit reached", "Límite alcanzado"), "bad"),
        (health.overdue_since.is_some(), l.t("Work is late", "Trabajo atrasado"), "bad"),
        (health.active_bindings == 0, l.t("No agent is live", "Ningún agente activo"), ""),
    ];
    let counts = [
        (health.held_channels, l.t("Channels held", "Canales retenidos"), "bad"),
        (client.counts.failing_alerts, l.t("Failing alerts", "Alertas que fallan"), "bad"),
        (health.failing_webhook_endpoints, l.t("Failing webhooks", "Webhooks que fallan"), "warn"),
        (health.failed_documents, l.t("Failed documents", "Documentos con error"), "warn"),
        (health.failed_runs, l.t("Failed turns today", "Turnos fallidos hoy"), "warn"),
        (health.failed_tools, l.t("Failed tools today", "Herramientas fallidas hoy"), "warn"),
        (health.failed_sends, l.t("Failed sends today", "Envíos fallidos hoy"), "warn"),
    ];
    let states = states.into_iter().filter(|state| state.0).map(|(_, text, tone)| (text.to_owned(), tone));
    let counts = counts.into_iter().filter(|count| count.0 > 0);
    states.chain(counts.map(|(count, text, tone)| (format!("{text}: {count}"), tone))).collect()
}

fn is_near(spent: &Usd, limit: &Usd) -> bool {
    spent.0 >= limit.0 / 5 * 4
}
