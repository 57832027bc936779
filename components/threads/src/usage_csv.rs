//! A report as a spreadsheet opens it.

use csv::{QuoteStyle, WriterBuilder};
use recado_api::usage::{Usage, UsageRow, as_spreadsheet_text};
use recado_web::http::header::{CONTENT_DISPOSITION, HeaderValue};
use recado_web::{Problem, Response, Result};

/// Without it, Excel takes a file for the system's old encoding.
const BOM: &[u8] = "\u{feff}".as_bytes();

pub fn respond(report: &Usage) -> Result<Response> {
    // A spreadsheet that expects another separator must not find one inside a name.
    let mut table = WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::new());
    for row in &report.data {
        table.write_record(cells(row).into_iter().map(|(_, value)| value)).map_err(Problem::internal)?;
    }
    let rows = table.into_inner().map_err(Problem::internal)?;
    let header = Vec::from_iter(cells(&report.totals).into_iter().map(|(name, _)| name)).join(",") + "\n";
    let file = [if rows.is_ascii() { b"" } else { BOM }, header.as_bytes(), &rows].concat();
    let mut response = recado_web::respond(200, "text/csv; charset=utf-8", file);
    response.headers_mut().insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment; filename=\"usage.csv\""));
    Ok(response)
}

fn cells(row: &UsageRow) -> Vec<(&'static str, String)> {
    let mut cells = vec![
        ("tenant_id", text(&row.tenant_id)),
        ("tenant_name", text(&row.tenant_name)),
        ("month", text(&row.month)),
        ("day", text(&row.day)),
        ("agent_id", text(&row.agent_id)),
        ("agent_name", text(&row.agent_name)),
        ("agent_version_id", text(&row.agent_version_id)),
        ("version", number(row.version)),
        ("binding_id", text(&row.binding_id)),
        ("binding_name", text(&row.binding_name)),
        ("conversations", row.conversations.to_string()),
        ("customer_conversations", row.customer_conversations.to_string()),
        ("bookings", row.bookings.to_string()),
        ("needed_person", row.needed_person.to_string()),
        ("automated_share", number(row.automated_share)),
        ("staff_answers", row.staff_answers.to_string()),
        ("staff_answer_seconds", number(row.staff_answer_seconds)),
        ("turns", row.turns.to_string()),
        ("replies", row.replies.to_string()),
        ("receipts", row.receipts.to_string()),
        ("handoffs", row.handoffs.to_string()),
        ("blocked_replies", row.blocked_replies.to_string()),
        ("failed_runs", row.failed_runs.to_string()),
        ("input_tokens", row.tokens.input.to_string()),
        ("cached_input_tokens", row.tokens.cached_input.to_string()),
        ("output_tokens", row.tokens.output.to_string()),
        ("cost_usd", row.cost_usd.to_string()),
        ("billable_messages", row.billable_messages.values().sum::<u64>().to_string()),
        ("unpriced_messages", row.unpriced_messages.to_string()),
        ("channel_cost_usd", row.channel_cost_usd.to_string()),
    ];
    if let Some(billed) = &row.billed {
        cells.extend([
            ("markup_percent", number(billed.markup_percent)),
            ("billed_model_usd", billed.model_usd.to_string()),
            ("billed_channel_usd", billed.channel_usd.to_string()),
            ("billed_total_usd", billed.total_usd.to_string()),
        ]);
    }
    cells
}

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn text(value: &Option<String>) -> String {
    as_spreadsheet_text(value.as_deref().unwrap_or_default())
}
