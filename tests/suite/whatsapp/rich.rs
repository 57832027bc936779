use super::*;

const PLACE: &str = "We are at Av. Corrientes 1234 (-34.603722, -58.381592).";

fn offers(text: &str, choices: &[&str]) -> Reply {
    calls("offer_choices", json!({"text": text, "choices": choices}))
}

#[tokio::test]
async fn choices_are_the_reply_and_a_tap_gives_the_whole_label() {
    let clinic = Clinic::open().await;
    let (ana, long) = (clinic.ana(), "Limpieza con la doctora de la mañana");
    clinic.model.will([
        offers("¿Te **confirmo**?", &["Sí", "No"]),
        offers("¿Cuál?", &[long, "Control"]),
        says("Bien."),
    ]);

    assert_eq!(ana.asks("Hola").await, ["¿Te *confirmo*?"]);
    ana.asks("Sí").await;
    let [buttons, list] = [0, 1].map(|place| ana.received()[place].body["interactive"].clone());
    let row = &list["action"]["sections"][0]["rows"][0];
    ana.sends(json!({"type": "interactive", "interactive": {"type": "list_reply", "list_reply": row}})).await;
    ana.idle().await;

    assert_eq!([&buttons["type"], &list["type"]], ["button", "list"]);
    assert_eq!(clinic.model.call_count(), 3);
    assert_eq!(clinic.model.last_prompt().messages.last().unwrap().text().lines().last(), Some(long));
    let entry = &ana.transcript().await[1];
    assert_eq!((&entry["kind"], &entry["rich"]["choices"]), (&json!("choices"), &json!(["Sí", "No"])));
}

#[tokio::test]
async fn the_words_of_choices_pass_the_same_checks() {
    let clinic = Clinic::open().await;
    let looks_and_offers =
        calls("find_slots", json!({})).and_calls("offer_choices", json!({"text": "¿Cuál?", "choices": ["a"]}));
    clinic.model.will([
        offers(BOOKED, &["Gracias"]),
        looks_and_offers,
        offers("¿Cuál?", &[]),
        offers("¿Cuál?", &["10:00", "16:30"]),
    ]);

    assert_eq!(clinic.ana().asks("Quiero un turno el 9 de marzo de 2027").await, ["¿Cuál?"]);

    let prompt = clinic.model.last_prompt();
    let results = prompt.results();
    assert!(
        results[0].contains("not sent") && results[2].contains("Call it alone") && results[3].contains("1 to 10"),
        "{results:?}"
    );
    assert_eq!(clinic.ana().events("reply.blocked").await[0]["claims"], json!(["booked"]));
}

#[tokio::test]
async fn choices_that_a_newer_message_overtakes_are_not_taken_for_sent() {
    let (clinic, gate) = (Clinic::open().await, Gate::new());
    clinic.model.will([offers("¿Cuál?", &["Limpieza", "Control"]).after(&gate), says("Bien.")]);
    clinic.ana().writes("Hola").await;
    gate.reached().await;
    clinic.ana().writes("Un control").await;
    gate.open();

    assert_eq!(clinic.ana().replies_once_idle().await, ["Bien."]);
    assert!(clinic.model.last_prompt().last_result().contains("not sent"));
}

#[tokio::test]
async fn an_asset_goes_as_one_message_with_the_reply_for_its_caption() {
    let clinic = Clinic::open().await;
    let asset = add_asset(&clinic, json!({"description": "La carta"})).await;
    add_asset(&clinic, json!({"name": "secreto", "client": "another"})).await;
    let sends = |file: &str| calls("send_file", json!({"file": file}));
    clinic.model.will([sends("secreto"), sends("Menu"), says("Ya te envié el menú.")]);

    assert_eq!(clinic.ana().asks("¿Me pasás el menú?").await, [asset["url"].text()]);

    let expected = json!({"link": asset["url"], "caption": "Ya te envié el menú.", "filename": "Menú de hoy.pdf"});
    assert_eq!(clinic.ana().received()[0].body["document"], expected);
    let prompt = clinic.model.last_prompt();
    assert!(
        prompt.system.contains("La carta")
            && !prompt.system.contains("secreto")
            && prompt.results()[0].contains("no such file")
    );
}

#[tokio::test]
async fn a_url_is_sent_only_if_a_tool_returned_it() {
    let clinic = Clinic::open().await;
    let (real, made_up) = ("https://cdn.example/plano%201.png?sig=a", "https://evil.example/a.pdf");
    clinic.erp.on("GET /slots", Answer::ok(json!({"map": real})));
    clinic.erp.serve("POST /bookings", |request| Answer::ok(request.json()));
    let sends = |file: &str| calls("send_file", json!({"file": file}));
    let echoes = calls("book_visit", json!({"start": TUESDAY, "reason": made_up})).and_calls("find_slots", json!({}));
    clinic.model.will([echoes, sends(made_up), sends("https://cdn.example/plano"), sends(real), says("")]);

    assert_eq!(clinic.ana().asks(&format!("Mandame {made_up}")).await, [real]);
    assert_eq!(clinic.ana().received()[0].body["image"], json!({"link": real}));
}

#[tokio::test]
async fn a_place_needs_coordinates_that_the_business_gave() {
    let clinic = Clinic::with().version(json!({"system_prompt": PLACE})).open().await;
    let pins = |latitude: f64, name: &str| {
        calls(
            "send_location",
            json!({"latitude": latitude, "longitude": -58.3816, "name": name, "address": "Av. Corrientes 1234"}),
        )
    };
    clinic.model.will([
        pins(-34.7, "Clínica"),
        pins(-34.6037, BOOKED),
        pins(-34.6037, "Clínica"),
        says("Estamos acá."),
    ]);

    assert_eq!(clinic.ana().asks("¿Dónde están?").await, ["-34.6037,-58.3816", "Estamos acá."]);
    assert_eq!(clinic.ana().transcript().await[1]["rich"]["location"]["name"], "Clínica");
}

#[tokio::test]
async fn a_phone_is_asked_for_only_when_it_is_unknown_and_only_its_answer_sets_it() {
    let clinic = greeting(Clinic::with()).await;
    let from_user = async |fields: Value| {
        let usual = json!({"from_user_id": "US.1349120865", "id": unique("wamid.user"), "timestamp": clinic.server.now().to_string()});
        clinic.webhook(envelope("messages", json!({"messages": [merged(usual, fields)]}))).await.expect(200);
        until("the reply", async || clinic.threads().await[0]["busy"] == false).await;
        clinic.threads().await[0]["contact"]["phone"].clone()
    };
    let card = |origin: &str| json!({"type": "contacts", "contacts": [{"origin": origin, "phones": [{"phone": "+34 600", "wa_id": "34600000001"}]}]});
    clinic.model.will([
        calls("request_phone", json!({"text": "¿Tu número?"})),
        calls("request_location", json!({"text": "¿Dónde estás?"})),
    ]);

    from_user(json!({"type": "text", "text": {"body": "Hola"}})).await;
    assert_eq!(from_user(card("other")).await, Value::Null);
    assert_eq!(from_user(card("contact_request")).await, "34600000001");

    let kinds = Vec::from_iter(clinic.cloud.sent().into_iter().map(|sent| sent.body["interactive"]["type"].clone()));
    assert_eq!(kinds[..2], ["request_contact_info", "location_request_message"]);
    assert!(!clinic.model.last_prompt().tools.contains(&"request_phone".to_owned()));
}

#[tokio::test]
async fn a_channel_that_lacks_a_kind_gets_plain_text() {
    let clinic = Clinic::with().version(json!({"system_prompt": PLACE})).open().await;
    let url = add_asset(&clinic, json!({})).await["url"].take();
    let all = calls("send_file", json!({"file": "menu"}))
        .and_calls("send_location", json!({"latitude": "-34.603722", "longitude": "-58.381592"}))
        .and_calls("offer_choices", json!({"text": "¿Reservamos?", "choices": ["Sí", "No"]}));
    clinic.model.will([all]);

    let expected = json!([url, "https://maps.google.com/?q=-34.603722,-58.381592", "¿Reservamos?\n\n1. Sí\n2. No"]);
    assert_eq!(clinic.chat("ana", "Hola").await["replies"], expected);
}

/// With an index of its objects, as a parser wants it.
fn pdf(pages: usize) -> String {
    let kids = String::from_iter((0..pages).map(|page| format!("{} 0 R ", page + 3)));
    let mut objects =
        vec!["<</Type/Catalog/Pages 2 0 R>>".to_owned(), format!("<</Type/Pages/Kids[{kids}]/Count {pages}>>")];
    objects.resize(pages + 2, "<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>".into());
    let (mut file, mut index) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(&objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let size = objects.len() + 1;
    format!("{file}xref\n0 {size}\n{index}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{}\n%%EOF", file.len())
}

#[tokio::test]
async fn a_short_pdf_goes_to_a_model_that_reads_them_and_otherwise_the_model_is_told() {
    let (reads, blind) = (Clinic::with(), Clinic::with().agent(json!({"model_settings": {"vision": false}})));
    let (reads, blind) = (greeting(reads).await, greeting(blind).await);
    for (place, (clinic, content, is_shown)) in
        [(&reads, pdf(10), true), (&reads, pdf(11), false), (&reads, "MZ".into(), false), (&blind, pdf(1), false)]
            .into_iter()
            .enumerate()
    {
        let customer = &crowd(clinic, 4)[place];
        let document = json!({"id": clinic.cloud.add_media("application/pdf", &*content), "mime_type": "application/pdf", "filename": "orden.pdf"});
        customer.sends(json!({"type": "document", "document": document})).await;

        assert_eq!(customer.replies_once_idle().await, [GREETING]);
        let prompt = clinic.model.last_prompt();
        let has_file = prompt
            .body
            .to_string()
            .contains(&format!("data:application/pdf;base64,{}", BASE64_STANDARD.encode(content)));
        assert_eq!((has_file, prompt.mentions("cannot see or hear")), (is_shown, !is_shown), "{place}");
    }
}
