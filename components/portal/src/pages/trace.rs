//! Why the agent said what it said.

use askama::Template;
use recado_api::Time;
use recado_api::runs::{GetRun, ModelCall, Run, ToolCall};

use super::knowledge::Passages;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{self, Page};
use crate::{Result, words};

#[derive(Template)]
#[template(path = "trace.html")]
struct Trace<'a> {
    l: Lang,
    run: &'a Run,
    steps: Vec<Step<'a>>,
    total_ms: i64,
    passages: Passages<'a>,
}

struct Step<'a> {
    call: Call<'a>,
    start_ms: i64,
    duration_ms: i64,
}

enum Call<'a> {
    Model(&'a ModelCall),
    Tool(&'a ToolCall),
}

pub async fn show(v: &Visit, thread: &str, id: &str) -> Result {
    let run = v.api.get::<GetRun>(&[thread, id], &[]).await?;
    let step = |call, at: Time, took: u32| Step { call, start_ms: at.0 - run.started_at.0, duration_ms: took.into() };
    let models = run.model_calls.iter().map(|call| step(Call::Model(call), call.started_at, call.duration_ms));
    let tools = run.tool_calls.iter().map(|call| step(Call::Tool(call), call.started_at, call.duration_ms));
    let mut steps: Vec<_> = models.chain(tools).collect();
    steps.sort_by_key(|step| step.start_ms);
    let total_ms = steps.iter().map(|step| step.start_ms + step.duration_ms).chain(run.duration_ms).fold(1, i64::max);
    Page::new(v, v.l.t("Why did it say that?", "¿Por qué dijo eso?"))
        .under(v.l.t("Conversation", "Conversación"), &format!("/portal/inbox/{}", run.thread_id))
        .with(&Trace { l: v.l, run: &run, steps, total_ms, passages: Passages::of_run(v, &run) })?
        .respond()
}

impl Trace<'_> {
    /// A query's embedding is a model call that writes nothing, made during a search.
    fn is_embedding(&self, call: &ModelCall) -> bool {
        let middle = call.started_at.0 + i64::from(call.duration_ms / 2);
        let mut searches = self.run.tool_calls.iter().filter(|made| words::searched_for(made).is_some());
        let spans_it = |search: &ToolCall| (0..=search.duration_ms.into()).contains(&(middle - search.started_at.0));
        call.text.is_empty() && call.tokens.output == 0 && searches.any(spans_it)
    }

    fn percent(&self, ms: &i64) -> String {
        format!("{:.1}%", (*ms as f64 * 100.0 / self.total_ms as f64).max(0.5))
    }
}
