//! Real exchanges with the vendors, from pydantic-ai's test cassettes.

use recado_models::{Answer, Failure, Request};
use recado_types::Named;
use recado_types::common::Tokens;
use recado_types::plan::{Provider, ProviderKind};
use serde_json::Value;

use crate::support::*;

const STATE_FIELDS: [&str; 8] = [
    "signature",
    "data",
    "encrypted_content",
    "phase",
    "thoughtSignature",
    "reasoning_content",
    "reasoning_details",
    "extra_content",
];

pub struct Recording {
    pub name: String,
    pub provider: Provider,
    pub exchanges: Vec<Value>,
}

impl Recording {
    pub fn answer(&self, exchange: &Value) -> Result<Answer, Failure> {
        read(self.provider.kind, exchange["status"].as_u64().unwrap() as u16, &exchange["response"])
    }

    /// The request that follows each completed reply, as if all of them were one turn.
    pub fn follow_ups(&self) -> Vec<(&Value, Value)> {
        let mut turn = vec![customer("Hello")];
        let answers = self.exchanges.iter().filter_map(|exchange| Some((exchange, self.answer(exchange).ok()?)));
        let done = answers.filter(|(_, answer)| answer.finish == recado_models::Finish::Done);
        let follow_ups = done.map(|(exchange, answer)| {
            append(&mut turn, answer.message);
            (exchange, sent(&model(&self.provider, "m"), &Request { turn: &turn, ..EMPTY }))
        });
        follow_ups.collect()
    }
}

pub fn recordings() -> Option<Vec<Recording>> {
    let folder = recado_outside_data::folder("llm-replies")?;
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let recordings = paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")).map(|path| {
        let file: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let url: http::Uri = file["exchanges"][0]["url"].as_str().unwrap().parse().unwrap();
        let kind = ProviderKind::from_name(file["kind"].as_str().unwrap()).unwrap();
        Recording {
            name: path.file_stem().unwrap().to_str().unwrap().into(),
            // OpenAI's own Chat Completions is reached through a gateway.
            provider: match (kind, url.host().unwrap()) {
                (ProviderKind::Openai, "api.openai.com") => provider(kind, ""),
                (_, host) => provider(kind, &format!("https://{host}")),
            },
            exchanges: file["exchanges"].as_array().unwrap().clone(),
        }
    });
    let mut recordings: Vec<_> = recordings.collect();
    recordings.sort_by(|one, other| one.name.cmp(&other.name));
    Some(recordings)
}

fn summary(outcome: &Result<Answer, Failure>) -> String {
    let Answer { message, finish, tokens } = match outcome {
        Ok(answer) => answer,
        Err(failure) => return format!("{:?}", failure.kind),
    };
    let calls: Vec<_> = message.calls.iter().map(|call| call.tool.as_str()).collect();
    let calls = if calls.is_empty() { "-".into() } else { calls.join(" ") };
    let tokens = tokens.map_or("-".into(), |Tokens { input, cached_input, cache_write, output, reasoning }| {
        format!("{input} {cached_input} {cache_write} {output} {reasoning}")
    });
    format!("{finish:?} | {} | {calls} | {tokens}", message.text.chars().count())
}

#[test]
fn every_recording_parses_to_its_text_calls_usage_and_error_class() {
    let Some(recordings) = recordings() else { return };
    let mut expected = include_str!("recordings.expected").lines().filter(|line| !line.starts_with('#'));
    for recording in &recordings {
        for exchange in &recording.exchanges {
            let outcome = recording.answer(exchange);
            assert_eq!(Some(format!("{} | {}", recording.name, summary(&outcome)).as_str()), expected.next());
            let Ok(Answer { message, .. }) = outcome else { continue };

            let response = &exchange["response"];
            let texts = ["text", "content"].into_iter().flat_map(|key| all(response, key)).filter_map(Value::as_str);
            assert!(message.text.is_empty() || texts.map(str::trim).any(|text| text == message.text), "{message:?}");
            let written = ["arguments", "args", "input"].into_iter().flat_map(|key| all(response, key));
            let as_json = |value: &Value| value.as_str().map_or(Some(value.clone()), |text| text.parse().ok());
            let mut written: Vec<Value> = written.filter_map(as_json).collect();
            written.resize(message.calls.len(), serde_json::json!({}));
            let read: Vec<Value> = message.calls.iter().map(|call| call.arguments.parse().unwrap()).collect();
            assert_eq!(read, written, "{}", recording.name);
        }
    }
    assert_eq!(expected.next(), None);
}

#[test]
fn follow_ups_carry_the_recorded_state_and_answer_the_vendors_own_ids() {
    let Some(recordings) = recordings() else { return };
    let mut fields_seen = std::collections::BTreeSet::new();
    for recording in &recordings {
        for (exchange, follow_up) in recording.follow_ups() {
            let response = &exchange["response"];
            let reply =
                ["choices", "output", "content", "candidates"].iter().find_map(|key| response.get(key)).unwrap();
            for field in STATE_FIELDS {
                let given: Vec<_> = all(reply, field).into_iter().filter(|it| !it.is_null() && *it != "").collect();
                assert!(all(&follow_up, field).ends_with(&given), "{} lost its {field}", recording.name);
                fields_seen.extend(given.first().map(|_| field));
            }
            let (ids, answered_in) = match recording.provider.kind {
                ProviderKind::Openai => (all(&reply[0]["message"]["tool_calls"], "id"), "tool_call_id"),
                ProviderKind::OpenaiResponses => (all(reply, "call_id"), "call_id"),
                ProviderKind::Anthropic => (all(reply, "id"), "tool_use_id"),
                ProviderKind::Gemini => (all(reply, "id"), "id"),
            };
            let answered = all(&follow_up, answered_in);
            let ids: Vec<_> = ids.into_iter().filter(|id| *id != "").collect();
            assert!(answered.ends_with(&ids) && answered.iter().all(|id| *id != ""), "{}", recording.name);
        }
    }
    assert_eq!(fields_seen.len(), STATE_FIELDS.len());
}
