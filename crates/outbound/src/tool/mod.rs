//! Runs one tool call. The rules are in `recado_tools`: this adds the network, the clock and the token cache.

mod attempts;
mod caldav;
mod mcp;
mod oauth;
mod transcript;

use std::time::{Duration, Instant};

use futures::future::join_all;
use recado_address::Guard;
use recado_config::mask::SHORTEST_MASKED_ANYWHERE;
use recado_config::slug::SANDBOX_PREFIX;
use recado_tools::{Answer, Declaration, Inputs, Outcome, Redactor};
use recado_types::plan;
use serde_json::Value;

use self::attempts::Sender;
pub use self::mcp::{McpListing, list_mcp_tools};
pub use self::transcript::{Exchange, ShownAnswer, ShownRequest};

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub guard: &'a Guard,
    pub tenant: &'a str,
    pub tool: &'a plan::PlannedTool,
    pub declaration: &'a Declaration,
    /// As [`Declaration::check_arguments`] returned them.
    pub arguments: &'a Value,
    /// `{contact: {phone, name, id}, thread_id, now, params, memory}`
    pub context: &'a Value,
    /// The binding's.
    pub secrets: &'a [plan::Secret],
    pub connections: &'a [plan::Connection],
    pub tool_token: &'a str,
    pub idempotency_key: &'a str,
    /// [`Declaration::timeout`], unless the host would cut the call off first.
    pub timeout: Duration,
}

pub async fn run(call: Call<'_>) -> Outcome {
    execute(call, false).await.0
}

/// Also returns each source's last request and answer, with secrets masked.
pub async fn run_and_show(call: Call<'_>) -> (Outcome, Vec<Exchange>) {
    execute(call, true).await
}

async fn execute(call: Call<'_>, show: bool) -> (Outcome, Vec<Exchange>) {
    let Call { declaration, arguments, context, connections, tool_token, idempotency_key, .. } = call;
    let sandbox = Guard::sandbox();
    let guard = if call.tool.slug.starts_with(SANDBOX_PREFIX) { &sandbox } else { call.guard };
    let secrets: Vec<_> = call.tool.secrets.iter().chain(call.secrets).collect();
    let inputs = Inputs { guard, arguments, context, secrets: &secrets, connections, tool_token, idempotency_key };
    let mut requests = match declaration.prepare(&inputs) {
        Ok(requests) => requests,
        Err(cause) => return (Outcome::not_made(cause), Vec::new()),
    };

    let deadline = Instant::now() + call.timeout;
    let sender = Sender { guard, tenant: call.tenant, deadline, idempotent: declaration.is_idempotent() };
    let mut answers = Vec::new();
    if declaration.is_write() {
        let mut waiting = requests.iter_mut().enumerate().peekable();
        while let Some((index, prepared)) = waiting.next() {
            let screen = prepared.screen.clone();
            let is_accepted = |answer: &Answer| {
                declaration.is_accepted(&call.tool.slug, index, screen.apply(answer).as_ref().unwrap_or(answer))
            };
            let answer = sender.write(prepared, is_accepted).await;
            let go_on = waiting.peek().is_some() && is_accepted(&answer);
            answers.push(answer);
            if !go_on {
                break;
            }
        }
    } else {
        answers = join_all(requests.iter_mut().map(|prepared| sender.send(prepared))).await;
    }

    // A short secret that this call did not send can only be in the answer by chance.
    let long =
        secrets.iter().map(|secret| &secret.value).filter(|value| value.trim().len() >= SHORTEST_MASKED_ANYWHERE);
    let all = long.chain(requests.iter().flat_map(|prepared| &prepared.secrets));
    let redactor = Redactor::new(all.map(String::as_str).chain([tool_token]));
    let exchanges = requests.iter().zip(&answers).filter(|_| show);
    let exchanges = exchanges.map(|(prepared, answer)| Exchange::new(prepared, answer, &redactor)).collect();
    let screened =
        requests.iter().zip(answers).map(|(prepared, answer)| prepared.screen.apply(&answer).unwrap_or(answer));
    (declaration.conclude(&call.tool.slug, &screened.collect::<Vec<_>>(), &redactor), exchanges)
}
