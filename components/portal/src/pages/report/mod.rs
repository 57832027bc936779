//! What was done and what it cost, as a page that prints and as a CSV file with the same figures.

mod columns;
mod month;

use std::cmp::Reverse;

use askama::Template;
use jiff::civil::Date;
use recado_api::usage::{Usage, UsageRow, as_spreadsheet_text};
use recado_api::{MAX_PAGE_SIZE, Operation};

pub use self::columns::Amounts;
use self::columns::Column;
pub use self::month::Month;
use crate::Result;
use crate::api::{Api, Problem, Query, link};
use crate::input::Input;
use crate::lang::Lang;
use crate::view::{self, Button, Html, Page};

const MONTHS_OFFERED: i8 = 24;

/// What a row is of, with the address of the report that it leads to.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Client(&'static str),
    Month(&'static str),
    Agent,
}

#[derive(Template)]
#[template(path = "report_table.html")]
pub struct Report {
    l: Lang,
    usage: Usage,
    key: Key,
    amounts: Amounts,
    columns: Vec<Column>,
    month: Option<Month>,
}

impl askama::filters::HtmlSafe for Report {}

#[derive(Template)]
#[template(path = "report.html")]
struct Sheet<'a> {
    l: Lang,
    month: Month,
    report: &'a Report,
}

#[derive(Template)]
#[template(path = "report_controls.html")]
struct Controls<'a> {
    l: Lang,
    path: &'a str,
    month: Month,
    offered: Vec<Month>,
}

/// Every page of it.
pub async fn load<Op: Operation<Reply = Usage>>(api: &Api, days: &[Date; 2], query: Query<'_>) -> Result<Usage> {
    let ([from, to], limit) = (days.map(|day| day.to_string()), MAX_PAGE_SIZE.to_string());
    let query = [query, &[("from", &from), ("to", &to), ("limit", &limit)]].concat();
    let mut usage = api.get::<Op>(&[], &query).await?;
    while let Some(cursor) = usage.next_cursor.take() {
        let page = api.get::<Op>(&[], &[&query[..], &[("cursor", &cursor)]].concat()).await?;
        usage.data.extend(page.data);
        usage.next_cursor = page.next_cursor;
    }
    Ok(usage)
}

impl Report {
    pub fn new(l: Lang, mut usage: Usage, key: Key, amounts: Amounts) -> Self {
        usage.data.sort_by_cached_key(|row| {
            let name = row.tenant_name.iter().chain(&row.agent_name).map(|name| name.to_lowercase());
            (Reverse(row.month.clone()), row.agent_id.is_none(), name.collect::<Vec<_>>())
        });
        let columns = columns::outcomes(l).into_iter().chain(columns::amounts(l, amounts)).collect();
        Self { l, usage, key, amounts, columns, month: None }
    }

    pub fn of(self, month: Month) -> Self {
        Self { month: Some(month), ..self }
    }

    /// The page or the file, as the query asks. `name` is a slug.
    pub fn respond(&self, mut page: Page, path: &str, query: &Input, name: &str) -> Result {
        let (l, month) = (self.l, self.month.unwrap_or_else(Month::current));
        if query.get("format") == "csv" {
            return self.download(&format!("{name}-{month}"));
        }
        let mut offered: Vec<_> = (0..MONTHS_OFFERED).map(|ago| Month::current().earlier(ago)).collect();
        offered.extend(Some(month).filter(|month| !offered.contains(month)));
        page.actions.push(Html::of(&Controls { l, path, month, offered })?);
        page.action(Button::link("CSV", link(path, &[("month", &month.to_string()), ("format", "csv")])))?
            .with(&Sheet { l, month, report: self })?
            .respond()
    }

    pub fn download(&self, name: &str) -> Result {
        let mut rows = vec![
            ["month", self.key_name()]
                .into_iter()
                .chain(self.columns.iter().map(|column| column.name))
                .map(String::from)
                .collect::<Vec<_>>(),
        ];
        for row in &self.usage.data {
            let month = row.month.clone().or(self.month.map(|month| month.to_string())).unwrap_or_default();
            let figures = self.columns.iter().map(|column| (column.read)(row).plain());
            rows.push([month, as_spreadsheet_text(&self.label(row))].into_iter().chain(figures).collect());
        }
        // Without the mark, Excel misreads accents. Without the quotes, one that expects semicolons splits a name.
        let mut file = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer("\u{feff}".as_bytes().to_vec());
        rows.iter().try_for_each(|row| file.write_record(row)).map_err(|error| Problem::new(500, error))?;
        let file = file.into_inner().map_err(|error| Problem::new(500, error))?;
        Ok(view::attachment("text/csv; charset=utf-8", &format!("{name}.csv"), file))
    }

    fn key_name(&self) -> &'static str {
        if matches!(self.key, Key::Client(_)) { "client" } else { "agent" }
    }

    fn key_head(&self) -> &'static str {
        match self.key {
            Key::Client(_) => self.l.t("Client", "Cliente"),
            Key::Month(_) => self.l.t("Month", "Mes"),
            Key::Agent => self.l.t("Agent", "Agente"),
        }
    }

    fn label(&self, row: &UsageRow) -> String {
        let label = match self.key {
            Key::Client(_) => row.tenant_name.clone(),
            Key::Month(_) => row.month.as_deref().and_then(Month::parse).map(|month| month.name(&self.l)),
            Key::Agent => row.agent_name.clone(),
        };
        label.unwrap_or_else(|| self.l.t("No agent", "Sin agente").into())
    }

    fn href(&self, row: &UsageRow) -> Option<String> {
        match self.key {
            Key::Client(base) => Some(format!("{base}/{}?month={}", row.tenant_id.as_ref()?, self.month?)),
            Key::Month(path) => Some(link(path, &[("month", row.month.as_ref()?)])),
            Key::Agent => None,
        }
    }

    /// Each column's head, with the row's figure.
    fn figures(&self, row: &UsageRow) -> Vec<(&'static str, String)> {
        self.columns.iter().map(|column| (column.head, (column.read)(row).shown())).collect()
    }

    /// The month's outcomes, and the sum that its last column comes to.
    fn headlines(&self) -> Vec<(&'static str, String)> {
        let mut figures = self.figures(&self.usage.totals);
        figures.drain(columns::outcomes(self.l).len()..figures.len() - 1);
        figures
    }
}
