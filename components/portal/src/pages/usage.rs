//! Cost against the limits, and what it bought.

use askama::Template;
use jiff::{SignedDuration, Timestamp};
use recado_api::Usd;
use recado_api::usage::{GetUsage, Usage, UsageRow};

use super::channel_usage::ChannelUsage;
use super::report::{self, Amounts, Key, Month, Report};
use crate::Result;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{self, Button, Cell, Page, Table, dollars};

const DAYS: i64 = 30;
const MONTHS: i8 = 12;
const REPORT: &str = "/portal/usage/report";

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
        let counts =
            [row.conversations, row.receipts, row.handoffs, row.tokens.input.saturating_add(row.tokens.output)];
        [row.agent_name.clone().unwrap_or_else(|| "—".into())]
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
        .action(Button::link(l.t("Monthly report", "Informe mensual"), REPORT))?
        .action(Button::link(l.t("12 months as CSV", "12 meses en CSV"), "/portal/usage/months"))?
        .with(&Dashboard { l, budgets: budgets.collect(), charts, first_day, last_day })?
        .with(&ChannelUsage::of(l, &daily))?
        .with(&table)?
        .with(&Report::new(l, by_month(v, "month").await?, Key::Month(REPORT), Amounts::Costs))?
        .respond()
}

async fn by_month(v: &Visit, group_by: &str) -> Result<Usage> {
    let ([from, _], [_, to]) = (Month::current().earlier(MONTHS - 1).period(), Month::current().period());
    report::load::<GetUsage>(&v.api, &[from, to], &[("group_by", group_by)]).await
}

pub async fn months_as_csv(v: &Visit) -> Result {
    let report = Report::new(v.l, by_month(v, "month,agent").await?, Key::Agent, Amounts::Costs);
    report.download(&format!("{}-usage", v.me.tenant.slug))
}

pub async fn report(v: &Visit) -> Result {
    let (l, tenant, month) = (v.l, &v.me.tenant, Month::asked(v.l, &v.query)?);
    let usage = report::load::<GetUsage>(&v.api, &month.period(), &[("group_by", "agent")]).await?;
    let page = Page::new(v, &tenant.name).under(l.t("Usage", "Consumo"), "/portal/usage");
    Report::new(l, usage, Key::Agent, Amounts::Costs).of(month).respond(page, &v.path, &v.query, &tenant.slug)
}
