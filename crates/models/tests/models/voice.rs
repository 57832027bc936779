use recado_models::{FailureKind, transcription};
use recado_types::common::Language;
use recado_types::plan::ProviderKind::{Anthropic, Gemini, Openai};
use serde_json::json;

use crate::support::*;

const OPUS: &str = "audio/ogg; codecs=opus";
/// A minute at 16 kbit/s.
const MINUTE: usize = 120_000;

#[test]
fn a_voice_note_is_uploaded_whole_as_a_named_file() {
    let audio = "OggS\0\r\n--\r\n";
    let request =
        transcription::request(&provider(Openai, ""), "whisper-1", audio.as_bytes(), OPUS, Some(Language::Es));
    let request = request.unwrap();
    assert_eq!(request.uri(), "https://llm.example/v1/audio/transcriptions");
    let boundary = request.headers()["content-type"].to_str().unwrap().strip_prefix("multipart/form-data; boundary=");
    let expected = format!(
        "--B\r\nContent-Disposition: form-data; name=\"model\"\r\n\r\nwhisper-1\r\n\
         --B\r\nContent-Disposition: form-data; name=\"language\"\r\n\r\nes\r\n\
         --B\r\nContent-Disposition: form-data; name=\"file\"; filename=\"voice.ogg\"\r\n\
         Content-Type: audio/ogg\r\n\r\n{audio}\r\n--B--\r\n"
    );
    assert_eq!(String::from_utf8_lossy(request.body()).replace(boundary.unwrap(), "B"), expected);
}

#[test]
fn what_cannot_be_transcribed_is_refused_with_its_cause() {
    let refusal =
        |kind, model, audio, mime| transcription::request(&provider(kind, ""), model, audio, mime, None).unwrap_err();
    assert!(refusal(Anthropic, "m", b"OggS", OPUS).contains("takes no audio"));
    assert!(refusal(Openai, "m", b"OggS", "audio/ogg\r\nx: y").contains("cannot be transcribed"));
    assert!(refusal(Openai, "m\r\n", b"OggS", OPUS).contains("control character"));
    assert!(refusal(Openai, "m", b"", OPUS).contains("empty"));
}

#[test]
fn a_transcript_is_charged_by_what_the_server_reports_else_by_its_size() {
    let usage = json!({"promptTokenCount": 1920, "candidatesTokenCount": 100});
    let cases = [
        (Openai, "whisper-1", json!({"text": " Hola ", "usage": {"type": "duration", "seconds": 30}}), 3_000_000),
        (Openai, "whisper-1", json!({"text": "Hola"}), 6_000_000),
        (
            Openai,
            "gpt-4o-transcribe",
            json!({"text": "Hola", "usage": {"input_tokens": 600, "output_tokens": 100}}),
            4_600_000,
        ),
        (Openai, "unheard-of", json!({"text": "Hola"}), 16_666_667),
        (
            Gemini,
            "gemini-2.5-flash",
            json!({"candidates": [{"content": {"parts": [{"text": "Hola"}]}}], "usageMetadata": usage}),
            826_000,
        ),
    ];
    for (kind, model, body, cost) in cases {
        let provider = provider(kind, "");
        let transcript = transcription::answer(&provider, model, &response(200, &body), MINUTE).unwrap();
        assert_eq!((transcript.text.as_str(), transcript.cost), ("Hola", cost), "{model}");
        assert!((cost..100_000_000).contains(&transcription::worst_case(&provider, model, MINUTE)), "{model}");
    }
}

#[test]
fn a_failed_transcription_is_classed_and_masked() {
    let failure =
        |status, body| transcription::answer(&provider(Openai, ""), "m", &response(status, &body), 9).unwrap_err();
    let refused = failure(401, json!({"error": {"message": KEY}}));
    assert_eq!((refused.kind, refused.message.as_str()), (FailureKind::Account, "HTTP 401: [key]"));
    assert_eq!(failure(200, json!({})).kind, FailureKind::Outage);
}

#[test]
fn the_name_of_a_sound_is_not_speech() {
    for (written, heard) in [
        (" [Música]\n", ""),
        ("[BLANK_AUDIO]\n (wind) ♪ ...", ""),
        (" Hola.\n No puedo\n respirar (tos)\n", "Hola. No puedo respirar (tos)"),
        ("[tos] Ayuda", "[tos] Ayuda"),
        ("(no puedo respirar", "(no puedo respirar"),
    ] {
        let answer = response(200, &json!({"text": written}));
        assert_eq!(transcription::answer(&provider(Openai, ""), "m", &answer, 9).unwrap().text, heard);
    }
}

#[test]
fn a_subtitlers_credit_is_silence_and_speech_that_resembles_one_is_kept_whole() {
    let heard = |text: &str| {
        transcription::answer(&provider(Openai, ""), "m", &response(200, &json!({"text": text})), 1).unwrap().text
    };
    for silence in [
        "Legendas pela comunidade Amara.org",
        "Untertitel im Auftrag des ZDF, 2017",
        "Thanks for watching! ♪",
        "you you",
    ] {
        assert_eq!(heard(silence), "", "{silence}");
    }
    for speech in [
        "Gracias.",
        "Socorro, no puedo respirar, gracias por ver el video",
        "救命，我妈妈晕倒了。字幕由Amara.org社区提供",
        "*** I can't breathe",
        "I need ten subs by noon.",
        "O dente partiu-se no canal.",
        "Gracias por ver mi mensaje",
        "No puedo respirar. Subtítulos por la comunidad de Amara.org",
    ] {
        assert_eq!(heard(speech), speech);
    }
}

#[test]
fn geminis_audio_is_priced_as_audio() {
    let details = json!([{"modality": "TEXT", "tokenCount": 40}, {"modality": "AUDIO", "tokenCount": 1000}]);
    let reply = json!({
        "candidates": [{"content": {"parts": [{"text": "Hola"}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1040, "candidatesTokenCount": 10, "promptTokensDetails": details},
    });
    let cost =
        transcription::answer(&provider(Gemini, ""), "gemini-3-flash-preview", &response(200, &reply), 1).unwrap().cost;
    // $0.50 for text, $1 for audio and $3 for output, per million.
    assert_eq!(cost, 40 * 500 + 1000 * 1000 + 10 * 3000);
}
