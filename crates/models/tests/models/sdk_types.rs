//! Has the vendors' own Python SDK types judge our requests. `tests/sdk-types/check.py` does the judging.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use recado_models::{Image, Model, Request, Settings, ToolSpec, transcription};
use recado_types::Named;
use recado_types::history::Message;
use recado_types::plan::ProviderKind;
use serde_json::{Value, json};

use crate::recordings::recordings;
use crate::support::*;

const SETTINGS: [&str; 5] = [
    "{}",
    r#"{"temperature": 1, "top_p": 0.9, "max_output_tokens": 500, "reasoning_effort": "minimal"}"#,
    r#"{"reasoning_effort": "none"}"#,
    r#"{"reasoning_effort": "xhigh", "thinking_budget": "auto"}"#,
    r#"{"thinking_budget": 2000}"#,
];

fn requests(kind: ProviderKind) -> Vec<Value> {
    let schema =
        json!({"type": "object", "required": ["day"], "properties": {"day": {"type": "string", "format": "date"}}});
    let tools = [ToolSpec { slug: "booking.search", description: "Finds slots.", parameters: &schema }];
    let history = [
        Message::Business("Su turno es mañana".into()),
        customer("No puedo"),
        agent("Busco", &[("aaaaaaaaa", "old.tool", "{"), ("bbbbbbbbb", "booking.search", "{\"day\":\"lunes\"}")]),
        result("aaaaaaaaa", "{\"error\":\"bad\"}", true),
        result("bbbbbbbbb", "[]", false),
        agent("No hay lugar", &[]),
    ];
    let images = [Image { id: "img1".into(), mime: "image/jpeg".into(), bytes: vec![0xff, 0xd8, 0xff], pages: None }];
    let provider = provider(kind, "");
    let mut turn = vec![Message::Note("Tuesday".into()), picture("¿Y este?", "img1")];
    // OpenAI's types have no place for what other Chat servers want echoed.
    let author = if kind == ProviderKind::Openai { ProviderKind::Gemini } else { kind };
    append(&mut turn, read(author, 200, &signed_call(author, "id1", "booking__search")).unwrap().message);
    let full =
        Request { system: "Be kind.", tools: &tools, history: &history, turn: &turn, images: &images, cache_key: "k" };

    let with = |settings| sent(&Model { settings: Settings::read(settings), ..model(&provider, "m") }, &full);
    let mut requests = SETTINGS.map(with).to_vec();
    requests.push(sent(&model(&provider, "m"), &EMPTY));
    let scan = [Image { id: "img1".into(), mime: String::new(), bytes: b"%PDF".into(), pages: Some(1) }];
    requests.push(sent(&model(&provider, "m"), &Request { images: &scan, ..full }));
    if kind == ProviderKind::Gemini {
        let voice_note = transcription::request(&provider, "m", b"OggS", "audio/ogg", None).unwrap();
        requests.push(serde_json::from_slice(voice_note.body()).unwrap());
    }
    let from_vendor = |name: &str| kind != ProviderKind::Openai || name.starts_with("openai-");
    for recording in recordings().iter().flatten().filter(|it| it.provider.kind == kind && from_vendor(&it.name)) {
        requests.extend(recording.follow_ups().into_iter().map(|(_, follow_up)| follow_up));
    }
    requests
}

/// Spoils the first message, to show that the judge looks inside.
fn spoiled(request: &Value, field: &str, value: Value) -> Value {
    let mut request = request.clone();
    let list = ["messages", "input", "contents"].into_iter().find(|list| request.get(list).is_some()).unwrap();
    request[list][0][field] = value;
    request
}

#[test]
fn requests_fit_the_vendors_own_sdk_types() {
    let folder = repo_root().join("tests/sdk-types");
    let python = std::env::var_os("RECADO_SDK_PYTHON").map_or(folder.join(".venv/bin/python"), PathBuf::from);
    let Some(python) = present(python) else { return };
    let mut cases = Vec::new();
    for &kind in ProviderKind::ALL {
        let good = requests(kind);
        let bad = [spoiled(&good[0], "surplus", json!(1)), spoiled(&good[0], "role", json!(1))];
        cases.extend(good.into_iter().map(|body| (json!({"kind": kind, "body": body}), true)));
        cases.extend(bad.into_iter().map(|body| (json!({"kind": kind, "body": body}), false)));
    }
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("sdk-requests.jsonl");
    let mut input = std::fs::File::options().read(true).write(true).create(true).truncate(true).open(path).unwrap();
    cases.iter().for_each(|(case, _)| writeln!(input, "{case}").unwrap());
    input.rewind().unwrap();

    let output = Command::new(python).arg(folder.join("check.py")).stdin(input).output().unwrap();

    let verdicts = String::from_utf8(output.stdout).unwrap();
    assert_eq!(verdicts.lines().count(), cases.len(), "{}", String::from_utf8_lossy(&output.stderr));
    for ((case, good), verdict) in cases.iter().zip(verdicts.lines()) {
        assert_eq!(verdict == "ok", *good, "{verdict}\n{:.3000}", case.to_string());
    }
}
