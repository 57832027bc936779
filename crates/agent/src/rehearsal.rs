//! A chat's mocks and recordings, which stand in for endpoints.

use recado_tools::{Outcome, Status};
use recado_types::run::Rehearsal;
use serde_json::Value;

use crate::Tool;

pub enum StandIn {
    Answer(Outcome),
    /// There is none, and endpoints are off limits.
    Missing,
    Live,
}

pub fn stand_in(rehearsal: Option<&Rehearsal>, tool: &Tool, arguments: &Value) -> StandIn {
    let Some(rehearsal) = rehearsal else { return StandIn::Live };
    let slug = tool.planned.slug.as_str();
    let recordings: Vec<Value> = serde_json::from_str(&rehearsal.tool_recordings).unwrap_or_default();
    let recorded_with = |wanted: &Value| {
        recordings.iter().find(|recording| recording["tool"] == slug && recording["arguments"] == *wanted)
    };
    if let Some(recording) = recorded_with(arguments).or_else(|| recorded_with(&Value::Null)) {
        return StandIn::Answer(replayed(tool, recording));
    }
    match serde_json::from_str::<Value>(&rehearsal.tool_mocks).unwrap_or_default().get(slug) {
        Some(body) => StandIn::Answer(tool.declaration.mocked(slug, 200, body)),
        None if rehearsal.live_tools => StandIn::Live,
        None => StandIn::Missing,
    }
}

/// A recording holds what the model was shown, so only what `remember` finds in that can be kept.
fn replayed(tool: &Tool, recording: &Value) -> Outcome {
    let status = match recording["status"].as_str() {
        Some("failed" | "refused") => Status::Failed,
        Some("pending") => Status::Pending,
        Some("unknown" | "running") => Status::Unknown,
        _ => Status::Succeeded,
    };
    let result = &recording["result"];
    Outcome {
        status,
        shown: result.to_string(),
        http_status: None,
        error: None,
        ..tool.declaration.mocked(&tool.planned.slug, 200, result)
    }
}
