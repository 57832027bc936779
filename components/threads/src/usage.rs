use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::Offset;
use recado_api::Usd;
use recado_api::usage::*;
use recado_store_client::usage::{self, Allowance, Grouping, Totals, UsageQuery};
use recado_types::common::Page;
use recado_web::{Problem, RawCall, Response, Result, respond_json, views};

use crate::usage_csv;

const DEFAULT_DAYS: i64 = 30;
const DEFAULT_MONTHS: i64 = 12;
const MOST_CSV_ROWS: u32 = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Tenant,
    /// Only they see the markup.
    Operator,
}

pub async fn of_tenant(call: RawCall<GetUsage>) -> Result<Response> {
    if call.query.tenant_id.as_ref().is_some_and(|id| *id != call.tenant) {
        return Err(Problem::not_found("tenant"));
    }
    let filter = UsageFilter { tenant_id: Some(call.tenant.clone()), ..call.query };
    if filter.format == Some(Format::Csv) {
        return as_csv(filter, Reader::Tenant).await;
    }
    let report = report(filter, call.page, Reader::Tenant).await?;
    let budget = views::budget(usage::get_budget(call.tenant.clone()).await?);
    let free =
        |Allowance { phone_number_id, number, used, limit }| FreeMessages { phone_number_id, number, used, limit };
    let free_messages = usage::list_allowances(call.tenant).await?.into_iter().map(free).collect();
    respond_json(200, &Usage { budget: Some(budget), free_messages, ..report })
}

pub async fn of_all(call: RawCall<GetAllUsage>) -> Result<Response> {
    match call.query.format {
        Some(Format::Csv) => as_csv(call.query, Reader::Operator).await,
        _ => respond_json(200, &report(call.query, call.page, Reader::Operator).await?),
    }
}

async fn as_csv(filter: UsageFilter, reader: Reader) -> Result<Response> {
    let report = report(filter, Page { limit: MOST_CSV_ROWS, cursor: None }, reader).await?;
    if report.next_cursor.is_some() {
        let advice = format_args!(
            "gives over {MOST_CSV_ROWS} rows, which is a CSV's limit: group by less, or ask for fewer days"
        );
        return Err(Problem::invalid("group_by", advice));
    }
    usage_csv::respond(&report)
}

async fn report(filter: UsageFilter, page: Page, reader: Reader) -> Result<Usage> {
    let query = query(filter, &page, reader)?;
    let next_offset = query.offset.saturating_add(query.limit);
    let report = usage::get_usage(query).await?;
    Ok(Usage {
        data: report.rows.into_iter().map(|found| row(found, reader)).collect(),
        next_cursor: report.more.then(|| next_offset.to_string()),
        totals: figures(report.totals, None, reader),
        budget: None,
        free_messages: Vec::new(),
    })
}

fn query(filter: UsageFilter, page: &Page, reader: Reader) -> Result<UsageQuery> {
    let group = |name: &str| {
        Grouping::from_name(&name.trim().to_ascii_uppercase()).ok_or_else(|| {
            Problem::invalid("group_by", "must list tenant, month, day, agent, version or binding, with commas")
        })
    };
    let usual = if reader == Reader::Operator { Grouping::TENANT } else { !(Grouping::TENANT | Grouping::MONTH) };
    let group_by = filter.group_by.map_or(Ok(usual), |names| names.split(',').map(group).collect())?;
    let day = |field, text: Option<String>| {
        text.map(|text| text.parse::<Date>().map_err(|_| Problem::invalid(field, "must be a day, as yyyy-MM-dd")))
            .transpose()
    };
    let today =
        Offset::UTC.to_datetime(jiff::Timestamp::from_millisecond(recado_web::now()).unwrap_or_default()).date();
    let last = day("to", filter.to)?.unwrap_or(today);
    // A part of a month would pass for the whole.
    let usual_first = if group_by.contains(Grouping::MONTH) {
        last.first_of_month().saturating_sub((DEFAULT_MONTHS - 1).months())
    } else {
        last.saturating_sub(DEFAULT_DAYS.days())
    };
    let first = day("from", filter.from)?.unwrap_or(usual_first);
    if first > last {
        return Err(Problem::invalid("from", "must not be after to"));
    }
    let offset = page.cursor.as_deref().map_or(Ok(0), str::parse);
    Ok(UsageQuery {
        tenant: filter.tenant_id,
        first_day: first.to_string(),
        last_day: last.to_string(),
        agent_id: filter.agent_id,
        version_id: filter.agent_version_id,
        binding_id: filter.binding_id,
        group_by,
        offset: offset.map_err(|_| Problem::invalid("cursor", "is not a next_cursor of this list"))?,
        limit: page.limit,
    })
}

fn row(row: usage::UsageRow, reader: Reader) -> UsageRow {
    UsageRow {
        tenant_id: row.tenant_id,
        tenant_name: row.tenant_name,
        month: row.month,
        day: row.day,
        agent_id: row.agent_id,
        agent_name: row.agent_name,
        agent_version_id: row.version_id,
        version: row.version,
        binding_id: row.binding_id,
        binding_name: row.binding_name,
        ..figures(row.totals, row.markup, reader)
    }
}

fn figures(totals: Totals, markup: Option<u32>, reader: Reader) -> UsageRow {
    let customers = totals.customer_conversations;
    let automated = customers.saturating_sub(totals.needed_person);
    let model = totals.cost + totals.margin;
    let channel = totals.charges.iter().map(|charges| charges.cost + charges.margin).sum();
    UsageRow {
        conversations: totals.conversations,
        customer_conversations: customers,
        bookings: totals.bookings,
        needed_person: totals.needed_person,
        automated_share: (customers > 0).then(|| (automated as f64 / customers as f64 * 1e4).round() / 1e4),
        staff_answers: totals.staff_answers,
        staff_answer_seconds: totals.staff_wait_ms.checked_div(totals.staff_answers).map(|ms| (ms + 500) / 1000),
        turns: totals.turns,
        replies: totals.replies,
        receipts: totals.receipts,
        handoffs: totals.handoffs,
        blocked_replies: totals.blocked_replies,
        failed_runs: totals.failed_runs,
        tokens: UsedTokens {
            input: totals.input_tokens,
            cached_input: totals.cached_input_tokens,
            output: totals.output_tokens,
        },
        cost_usd: Usd(totals.cost),
        unpriced_messages: totals.charges.iter().map(|charges| charges.unpriced).sum(),
        channel_cost_usd: Usd(totals.charges.iter().map(|charges| charges.cost).sum()),
        billable_messages: totals.charges.into_iter().map(|charges| (charges.category, charges.billable)).collect(),
        billed: (reader == Reader::Operator).then(|| Billed {
            markup_percent: markup.map(|hundredths| f64::from(hundredths) / 100.0),
            model_usd: Usd(model),
            channel_usd: Usd(channel),
            total_usd: Usd(model + channel),
        }),
        ..UsageRow::default()
    }
}
