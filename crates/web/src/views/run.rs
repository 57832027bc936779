use recado_api::knowledge::Passage;
use recado_api::runs::{GuardrailVerdict, ModelCall, Run, Tokens, ToolCall};
use recado_api::{Time, Usd};
use recado_store_client::threads;
use recado_types::{common, library, run as stored};

use super::json_or_text;
use crate::Actor;

pub fn run(run: threads::Run, reader: &Actor) -> Run {
    let (trace, sees_all) = (run.trace, !reader.is_desk());
    let verdict = |stored::Verdict { check, passed, detail, draft }| GuardrailVerdict { check, passed, detail, draft };
    Run {
        id: run.id,
        thread_id: run.thread_id,
        binding_id: run.binding_id,
        agent_version_id: run.version_id,
        version: run.version,
        status: run.status,
        error: trace.error,
        system_prompt: sees_all.then_some(trace.system_prompt),
        context: sees_all.then_some(trace.context),
        input: run.input,
        route: trace.route,
        tokens: tokens(trace.model_calls.iter().fold(common::Tokens::NONE, |sum, call| sum.plus(call.tokens))),
        cost_usd: sees_all.then(|| Usd(trace.model_calls.iter().fold(0, |sum, call| call.cost.saturating_add(sum)))),
        model_calls: trace.model_calls.into_iter().map(|call| model_call(call, sees_all)).collect(),
        tool_calls: trace.tool_calls.into_iter().map(tool_call).collect(),
        passages: trace.passages.into_iter().flatten().map(passage).collect(),
        guardrails: trace.verdicts.into_iter().map(verdict).collect(),
        warnings: trace.warnings,
        started_at: Time(run.started_at),
        finished_at: run.finished_at.map(Time),
        duration_ms: run.finished_at.map(|at| at - run.started_at),
    }
}

pub fn passage(library::Passage { document_id, title, text, score }: library::Passage) -> Passage {
    Passage { document_id, title, text, score: f64::from(score) / 1000.0 }
}

fn tokens(common::Tokens { input, cached_input, cache_write, output, reasoning }: common::Tokens) -> Tokens {
    Tokens { input, cached_input, cache_write, output, reasoning }
}

fn model_call(call: stored::ModelCall, with_cost: bool) -> ModelCall {
    ModelCall {
        provider: call.provider,
        model: call.model,
        text: call.text,
        error: call.error,
        tokens: tokens(call.tokens),
        cost_usd: with_cost.then_some(Usd(call.cost)),
        started_at: Time(call.started_at),
        duration_ms: call.duration_ms,
    }
}

fn tool_call(call: stored::TracedCall) -> ToolCall {
    ToolCall {
        id: call.id,
        tool: call.tool,
        revision: call.revision,
        arguments: json_or_text(call.arguments),
        write: call.write,
        status: call.status,
        result: json_or_text(call.outcome),
        http_status: call.http_status,
        error: call.error,
        started_at: Time(call.started_at),
        duration_ms: call.duration_ms,
    }
}
