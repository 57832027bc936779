use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::Offset;
use recado_api::Usd;
use recado_api::usage::{Budget, FreeMessages, GetAllUsage, GetUsage, Usage, UsageFilter, UsageRow, UsedTokens};
use recado_store_client::usage::{self, Allowance, Grouping, UsageQuery, UsageReport};
use recado_types::common::Page;
use recado_web::{Call, Problem, Result};

const DEFAULT_DAYS: i64 = 30;

pub async fn of_tenant(call: Call<GetUsage>) -> Result<Usage> {
    let query = query(call.query, &call.page, !Grouping::TENANT)?;
    let report = usage::tenant_usage(call.tenant.clone(), query.clone()).await?;
    let budget = usage::get_budget(call.tenant.clone()).await?;
    let budget = Budget {
        day_spent_usd: Usd(budget.spent_today),
        day_limit_usd: Usd(budget.limits.day),
        month_spent_usd: Usd(budget.spent_this_month),
        month_limit_usd: Usd(budget.limits.month),
    };
    let free =
        |Allowance { phone_number_id, number, used, limit }| FreeMessages { phone_number_id, number, used, limit };
    let free_messages = usage::list_allowances(call.tenant).await?.into_iter().map(free).collect();
    Ok(Usage { budget: Some(budget), free_messages, ..show(report, &query) })
}

pub async fn of_all(call: Call<GetAllUsage>) -> Result<Usage> {
    let query = query(call.query, &call.page, Grouping::TENANT)?;
    Ok(show(usage::all_usage(query.clone()).await?, &query))
}

fn query(filter: UsageFilter, page: &Page, default_grouping: Grouping) -> Result<UsageQuery> {
    let day = |field, text: Option<String>| {
        text.map(|text| text.parse::<Date>().map_err(|_| Problem::invalid(field, "must be a day, as yyyy-MM-dd")))
            .transpose()
    };
    let today =
        Offset::UTC.to_datetime(jiff::Timestamp::from_millisecond(recado_web::now()).unwrap_or_default()).date();
    let last = day("to", filter.to)?.unwrap_or(today);
    let first = day("from", filter.from)?.unwrap_or_else(|| last.saturating_sub(DEFAULT_DAYS.days()));
    if first > last {
        return Err(Problem::invalid("from", "must not be after to"));
    }
    let group = |name: &str| {
        Grouping::from_name(&name.trim().to_ascii_uppercase()).ok_or_else(|| {
            Problem::invalid("group_by", "must list tenant, day, agent, version or binding, with commas")
        })
    };
    let offset = page.cursor.as_deref().map_or(Ok(0), str::parse);
    Ok(UsageQuery {
        first_day: first.to_string(),
        last_day: last.to_string(),
        agent_id: filter.agent_id,
        version_id: filter.agent_version_id,
        binding_id: filter.binding_id,
        group_by: filter.group_by.map_or(Ok(default_grouping), |names| names.split(',').map(group).collect())?,
        offset: offset.map_err(|_| Problem::invalid("cursor", "is not a next_cursor of this list"))?,
        limit: page.limit,
    })
}

fn show(report: UsageReport, query: &UsageQuery) -> Usage {
    let all = usage::UsageRow {
        tenant_id: None,
        day: None,
        agent_id: None,
        version_id: None,
        binding_id: None,
        totals: report.totals,
    };
    Usage {
        data: report.rows.into_iter().map(row).collect(),
        next_cursor: report.more.then(|| query.offset.saturating_add(query.limit).to_string()),
        totals: row(all),
        budget: None,
        free_messages: Vec::new(),
    }
}

fn row(usage::UsageRow { tenant_id, day, agent_id, version_id, binding_id, totals }: usage::UsageRow) -> UsageRow {
    UsageRow {
        tenant_id,
        day,
        agent_id,
        agent_version_id: version_id,
        binding_id,
        conversations: totals.conversations,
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
    }
}
