//! Any vendor can hold a conversation, take it over, or stand in during an outage.

use recado_tests::mocks::model::{Anthropic, Chat, Gemini, MODEL_KEY, Responses, Usage};
use recado_tests::*;

const TUESDAY: &str = "2027-03-09 10:00";
const BOOKED: &str = "Listo, quedó reservado.";

pub fn every_vendor() -> [Model; 4] {
    [Model::speaking(Chat), Model::speaking(Responses), Model::speaking(Anthropic), Model::speaking(Gemini)]
}

pub async fn add_provider(clinic: &Clinic, name: &str, model: &Model) {
    let prices = json!({MODEL: {"input": 1, "output": 1}});
    let provider =
        json!({"name": name, "kind": model.kind, "base_url": model.url, "api_key": MODEL_KEY, "prices": prices});
    clinic.api.create("/v1/llm-providers", provider).await;
}

async fn clinic_with_fallback(first: &Model, second: &Model) -> Clinic {
    let clinic = Clinic::with().model(first.clone()).open().await;
    add_provider(&clinic, "spare", second).await;
    let fallback = json!({"provider": "spare", "model": MODEL});
    clinic.publish(json!({"tools": ["find_slots", "book_visit"], "fallback": fallback})).await;
    clinic
}

/// The opaque state in a request, whichever vendor it is for. Gemini's stand-in signature is none.
fn seals(prompt: &Prompt) -> usize {
    let body = prompt.body.to_string().replace("\"thoughtSignature\":\"c2tpcF90", "");
    ["\"encrypted_content\":", "\"signature\":", "\"thoughtSignature\":"]
        .iter()
        .map(|it| body.matches(it).count())
        .sum()
}

#[tokio::test]
async fn the_same_tool_conversation_passes_on_every_vendor() {
    for model in every_vendor() {
        let clinic = Clinic::with().model(model.clone()).open().await;
        clinic.erp.on("GET /staff", Answer::ok(json!({"dentist": "Dra. Ruiz"})));
        clinic
            .add_tool("staff.list", json!({"request": {"method": "GET", "url": format!("{}/staff", clinic.erp.url)}}))
            .await;
        clinic.publish(json!({"tools": ["find_slots", "staff.list", "book_visit"]})).await;
        model.will([
            says("Voy a mirar.").and_calls("find_slots", json!({})).and_calls("staff.list", json!({})),
            calls("book_visit", json!({"start": TUESDAY})),
            says(BOOKED),
            says("De nada."),
        ]);
        let ana = clinic.ana();

        assert_eq!(ana.asks("Quiero el martes a las 10").await, [BOOKED], "{}", model.kind);

        let prompt = model.last_prompt();
        let [slots, staff, booking] = prompt.results()[..] else { panic!("{:?}", prompt.messages) };
        assert!(slots.contains("16:30") && staff.contains("Dra. Ruiz") && booking.contains("B-4417"));
        assert_eq!(clinic.erp.requests_to("POST /bookings").len(), 1);
        assert_eq!(seals(&prompt), if model.kind == "openai" { 0 } else { 2 }, "{}", model.kind);

        assert_eq!(ana.asks("Gracias").await, ["De nada."]);

        let prompt = model.last_prompt();
        assert!(prompt.system.contains(SYSTEM_PROMPT) && prompt.mentions("B-4417") && prompt.mentions(BOOKED));
        assert_eq!(seals(&prompt), 0);
    }
}

#[tokio::test]
async fn a_thread_goes_on_as_it_moves_from_vendor_to_vendor() {
    let clinic = Clinic::open().await;
    let ana = clinic.ana();
    for (earlier, model) in every_vendor().iter().rev().enumerate() {
        add_provider(&clinic, model.kind.replace('_', "-").as_str(), model).await;
        let agent = format!("/v1/agents/{}", clinic.agent_id);
        clinic.api.patch(&agent, json!({"provider": model.kind.replace('_', "-")})).await.expect(200);
        clinic.publish(json!({"tools": ["find_slots"]})).await;
        model.will([calls("find_slots", json!({})), says("Hay lugar el martes.")]);

        assert_eq!(ana.asks(&format!("Pregunta {earlier}")).await, ["Hay lugar el martes."], "{}", model.kind);

        let first = &model.prompts()[0];
        assert!(first.mentions("Pregunta 0"));
        assert_eq!((first.results().len(), seals(first)), (earlier, 0));
    }
}

#[tokio::test]
async fn the_fallback_finishes_a_turn_without_repeating_its_write_or_seeing_foreign_state() {
    for (first, second) in every_vendor().iter().zip(every_vendor().iter().rev()) {
        let clinic = clinic_with_fallback(first, second).await;
        first.will([calls("book_visit", json!({"start": TUESDAY}))]);
        first.always(fails(503));
        second.will([says(BOOKED)]);

        assert_eq!(clinic.ana().asks("Quiero el martes a las 10").await, [BOOKED], "{}", second.kind);

        assert_eq!(clinic.erp.requests_to("POST /bookings").len(), 1);
        assert!(second.last_prompt().last_result().contains("B-4417"));
        assert_eq!(seals(&second.last_prompt()), 0);
    }
}

#[tokio::test]
async fn the_fallback_is_charged_at_its_own_price_and_left_once_the_outage_is_over() {
    let (first, second) = (Model::start(), Model::speaking(Anthropic));
    let clinic = clinic_with_fallback(&first, &second).await;
    first.always(fails(500));
    second.will([says("Hola.")]);
    let ana = clinic.ana();

    assert_eq!(ana.asks("Hola").await, ["Hola."]);
    assert_eq!(ana.thread().await["cost_usd"].number(), 0.00012);

    first.always(says("Abrimos a las 9."));
    assert_eq!(ana.asks("¿A qué hora abren?").await, ["Abrimos a las 9."]);
}

#[tokio::test]
async fn the_fallback_gets_its_own_settings_and_none_of_the_agents() {
    let (clinic, spare) =
        (Clinic::with().agent(json!({"model_settings": {"top_p": 0.5}})).open().await, Model::start());
    add_provider(&clinic, "spare", &spare).await;
    let fallback = json!({"provider": "spare", "model": MODEL, "model_settings": {"max_output_tokens": 300}});
    let version = clinic.publish(json!({"fallback": fallback})).await;
    assert_eq!((&version["fallback"], &version["warnings"]), (&fallback, &json!([])));
    clinic.model.always(fails(503));
    spare.will([says("Hola.")]);

    assert_eq!(clinic.ana().asks("Hola").await, ["Hola."]);

    let sent = spare.last_prompt().body;
    assert_eq!((&sent["max_tokens"], sent.get("top_p")), (&json!(300), None));
}

#[tokio::test]
async fn a_doubtful_fallback_is_pointed_out_before_any_outage() {
    let clinic = Clinic::open().await;
    add_provider(&clinic, "spare", &Model::start()).await;
    let unpriced = json!({"provider": "spare", "model": "home-made"});

    let version = clinic.publish(json!({"fallback": unpriced})).await;
    assert!(version["warnings"][0].text().starts_with("fallback: Model home-made has no known price"), "{version}");

    let unfit = merged(unpriced, json!({"model_settings": {"temperature": 9}}));
    let versions = format!("/v1/agents/{}/versions", clinic.agent_id);
    let refusal = clinic.api.post(&versions, json!({"system_prompt": "Hi", "fallback": unfit})).await.expect(422);
    assert_eq!(refusal["errors"][0]["field"], "fallback.model_settings.temperature");
}

#[tokio::test]
async fn a_turn_survives_the_refusal_of_its_signed_state() {
    let clinic = Clinic::with().model(Model::speaking(Anthropic)).open().await;
    let error = json!({"type": "invalid_request_error", "message": "Invalid `signature` in `thinking` block"});
    let refusal = Reply::raw(Answer::json(400, json!({"type": "error", "error": error})));
    clinic.model.will([calls("find_slots", json!({})), refusal, says("Hay lugar el martes.")]);

    assert_eq!(clinic.ana().asks("¿Hay lugar?").await, ["Hay lugar el martes."]);

    assert_eq!(clinic.model.prompts().iter().map(seals).collect::<Vec<_>>(), [0, 1, 0]);
}

#[tokio::test]
async fn signed_state_goes_back_unchanged_when_a_turn_resumes_from_storage() {
    let (server, mut clinics) = (Server::private().await, Vec::new());
    for model in every_vendor().into_iter().filter(|model| model.kind != "openai") {
        let (clinic, gate) = (Clinic::with().server(server.clone()).model(model).open().await, Gate::new());
        clinic.model.will([calls("find_slots", json!({})), says("Nunca llega.").after(&gate), says("Hay lugar.")]);
        clinic.ana().writes("¿Hay lugar?").await;
        gate.reached().await;
        clinics.push((clinic, gate));
    }

    server.restart().await;

    for (clinic, _) in &clinics {
        assert_eq!(clinic.ana().replies_once_idle().await, ["Hay lugar."], "{}", clinic.model.kind);
        assert_eq!(clinic.model.prompts().iter().map(seals).collect::<Vec<_>>(), [0, 1, 1], "{}", clinic.model.kind);
    }
}

#[tokio::test]
async fn a_message_in_mid_turn_leaves_the_signed_prefix_as_it_was() {
    let (clinic, gate) = (Clinic::with().model(Model::speaking(Anthropic)).open().await, Gate::new());
    clinic.model.will([calls("find_slots", json!({})), says("Hay a las 10.").after(&gate), says("Hay a las 16:30.")]);
    let ana = clinic.ana();
    ana.writes("¿Hay lugar?").await;
    gate.reached().await;

    ana.writes("Mejor por la tarde").await;
    gate.open();

    assert_eq!(ana.replies_once_idle().await, ["Hay a las 16:30."]);
    assert!(clinic.model.last_prompt().mentions("Mejor por la tarde"));
}

#[tokio::test]
async fn cached_and_reasoning_tokens_cost_the_same_on_every_vendor() {
    for model in every_vendor() {
        let prices = json!({"input": 2, "cached_input": 0.2, "output": 8});
        let clinic = Clinic::with().model(model).prices(prices).open().await;
        let usage = Usage { input: 10_000, cached_input: 9000, cache_write: 0, output: 100, reasoning: 60 };
        clinic.model.will([says("Hola.").using(usage)]);

        assert_eq!(clinic.ana().asks("Hola").await, ["Hola."]);

        assert_eq!(clinic.ana().thread().await["cost_usd"].number(), 0.0046, "{}", clinic.model.kind);
    }
}
