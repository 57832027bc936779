//! Voice notes and pictures are understood, or the customer is asked to type.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use recado_tests::mocks::model::{Anthropic, Gemini, MODEL_KEY, Transcriber};
use recado_tests::*;

use crate::vendors::{add_provider, every_vendor};

const OPUS: &str = "audio/ogg; codecs=opus";
const PHOTO: &[u8] = b"\xff\xd8\xff\xe0 a photo of a prescription";

async fn listening_clinic() -> (Clinic, Transcriber) {
    let (clinic, transcriber) = (Clinic::open().await, Transcriber::start());
    let provider = json!({"name": "ears", "kind": "openai", "base_url": transcriber.url, "api_key": MODEL_KEY});
    clinic.api.create("/v1/llm-providers", provider).await;
    clinic.set_params(json!({"transcription": {"provider": "ears", "model": Transcriber::MODEL}})).await;
    (clinic, transcriber)
}

fn voice_note(media_id: &str) -> Value {
    json!({"type": "audio", "audio": {"id": media_id, "mime_type": OPUS, "voice": true}})
}

/// Ana sends a voice note. Returns all that she has been told.
async fn ana_says(clinic: &Clinic, words: &str) -> Vec<String> {
    clinic.ana().sends(voice_note(&clinic.cloud.add_media(OPUS, Transcriber::recording(words)))).await;
    clinic.ana().replies_once_idle().await
}

async fn ana_shows(clinic: &Clinic, caption: Option<&str>) -> Vec<String> {
    let mut image = json!({"id": clinic.cloud.add_media("image/jpeg", PHOTO), "mime_type": "image/jpeg"});
    if let Some(caption) = caption {
        image["caption"] = caption.into();
    }
    clinic.ana().sends(json!({"type": "image", "image": image})).await;
    clinic.ana().replies_once_idle().await
}

fn has_photo(prompt: &Prompt) -> bool {
    prompt.body.to_string().contains(&STANDARD.encode(PHOTO))
}

#[tokio::test]
async fn a_voice_note_is_transcribed_once_answered_shown_and_charged() {
    let (clinic, transcriber) = listening_clinic().await;
    clinic.publish(json!({"system_prompt": "The clinic opens on Saturdays from 9 to 13."})).await;
    clinic.model.will([says("Sí, de 9 a 13."), says("De nada.")]);
    let ana = clinic.ana();

    assert_eq!(ana_says(&clinic, "¿Abren el sábado?").await, ["Sí, de 9 a 13."]);

    assert!(clinic.model.last_prompt().mentions("¿Abren el sábado?"));
    assert!(ana.entries("CUSTOMER").await[0]["text"].text().contains("¿Abren el sábado?"));
    // Ten seconds at $0.27 an hour, and $0.000018 for the reply.
    assert_eq!(ana.thread().await["cost_usd"].number(), 0.000768);

    assert_eq!(ana.asks("Gracias").await, ["De nada."]);
    assert!(clinic.model.last_prompt().mentions("¿Abren el sábado?"));
    assert_eq!(transcriber.uploads(), 1);
}

#[tokio::test]
async fn an_emergency_in_a_voice_note_is_handed_off_before_any_model_call() {
    let (clinic, _transcriber) = listening_clinic().await;

    assert_eq!(ana_says(&clinic, "No puedo respirar").await, [notice("urgency")]);

    let thread = clinic.ana().thread().await;
    assert_eq!((thread["muted_reason"].text(), thread["muted_cause"].text()), ("handoff", "urgency"));
    assert_eq!(clinic.model.call_count(), 0);
}

#[tokio::test]
async fn an_emergency_in_a_voice_note_is_heard_on_a_muted_thread_too() {
    let (clinic, _transcriber) = listening_clinic().await;
    clinic.model.will([says("Hola.")]);
    let ana = clinic.ana();
    ana.asks("Hola").await;
    ana.hears_from_staff("Ya le escribo").await;

    ana_says(&clinic, "No puedo respirar").await;

    until("the urgency mute", async || ana.thread().await["muted_cause"] == "urgency").await;
}

#[tokio::test]
async fn without_a_transcription_model_the_customer_is_asked_to_type() {
    let clinic = Clinic::open().await;

    assert_eq!(ana_says(&clinic, "Hola").await, [notice("voice_note")]);

    assert_eq!(clinic.ana().entries("CUSTOMER").await.len(), 1);
    assert_eq!(clinic.model.call_count(), 0);
}

#[tokio::test]
async fn a_failed_transcription_costs_nothing_and_the_customer_is_asked_to_type() {
    for status in [400, 401, 503] {
        let (clinic, transcriber) = listening_clinic().await;
        transcriber.fails(status);

        assert_eq!(ana_says(&clinic, "Hola").await, [notice("voice_note")], "{status}");

        assert!(transcriber.uploads() > 0);
        assert_eq!(clinic.ana().thread().await["cost_usd"].number(), 0.0);
        clinic.model.will([says("Hola.")]);
        assert_eq!(clinic.ana().asks("Hola").await, ["Hola."]);
    }
}

#[tokio::test]
async fn a_failed_transcription_that_may_be_billed_is_charged_and_not_repeated() {
    let usage = json!({"promptTokenCount": 300, "candidatesTokenCount": 4096});
    let cut_off = Answer::ok(json!({"candidates": [{"finishReason": "MAX_TOKENS"}], "usageMetadata": usage}));
    let unreadable = Answer::ok(json!("x".repeat(2 << 20)));
    // The second is charged as the shortest note: ten seconds, at 32 tokens in and 8 out for each.
    for (answer, cost) in [(cut_off, 0.004396), (unreadable, 0.0004)] {
        let (clinic, ears) = (Clinic::open().await, Model::speaking(Gemini));
        add_provider(&clinic, "ears", &ears).await;
        clinic.set_params(json!({"transcription": {"provider": "ears", "model": MODEL}})).await;
        ears.will([Reply::raw(answer)]);

        assert_eq!(ana_says(&clinic, "Hola").await, [notice("voice_note")]);

        assert_eq!((clinic.ana().thread().await["cost_usd"].number(), ears.call_count()), (cost, 1));
    }
}

#[tokio::test]
async fn a_transcription_model_that_is_unpriced_or_cannot_hear_earns_a_warning() {
    let (clinic, _transcriber) = listening_clinic().await;
    add_provider(&clinic, "deaf", &Model::speaking(Anthropic)).await;
    let warnings = async |provider: &str, model: &str| {
        let params = json!({"transcription": {"provider": provider, "model": model}});
        clinic.api.patch(&clinic.binding_path(), json!({"params": params})).await.ok()["warnings"].to_string()
    };

    assert_eq!(warnings("ears", Transcriber::MODEL).await, "[]");
    assert!(warnings("ears", "whisper-1").await.contains("retired by its vendor on 2027-02-26"));
    assert!(warnings("ears", "home-made").await.contains("$1 per hour"));
    assert!(warnings("deaf", MODEL).await.contains("takes no audio"));
}

#[tokio::test]
async fn a_voice_note_that_is_silent_or_gone_gets_a_request_to_type() {
    let (clinic, _transcriber) = listening_clinic().await;
    let other = clinic.customer("+54 9 11 5555-0101");

    other.sends(voice_note("404404")).await;

    assert_eq!(other.replies_once_idle().await, [notice("voice_note")]);
    assert_eq!(ana_says(&clinic, " ").await, [notice("voice_note")]);
}

#[tokio::test]
async fn a_picture_reaches_every_vendor_with_its_caption_for_one_turn() {
    for model in every_vendor() {
        let clinic = Clinic::with().model(model.clone()).open().await;
        model.will([calls("find_slots", json!({})), says("Veo su receta."), says("De nada.")]);

        assert_eq!(ana_shows(&clinic, Some("Mi receta")).await, ["Veo su receta."], "{}", model.kind);
        assert_eq!(clinic.ana().asks("Gracias").await, ["De nada."]);

        assert_eq!(model.prompts().iter().map(has_photo).collect::<Vec<_>>(), [true, true, false]);
        assert!(model.prompts().iter().all(|prompt| prompt.mentions("Mi receta")));
    }
}

#[tokio::test]
async fn a_model_without_vision_gets_the_caption_alone() {
    let clinic = Clinic::with().agent(json!({"model_settings": {"vision": false}})).open().await;
    clinic.model.will([says("¿Qué dice la receta?")]);

    assert_eq!(ana_shows(&clinic, Some("Mi receta")).await, ["¿Qué dice la receta?"]);

    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("Mi receta") && !has_photo(&prompt));
}

#[tokio::test]
async fn a_bare_picture_that_no_model_can_see_gets_a_request_to_type() {
    let clinic = Clinic::with().agent(json!({"model_settings": {"vision": false}})).open().await;

    assert_eq!(ana_shows(&clinic, None).await, [notice("unreadable")]);
}

#[tokio::test]
async fn a_model_that_refuses_a_picture_is_asked_again_without_it() {
    let clinic = Clinic::open().await;
    clinic.model.thinks(|prompt| if has_photo(prompt) { fails(400) } else { says("¿Qué dice la receta?") });

    assert_eq!(ana_shows(&clinic, Some("Mi receta")).await, ["¿Qué dice la receta?"]);

    assert_eq!(clinic.model.call_count(), 2);
}

#[tokio::test]
async fn aac_and_amr_reach_the_server_in_a_file_that_it_takes() {
    let words = b"What time do you open on Monday";
    let size = words.len() as u8 + 7;
    let aac = [&[0xff, 0xf1, 0x50, 0x40, size >> 3, size << 5 | 0x1f, 0xfc], &words[..]].concat();
    for (mime, file) in [("audio/aac", aac), ("audio/amr", [b"#!AMR\n<", &words[..]].concat())] {
        let (clinic, _transcriber) = listening_clinic().await;
        clinic.model.will([says("In the morning.")]);

        let audio = json!({"id": clinic.cloud.add_media(mime, file), "mime_type": mime});
        clinic.ana().sends(json!({"type": "audio", "audio": audio})).await;

        assert_eq!(clinic.ana().replies_once_idle().await, ["In the morning."], "{mime}");
        assert!(clinic.model.last_prompt().mentions("What time do you open on Monday"));
    }
}

#[tokio::test]
async fn a_credit_line_that_fills_a_silent_note_gets_a_request_to_type() {
    let (silent, _transcriber) = listening_clinic().await;
    let (filled, _transcriber) = listening_clinic().await;

    let told = ana_says(&filled, "Subtítulos realizados por la comunidad de Amara.org").await;

    assert_eq!((told.len(), filled.model.call_count()), (1, 0));
    assert_eq!(told, ana_says(&silent, "[Música]").await);
}

#[tokio::test]
async fn an_emergency_that_follows_a_credit_line_is_still_heard() {
    let (clinic, _transcriber) = listening_clinic().await;

    assert_eq!(ana_says(&clinic, "Subtítulos por Amara.org no puedo respirar").await, [notice("urgency")]);
}

#[tokio::test]
async fn a_buttons_payload_reaches_the_model_and_the_transcript() {
    let clinic = Clinic::open().await;
    clinic.model.will([says("¿Seguro?")]);
    let ana = clinic.ana();

    ana.sends(json!({"type": "button", "button": {"text": "Cancelar", "payload": "cancel:B-4417"}})).await;
    ana.replies_once_idle().await;

    let shown = "Cancelar [button payload: cancel:B-4417]";
    assert!(clinic.model.last_prompt().mentions(shown));
    assert_eq!(ana.entries("CUSTOMER").await[0]["text"], shown);
}
