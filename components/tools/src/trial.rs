//! Makes one real call, through the executor that turns use.

use std::time::Instant;

use recado_api::Time;
use recado_api::tools::{TestTool, ToolTrialResult, TrialContact, TrialRequest, TrialResponse, TrialSource};
use recado_outbound::tool::{Exchange, ShownAnswer, ShownRequest};
use recado_store_client::credentials::{self, BindingCredentials};
use recado_store_client::sandbox;
use recado_tools::{Declaration, Status};
use recado_web::{Call, Problem, Result, variables};
use serde_json::{Value, json};

/// In the range that North America keeps for fiction.
const MADE_UP_PHONE: &str = "12025550100";

pub async fn test(call: Call<TestTool>) -> Result<ToolTrialResult> {
    let trial = call.body;
    let callable = credentials::open_tool(call.tenant.clone(), call.id).await?;
    let mut binding = match trial.binding_id {
        Some(id) => credentials::open_binding(call.tenant.clone(), id).await?,
        None => BindingCredentials { params: "{}".into(), secrets: Vec::new(), tool_token: String::new() },
    };
    let mut thread_id = "thr_test".to_owned();
    if recado_sandbox::find(&callable.tool.slug).is_some() {
        binding.tool_token = sandbox::issue_trial_token(call.tenant.clone()).await?;
        // The sandbox tells customers apart by their threads.
        let contact = trial.contact.iter().flat_map(|contact| [&contact.phone, &contact.id, &contact.name]);
        thread_id.extend(contact.flatten().next().map(|contact| format!(":{contact}")));
    }
    let declaration = Declaration::read(&callable.tool.declaration).map_err(Problem::internal)?;
    let arguments = declaration.check_arguments(&Value::from(trial.args).to_string(), &trial.memory);
    let arguments = arguments.map_err(|fault| Problem::invalid("args", fault))?;
    let mut contact = json!(trial.contact.unwrap_or_else(made_up_contact));
    contact["claimed_phone"] = contact["phone"].clone();
    let context = json!({
        "contact": contact,
        "thread_id": thread_id,
        "now": Time(recado_web::now()),
        "params": serde_json::from_str::<Value>(&binding.params).map_err(Problem::internal)?,
        "memory": trial.memory,
    });

    let started = Instant::now();
    let (outcome, exchanges) = recado_outbound::tool::run_and_show(recado_outbound::tool::Call {
        guard: &variables::address_guard().await?,
        tenant: &call.tenant,
        tool: &callable.tool,
        declaration: &declaration,
        arguments: &arguments,
        context: &context,
        secrets: &binding.secrets,
        connections: &callable.connections,
        tool_token: &binding.tool_token,
        idempotency_key: &call.request_id.to_string(),
        timeout: declaration.timeout(),
    })
    .await;

    let mut sources: Vec<_> = exchanges.into_iter().map(show).collect();
    let (request, response) =
        sources.pop_if(|_| !declaration.is_keyed()).map(|lone| (lone.request, lone.response)).unzip();
    let status = match outcome.status {
        Status::Succeeded => "succeeded",
        Status::Failed => "failed",
        Status::Pending => "pending",
        Status::Unknown => "unknown",
    };
    Ok(ToolTrialResult {
        outcome: status.into(),
        error: outcome.error,
        request,
        response: response.flatten(),
        sources,
        model_sees: serde_json::from_str(&outcome.shown).unwrap_or_else(|_| outcome.shown.into()),
        remembered: outcome.remembered,
        duration_ms: u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX),
    })
}

fn made_up_contact() -> TrialContact {
    TrialContact { phone: Some(MADE_UP_PHONE.into()), name: Some("Test".into()), id: Some(MADE_UP_PHONE.into()) }
}

fn show(Exchange { source, request, answer }: Exchange) -> TrialSource {
    let ShownRequest { method, url, headers, body } = request;
    TrialSource {
        key: source,
        request: TrialRequest { method, url, headers, body },
        response: answer.map(|ShownAnswer { status, content_type, body }| TrialResponse { status, content_type, body }),
    }
}
