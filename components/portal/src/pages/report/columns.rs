//! A report's figures, each written one way for a reader and another for a spreadsheet.

use recado_api::Usd;
use recado_api::usage::{Billed, UsageRow};

use crate::lang::Lang;
use crate::view::dollars;

/// Which money a report shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Amounts {
    /// What a tenant sees of itself.
    Costs,
    /// What its agency sends it, from which neither the costs nor the markup can be told.
    Billed,
    /// The agency's own.
    Both,
}

pub enum Figure {
    Count(u64),
    Percent(Option<f64>),
    Seconds(Option<u64>),
    Money(Usd),
}

pub struct Column {
    pub head: &'static str,
    /// Its head in a CSV file, which is the same in either language.
    pub name: &'static str,
    pub read: fn(&UsageRow) -> Figure,
}

impl Figure {
    pub fn shown(&self) -> String {
        match *self {
            Self::Count(count) => count.to_string(),
            Self::Percent(None) | Self::Seconds(None) => "—".into(),
            Self::Percent(Some(_)) => format!("{}%", self.plain()),
            Self::Seconds(Some(seconds @ ..60)) => format!("{seconds} s"),
            Self::Seconds(Some(seconds)) => match seconds.saturating_add(30) / 60 {
                minutes @ ..60 => format!("{minutes} min"),
                minutes => format!("{} h {:02} min", minutes / 60, minutes % 60),
            },
            Self::Money(amount) => dollars(&amount),
        }
    }

    pub fn plain(&self) -> String {
        match *self {
            Self::Count(count) | Self::Seconds(Some(count)) => count.to_string(),
            Self::Percent(Some(percent)) => ((percent * 100.0).round() / 100.0).to_string(),
            Self::Percent(None) | Self::Seconds(None) => String::new(),
            Self::Money(amount) => amount.to_string(),
        }
    }
}

fn column(name: &'static str, head: &'static str, read: fn(&UsageRow) -> Figure) -> Column {
    Column { head, name, read }
}

pub fn outcomes(l: Lang) -> Vec<Column> {
    vec![
        column("conversations", l.t("Conversations", "Conversaciones"), |row| {
            Figure::Count(row.customer_conversations)
        }),
        column("bookings", l.t("Bookings", "Reservas"), |row| Figure::Count(row.bookings)),
        column("needed_no_person_percent", l.t("Needed no person", "Sin una persona"), |row| {
            Figure::Percent(row.automated_share.map(|share| (share * 1000.0).round() / 10.0))
        }),
        column("staff_answer_seconds", l.t("Staff answered in", "Espera al equipo"), |row| {
            Figure::Seconds(row.staff_answer_seconds)
        }),
    ]
}

pub fn amounts(l: Lang, amounts: Amounts) -> Vec<Column> {
    let (models, channels) = (l.t("Models", "Modelos"), l.t("Channels", "Canales"));
    let mut columns = match amounts {
        Amounts::Billed => vec![
            column("model_usd", models, |row| billed(row, |billed| billed.model_usd)),
            column("channel_usd", channels, |row| billed(row, |billed| billed.channel_usd)),
        ],
        Amounts::Costs | Amounts::Both => vec![
            column("model_cost_usd", models, |row| Figure::Money(row.cost_usd)),
            column("channel_cost_usd", channels, |row| Figure::Money(row.channel_cost_usd)),
        ],
    };
    let total_billed = |row: &UsageRow| billed(row, |billed| billed.total_usd);
    columns.extend(match amounts {
        Amounts::Costs => vec![column("total_cost_usd", "Total", |row| {
            Figure::Money(Usd(row.cost_usd.0.saturating_add(row.channel_cost_usd.0)))
        })],
        Amounts::Billed => vec![column("total_usd", "Total", total_billed)],
        Amounts::Both => vec![
            column("markup_percent", l.t("Markup", "Margen"), |row| {
                Figure::Percent(row.billed.as_ref().and_then(|billed| billed.markup_percent))
            }),
            column("billed_usd", l.t("To bill", "A facturar"), total_billed),
        ],
    });
    columns
}

fn billed(row: &UsageRow, part: fn(&Billed) -> Usd) -> Figure {
    Figure::Money(row.billed.as_ref().map(part).unwrap_or_default())
}
