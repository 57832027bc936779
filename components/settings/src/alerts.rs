use recado_alerts::template;
use recado_api::alerts::*;
use recado_api::{DryRun, List, Time};
use recado_channels::Kind;
use recado_store_client::alerts as store;
use recado_store_client::tools::{self, ToolFilter};
use recado_types::alerting::{AlertWhen, Destination, TemplateTo};
use recado_types::common::{FieldError, Page};
use recado_types::conversation::Attention;
use recado_types::{ALERT_ARGUMENTS, Named};
use recado_web::{Call, Checks, Problem, Result, Router, views};
use serde_json::Value;

use crate::trimmed;

/// A week.
const MOST_MINUTES: u32 = 10_080;
const LONGEST_TEMPLATE: usize = 8 << 10;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete)
}

async fn create(call: Call<CreateAlert>) -> Result<Alert> {
    let (body, mut checks) = (call.body, Checks::default());
    let settings = store::AlertSettings {
        name: trimmed(body.name),
        reasons: Attention::distinct(body.reasons.unwrap_or_default()),
        after_minutes: body.after_minutes.unwrap_or(0),
        when: body.when.unwrap_or(AlertWhen::Always),
        to: destination(&mut checks, body.to),
        binding_id: body.binding_id,
    };
    checks.name("name", &settings.name);
    checks.range("after_minutes", settings.after_minutes, 0..=MOST_MINUTES);
    finish(checks, call.query, &call.tenant, Some(&settings.to)).await?;
    Ok(show(store::create(call.tenant, settings).await?))
}

async fn list(call: Call<ListAlerts>) -> Result<List<Alert>> {
    let page = store::list(call.tenant, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetAlert>) -> Result<Alert> {
    Ok(show(store::get(call.tenant, call.id).await?))
}

async fn update(call: Call<UpdateAlert>) -> Result<Alert> {
    let (body, mut checks) = (call.body, Checks::default());
    let patch = store::AlertPatch {
        name: body.name.given().map(trimmed),
        reasons: body.reasons.given().map(|reasons| Attention::distinct(reasons.unwrap_or_default())),
        after_minutes: body.after_minutes.given().map(Option::unwrap_or_default),
        when: body.when.given().map(|when| when.unwrap_or(AlertWhen::Always)),
        to: body.to.given().map(|to| destination(&mut checks, to)),
        binding_id: body.binding_id.given(),
    };
    checks.name("name", &patch.name);
    checks.range("after_minutes", patch.after_minutes, 0..=MOST_MINUTES);
    finish(checks, call.query, &call.tenant, patch.to.as_ref()).await?;
    Ok(show(store::update(call.tenant, call.id, patch, call.if_match).await?))
}

async fn delete(call: Call<DeleteAlert>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

/// What it gives counts only if `checks` has no fault.
fn destination(checks: &mut Checks, to: AlertDestination) -> Destination {
    match to {
        AlertDestination { tool: Some(slug), whatsapp: None, template: None, push: None | Some(false) } => {
            checks.name("to.tool", &slug);
            return Destination::Tool(trimmed(slug));
        }
        AlertDestination { tool: None, whatsapp: Some(phone), template: Some(written), push: None | Some(false) } => {
            if Kind::WhatsApp.channel().contact(&phone).is_none() {
                checks.refuse("to.whatsapp", "must be a phone number with its country code");
            }
            let template = written.to_string();
            checks.length("to.template", &template, LONGEST_TEMPLATE);
            let below_to = |error: FieldError| FieldError { field: format!("to.{}", error.field), ..error };
            checks.extend(template::check(&written).into_iter().map(below_to).collect());
            return Destination::Whatsapp(TemplateTo { phone: trimmed(phone), template });
        }
        AlertDestination { tool: None, whatsapp: Some(_), template: None, push: None | Some(false) } => {
            checks.refuse(
                "to.template",
                "is required, since WhatsApp takes only a template from a business that writes first",
            );
        }
        AlertDestination { tool: None, whatsapp: None, template: None, push: Some(true) } => {}
        _ => checks.refuse(
            "to",
            "must be one of {\"tool\": slug}, {\"whatsapp\": number, \"template\": …} or {\"push\": true}",
        ),
    }
    Destination::Push
}

/// A tool that needs more than an alert gives would fail only when it is needed.
async fn finish(checks: Checks, query: DryRun, tenant: &str, to: Option<&Destination>) -> Result<()> {
    checks.finish()?;
    Problem::stop_if(query)?;
    let Some(Destination::Tool(slug)) = to else { return Ok(()) };
    let filter = ToolFilter { slug: Some(slug.clone()), client: None };
    let found = tools::list(tenant.to_owned(), filter, Page { limit: 1, cursor: None }).await?.items;
    let declaration: Value =
        found.first().and_then(|tool| serde_json::from_str(&tool.declaration).ok()).unwrap_or_default();
    let mut required = declaration["input"]["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !ALERT_ARGUMENTS.contains(name)) {
        Some(name) => Err(Problem::invalid(
            "to.tool",
            format!("requires `{name}`, and an alert gives only: {}", ALERT_ARGUMENTS.join(", ")),
        )),
        None => Ok(()),
    }
}

fn show(alert: store::Alert) -> Alert {
    let store::AlertSettings { name, reasons, after_minutes, when, to, binding_id } = alert.settings;
    Alert {
        id: alert.id,
        name,
        reasons,
        after_minutes,
        when,
        subscribers: (to == Destination::Push).then_some(alert.subscribers),
        to: views::destination(to),
        binding_id,
        last_delivered_at: alert.last_delivered_at.map(Time),
        last_error: alert.last_error,
        created_at: Time(alert.created_at),
        updated_at: Time(alert.updated_at),
    }
}
