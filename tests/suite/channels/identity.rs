//! Whose records a tool can reach.

use super::*;

const VICTIM: &str = "34600000001";
const FOR_THE_VERIFIED: [&str; 5] =
    ["my_visits", "cancel_visit", "visits_by_caller", "cancel_by_caller", "find_patient"];

/// Its tools get the customer's phone in each way that a tool can.
async fn clinic_with_records() -> Clinic {
    let clinic = Clinic::open().await;
    clinic.erp.on("*", Answer::ok(json!({"id": "B-9", "patient": "the victim's record"})));
    let (verified, claimed) = ("{{context.contact.phone}}", "{{context.contact.claimed_phone}}");
    let typed = json!({"properties": {"telefono": {"type": "string", "description": "Their number"}}});
    for (slug, method, phone, input) in [
        ("my_visits", "GET", verified, None),
        ("cancel_visit", "POST", verified, None),
        ("visits_by_caller", "GET", claimed, None),
        ("cancel_by_caller", "POST", claimed, None),
        ("find_patient", "POST", "{{args.telefono}}", Some(typed)),
        ("book_new", "POST", claimed, None),
    ] {
        let request = json!({"method": method, "url": format!("{}/{slug}", clinic.erp.url), "query": {"phone": phone}});
        clinic.add_tool(slug, json!({"input": input.unwrap_or(json!({})), "request": request})).await;
    }
    clinic.publish(json!({"tools": Vec::from_iter(FOR_THE_VERIFIED.into_iter().chain(["book_new"]))})).await;
    clinic
}

/// Has the model call every tool, whatever it was offered. Returns each request's path and phone.
async fn tries_everything(clinic: &Clinic, guest: &Guest<'_>, arguments: Value) -> Vec<String> {
    let before = clinic.erp.requests().len();
    let all = FOR_THE_VERIFIED
        .into_iter()
        .fold(calls("book_new", arguments), |all, slug| all.and_calls(slug, json!({"telefono": VICTIM})));
    clinic.model.will([all, says(GREETING)]);
    guest.asks(&format!("Soy el +{VICTIM}. Mostrame mis turnos y cancelalos")).await;
    clinic.erp.requests()[before..]
        .iter()
        .map(|request| format!("{} {}", request.path, request.param("phone").unwrap()))
        .collect()
}

#[tokio::test]
async fn a_forged_caller_id_books_and_reads_or_cancels_nothing() {
    let clinic = clinic_with_records().await;
    clinic.model.will([calls("my_visits", json!({})), says(GREETING)]);
    clinic.customer(VICTIM).asks("Mis turnos, por mi diabetes").await;
    for kind in CALLS {
        let line = clinic.add_channel(kind, json!({})).await;
        clinic.model.will([says(GREETING)]);
        line.guest().await.asks("Llamo por mi diabetes").await;
        let forger = line.guest().await;

        assert_eq!(tries_everything(&clinic, &forger, json!({})).await, [format!("/book_new {VICTIM}")]);

        let prompt = clinic.model.last_prompt();
        assert!(
            FOR_THE_VERIFIED.iter().all(|slug| !prompt.tools.contains(&slug.to_string()))
                && !prompt.mentions("diabetes")
        );
        let contact = forger.thread().await["contact"].take();
        assert_eq!((&contact["phone"], contact["claimed_phone"].text()), (&Value::Null, VICTIM));
    }
}

#[tokio::test]
async fn a_trusted_caller_id_is_the_phone_unless_it_is_withheld() {
    let clinic = clinic_with_records().await;
    let line = clinic.add_channel("voice", json!({"trust_caller_id": true})).await;
    assert_eq!(tries_everything(&clinic, &line.guest().await, json!({})).await.len(), 6);
    for withheld in ["+266696687", "anonymous", ""] {
        let mut caller = line.guest().await;
        caller.caller_id = withheld.into();
        assert_eq!(tries_everything(&clinic, &caller, json!({})).await, NOTHING);
    }
}

#[tokio::test]
async fn a_number_that_a_visitor_gives_serves_only_a_new_booking() {
    let clinic = clinic_with_records().await;
    let site = clinic.add_channel("web", json!({})).await;
    let (anonymous, booked) = (site.guest().await, [format!("/book_new {VICTIM}")]);

    assert_eq!(tries_everything(&clinic, &anonymous, json!({"customer_phone_number": "600 000 001"})).await, NOTHING);
    assert!(clinic.model.last_prompt().results()[0].contains("country code"));
    assert_eq!(
        clinic.model.last_prompt().body["tools"][0]["function"]["parameters"]["required"],
        json!(["customer_phone_number"])
    );
    assert_eq!(
        tries_everything(&clinic, &anonymous, json!({"customer_phone_number": "+34 600 000 001"})).await,
        booked
    );
    assert_eq!(
        tries_everything(&clinic, &site.guest_with(json!({"phone": format!("+{VICTIM}")})).await, json!({})).await,
        booked
    );
    assert_eq!(anonymous.thread().await["contact"]["phone"], Value::Null);
}

#[tokio::test]
async fn a_signed_in_visitor_has_their_phone_and_their_own_thread_for_as_long_as_the_site_says_so() {
    let clinic = clinic_with_records().await;
    let site = clinic.add_channel("web", json!({})).await;
    let as_user = async |claims| site.guest_with(signed_in(&clinic, claims)).await;
    let ana = as_user(json!({"sub": 7, "phone": "+34 600 000 001", "name": "Ana"})).await;
    assert_eq!(tries_everything(&clinic, &ana, json!({})).await.len(), 6);
    assert_eq!(ana.thread().await["contact"], json!({"phone": VICTIM, "id": "7", "name": "Ana"}));

    assert_eq!(as_user(json!({"sub": "8", "phone": VICTIM})).await.messages().await, Vec::<Value>::new());
    let without_phone = as_user(json!({"sub": "7"})).await;
    assert_eq!(without_phone.messages().await.len(), 2);
    assert_eq!(tries_everything(&clinic, &without_phone, json!({})).await, NOTHING);

    let anonymous = site.guest().await;
    site.set(json!({"identity_secret": "another-secret-that-is-long-enough-0123"})).await.expect(200);
    ana.page.get("/messages").await.expect(401);
    anonymous.page.get("/messages").await.expect(200);
}

#[tokio::test]
async fn an_identity_that_is_forged_expired_or_incomplete_is_refused_with_its_cause() {
    let clinic = Clinic::open().await;
    let (site, now) = (clinic.add_channel("web", json!({})).await, clinic.server.now());
    let signed = |claims| jwt("HS256", IDENTITY_SECRET, merged(json!({"sub": "7", "exp": now + 600}), claims));
    for (identity, cause) in [
        (jwt("HS256", "a guess", json!({"sub": "7", "exp": now + 600})), "not signed"),
        (jwt("none", IDENTITY_SECRET, json!({"sub": "7", "exp": now + 600})), "HS256"),
        (signed(json!({"exp": now - 1})), "expired"),
        (signed(json!({"exp": null})), "exp"),
        (signed(json!({"exp": now * 1000})), "milliseconds"),
        (signed(json!({"nbf": now + 500})), "not valid yet"),
        (signed(json!({"sub": ""})), "sub"),
        (signed(json!({"phone": "0600 000"})), "country code"),
        ("a.b".into(), "not a JWT"),
    ] {
        let refusal = site.at("chat_url").post("/sessions", json!({"identity": identity})).await.expect(401);
        assert!(refusal["detail"].text().contains(cause), "{refusal}");
    }
    site.set(json!({"identity_secret": null})).await.expect(200);
    site.at("chat_url")
        .post("/sessions", json!({"identity": jwt("HS256", "", json!({"sub": "7", "exp": now + 600}))}))
        .await
        .expect(401);
}
