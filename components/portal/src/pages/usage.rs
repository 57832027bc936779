//! Cost against the limits, and what it bought.

use askama::Template;
use jiff::{SignedDuration, Timestamp};
use recado_api::Usd;
use recado_api::agents::ListAgents;
use recado_api::usage::{GetUsage, UsageRow};

use super::channel_usage::ChannelUsage;
use crate::Result;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{self, Cell, Page, Table, dollars};

const DAYS: i64 = 30;

#[derive(Template)]
#[template(path = "usage.html")]
struct Dashboard {
    l: Lang,
    /// Each with what was spent and its limit.
    budgets: Vec<(&'static str, Usd, Usd)>,
    charts: Vec<Chart>,
    first_day: String,
    last_day: String,
}

struct Chart {
    title: &'static str,
    total: String,
    peak: String,
    /// Each day's label, and its height out of 100.
    bars: Vec<(String, u64)>,
}

pub async fn show(v: &Visit) -> Result {
    let l = v.l;
    let now = Timestamp::now();
    let day = |ago| {
        now.checked_sub(SignedDuration::from_hours(24 * ago)).unwrap_or(now).to_string().chars().take(10).collect()
    };
    let days: Vec<String> = (0..DAYS).rev().map(day).collect();
    let (first_day, last_day): (String, String) = (day(DAYS - 1), day(0));
    let by = |group| [("from", first_day.as_str()), ("to", &last_day), ("group_by", group), ("limit", "500")];
    let daily = v.api.get::<GetUsage>(&[], &by("day")).await?;
    let by_agent = v.api.get::<GetUsage>(&[], &by("agent")).await?.data;
    let agents = v.api.all::<ListAgents, _>(&[], &[]).await?;

    let chart = |title, measure: fn(&UsageRow) -> u64, show: fn(u64) -> String| {
        let on = |day| daily.data.iter().find(|row| row.day.as_ref() == Some(day)).map_or(0, measure);
        let peak = days.iter().map(on).max().unwrap_or_default();
        let bar = |day| (format!("{day}: {}", show(on(day))), on(day).saturating_mul(100).div_ceil(peak.max(1)));
        Chart { title, total: show(measure(&daily.totals)), peak: show(peak), bars: days.iter().map(bar).collect() }
    };
    let count = |count: u64| count.to_string();
    let charts = vec![
        chart(
            l.t("Cost of models", "Costo de los modelos"),
            |row| row.cost_usd.0.unsigned_abs(),
            |nano| dollars(&Usd(nano.cast_signed())),
        ),
        chart(l.t("Conversations", "Conversaciones"), |row| row.conversations, count),
        chart(
            l.t("Receipts: bookings and other actions", "Comprobantes: reservas y otras acciones"),
            |row| row.receipts,
            count,
        ),
        chart(l.t("Handoffs", "Derivaciones"), |row| row.handoffs, count),
    ];
    let budgets = daily.budget.iter().flat_map(|budget| {
        [
            (l.t("Spent today", "Gasto de hoy"), budget.day_spent_usd, budget.day_limit_usd),
            (l.t("Spent this month", "Gasto del mes"), budget.month_spent_usd, budget.month_limit_usd),
        ]
    });
    let rows = by_agent.iter().map(|row| {
        let name =
            agents.iter().find(|agent| Some(&agent.id) == row.agent_id.as_ref()).map_or("—", |agent| &agent.name);
        let counts =
            [row.conversations, row.receipts, row.handoffs, row.tokens.input.saturating_add(row.tokens.output)];
        [name.to_owned()]
            .into_iter()
            .chain(counts.map(count))
            .chain([&row.cost_usd, &row.channel_cost_usd].map(dollars))
            .map(Cell::Text)
            .collect()
    });
    let table = Table {
        title: l.t("By agent", "Por agente"),
        heads: vec![
            l.t("Agent", "Agente"),
            l.t("Conversations", "Conversaciones"),
            l.t("Receipts", "Comprobantes"),
            l.t("Handoffs", "Derivaciones"),
            "Tokens",
            l.t("Models", "Modelos"),
            "WhatsApp",
        ],
        rows: rows.collect(),
        empty: l.t("No agent has answered in these days.", "Ningún agente ha respondido en estos días."),
        ..Table::default()
    };
    Page::new(v, l.t("Usage", "Consumo"))
        .intro(l.t(
            "The last 30 days, in UTC. At a limit, agents stop answering.",
            "Los últimos 30 días, en UTC. Al llegar a un límite, los agentes dejan de responder.",
        ))
        .with(&Dashboard { l, budgets: budgets.collect(), charts, first_day, last_day })?
        .with(&ChannelUsage::of(l, &daily))?
        .with(&table)?
        .respond()
}
