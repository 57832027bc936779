//! A voice platform's requests, which repeat and overlap.

use futures::future::{join, join_all};

use super::*;

const WEDNESDAY: &str = "2027-03-10 10:00";

/// So that only the call's own rules stand between a request and a second booking.
async fn clinic_that_books_again() -> Clinic {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"repeatable": true})).await;
    clinic
}

async fn has_heard(caller: &Guest<'_>, messages: usize) {
    let count = async || caller.list("transcript").await.iter().filter(|entry| entry["source"] == "CUSTOMER").count();
    until("the caller's words to be stored", async || count().await == messages).await
}

#[tokio::test]
async fn a_request_that_is_repeated_during_or_after_its_turn_hears_the_same_reply_and_books_once() {
    let (clinic, gate) = (clinic_that_books_again().await, Gate::new());
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    clinic.model.will([books(), says(BOOKED).after(&gate)]);

    let at_once = join_all([0; 3].map(|_| caller.completes(caller.request("El martes a las 10"))));
    let (heard, ()) = join(at_once, async { (gate.reached().await, gate.open()).0 }).await;
    let later = caller.completes(caller.request("el martes, a las 10.")).await;

    heard.into_iter().chain([later]).for_each(|heard| assert_eq!(said(heard), only(BOOKED, Then::Listen)));
    assert_eq!((bookings(&clinic).len(), clinic.model.call_count(), caller.list("transcript").await.len()), (1, 2, 2));
}

#[tokio::test]
async fn the_same_words_later_in_a_call_or_in_another_call_are_new() {
    let clinic = greeting(Clinic::with()).await;
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    for guest in [&caller, &caller, &line.guest().await] {
        guest.asks("Sí").await;
    }
    assert_eq!(clinic.model.call_count(), 3);
}

#[tokio::test]
async fn a_superseded_request_starts_no_write_and_says_nothing() {
    for adds_a_message in [false, true] {
        let (clinic, gate) = (clinic_that_books_again().await, Gate::new());
        let line = clinic.add_channel("voice", json!({})).await;
        let caller = line.guest().await;
        let half = caller.request("El martes a las 10");
        let mut whole = caller.request("El martes a las 10 no, el miércoles");
        if adds_a_message {
            whole = half.clone();
            whole["messages"]
                .as_array_mut()
                .unwrap()
                .push(json!({"role": "user", "content": [{"type": "text", "text": "no, el miércoles"}]}));
        }
        clinic.model.will([
            books().and_calls("end_call", json!({})).after(&gate),
            calls("book_visit", json!({"start": WEDNESDAY})),
            says(BOOKED),
        ]);

        let overtake = async {
            gate.reached().await;
            join(caller.completes(whole), async { (has_heard(&caller, 2).await, gate.open()) }).await.0
        };
        let (first, second) = join(caller.completes(half.clone()), overtake).await;

        assert_eq!((said(first), said(second)), ((vec![], Then::Listen), only(BOOKED, Then::Listen)));
        assert_eq!(said(caller.completes(half).await), only(BOOKED, Then::Listen));
        assert_eq!(column(&bookings(&clinic), "start"), [WEDNESDAY]);
        let thread = caller.thread().await;
        assert_eq!((&thread["unsettled_writes"], &thread["needs_attention"]), (&json!([]), &json!(false)));
    }
}

#[tokio::test]
async fn a_superseded_request_that_comes_after_its_successor_starts_nothing() {
    let clinic = clinic_that_books_again().await;
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    let late = ["El martes", "El martes a las 10."].map(|words| caller.request(words));
    clinic.model.will([says(GREETING), says(GREETING), books(), says(BOOKED)]);
    caller.asks("El martes a las 10 no puedo").await;
    caller.asks("Mejor llamo otro día").await;

    for request in late {
        assert_eq!(said(caller.completes(request).await), only(GREETING, Then::Listen));
    }
    assert_eq!((bookings(&clinic).len(), clinic.model.call_count()), (0, 2));
}

#[tokio::test]
async fn two_callers_under_one_call_id_get_a_thread_each() {
    let clinic = greeting(Clinic::with()).await;
    let line = clinic.add_channel("voice", json!({})).await;
    let (ana, mut bruno) = (line.guest().await, line.guest().await);
    (bruno.id, bruno.caller_id) = (ana.id.clone(), "+34600000002".into());
    ana.asks("Llamo por mi diabetes").await;
    bruno.asks("Hola").await;
    assert!(!clinic.model.last_prompt().mentions("diabetes") && line.threads().await.len() == 2);
}

#[tokio::test]
async fn a_write_that_had_begun_is_told_to_the_model_and_the_next_is_not_started() {
    let (clinic, gate) = (clinic_that_books_again().await, Gate::new());
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    clinic.erp.once("POST /bookings", Answer::json(201, json!({"id": "B-1"})).after(&gate));
    let tuesday = "Reservé el martes a las 10:00. El miércoles no lo reservé.";
    // A bare "booked" would pass over the call that was not made, and is blocked.
    clinic.model.will([books().and_calls("book_visit", json!({"start": WEDNESDAY})), says(BOOKED), says(tuesday)]);

    let overtake = async {
        gate.reached().await;
        join(caller.completes(caller.request("Martes y miércoles. No, solo el martes")), async {
            (has_heard(&caller, 2).await, gate.open())
        })
        .await
        .0
    };
    let (_, second) = join(caller.completes(caller.request("Martes y miércoles")), overtake).await;

    assert_eq!(said(second), only(tuesday, Then::Listen));
    assert_eq!(column(&bookings(&clinic), "start"), [TUESDAY]);
    let prompt = clinic.model.last_prompt();
    assert!(prompt.results()[0].contains("B-1") && prompt.results()[1].contains("not made"));
}

#[tokio::test]
async fn filler_is_streamed_while_the_tool_runs_and_a_caller_who_hangs_up_leaves_a_whole_record() {
    let (clinic, gate) = (Clinic::open().await, Gate::new());
    clinic.set_behavior("book_visit", json!({"announce": "Lo anoto."})).await;
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    clinic.erp.once("POST /bookings", Answer::json(201, json!({"id": "B-1"})).after(&gate));
    clinic.model.will([books(), says(BOOKED)]);
    let mut request = caller.request("El martes a las 10");
    request["call"]["orgId"] = "vapi".into();

    let (mut stream, mut text) = (
        caller.platform().request("POST", "/chat/completions").body(request.to_string()).send().await.unwrap(),
        String::new(),
    );
    while !text.contains("Lo anoto. <flush />") {
        text += str::from_utf8(&stream.chunk().await.unwrap().expect("more is coming")).unwrap();
    }
    drop(stream);
    gate.open();

    caller.idle().await;
    assert_eq!(caller.thread().await["receipts"][0]["action"], "booked");
}

#[tokio::test]
async fn elevenlabs_gets_its_own_arguments_and_no_function_is_called_twice() {
    let clinic = Clinic::open().await;
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    let names = ["transfer_number", "client_message", "agent_message"];
    let parameters =
        json!({"required": names, "properties": Value::from_iter(names.map(|name| (name, json!({"type": "string"}))))});
    let tools = json!([{"type": "function", "function": {"name": "transfer_to_number", "parameters": parameters}}]);
    let mut messages = vec![json!({"role": "user", "content": "Con una persona"})];
    let platform =
        caller.platform().with_header("x-call-id", &caller.id).with_header("x-caller", "sip:+34600000009@pbx.example");
    let complete = async |messages: &[Value]| {
        platform.post("/chat/completions", json!({"messages": messages, "tools": tools})).await.expect(200)["choices"]
            [0]["message"]
            .take()
    };
    clinic.model.will([hands_off()]);

    let transfer = complete(&messages).await;

    let arguments: Value = serde_json::from_str(transfer["tool_calls"][0]["function"]["arguments"].text()).unwrap();
    assert_eq!(
        (Vec::from_iter(arguments.as_object().unwrap().keys().map(String::as_str)), &arguments[names[0]]),
        (names.to_vec(), &json!(TRANSFER_TO))
    );
    assert_eq!(caller.thread().await["contact"]["claimed_phone"], "34600000009");
    messages.extend([transfer, json!({"role": "tool", "content": "busy"})]);
    assert_eq!(
        complete(&messages).await,
        json!({"role": "assistant", "content": notice("call_back"), "tool_calls": null})
    );
    messages[1]["tool_calls"][0]["function"]["name"] = "end_call".into();
    assert_eq!(complete(&messages).await, json!({"role": "assistant", "content": "", "tool_calls": null}));
}

#[tokio::test]
async fn a_platform_is_greeted_with_no_model_and_needs_the_current_key_and_a_call_id() {
    let clinic = Clinic::open().await;
    let line = clinic.add_channel("voice", json!({"greeting": "Clínica Sol, dígame."})).await;
    let (caller, other) = (line.guest().await, clinic.add_channel("voice", json!({})).await);
    assert_eq!(caller.completes(json!({"stream": true, "messages": []})).await.words, ["Clínica Sol, dígame."]);
    assert_eq!(caller.platform().get("/models").await.expect(200)["data"][0]["id"], "recado");
    for id in [json!(null), json!("{{system__conversation_id}}"), json!("undefined"), json!("x".repeat(201))] {
        let refused = caller
            .platform()
            .post("/chat/completions", merged(caller.request("Hola"), json!({"call": {"id": id}})))
            .await;
        assert_eq!(refused.expect(422)["errors"][0]["field"], "call.id");
    }

    let rotated = clinic.api.post(&format!("{}/rotate-key", line.path()), json!({})).await.expect(200);

    let with_key = |key: &str| line.at("base_url").with_header("authorization", &format!("Bearer {key}"));
    for key in [line.record["api_key"].text(), other.record["api_key"].text(), &clinic.api_key, ""] {
        with_key(key).post("/chat/completions", caller.request("Hola")).await.expect(401);
    }
    with_key(rotated["api_key"].text()).get("/models").await.expect(200);
    assert!(line.threads().await.is_empty());
}
