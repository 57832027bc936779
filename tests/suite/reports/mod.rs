//! What an agency invoices from, and how its clients stand.

use recado_tests::*;

use crate::desk::EMERGENCY;
use crate::script::*;

const MINUTE: i64 = 60;

fn table(answer: Response) -> Vec<std::collections::BTreeMap<String, String>> {
    assert!(answer.headers["content-type"].to_str().unwrap().starts_with("text/csv"), "{answer:?}");
    csv::Reader::from_reader(answer.text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[tokio::test]
async fn a_months_figures_match_a_count_by_hand() {
    let Some(server) = Server::at("2027-03-31T23:00:00Z").await else { return };
    let clinic = Clinic::with().server(server.clone()).tenant(json!({"markup_percent": 12.5})).open().await;
    clinic.set_number(json!({"rates": {"utility": 0.04}})).await;
    let customers = crowd(&clinic, 6);
    let [booker, asker, emergency, handed_off, late, unasked] = &customers[..] else { unreachable!() };
    let hand_off = || calls("escalate_to_human", json!({"reason": "A complaint"}));

    // March has six conversations and two bookings. Four need a person, and two wait for one: 10 and 30 minutes.
    for customer in [booker, late] {
        clinic.model.will([books(), says(BOOKED)]);
        customer.asks("El martes a las 10").await;
    }
    clinic.model.will([books(), says(BOOKED)]);
    clinic.chat("tester", "El martes a las 10").await;
    clinic.chat("tester", EMERGENCY).await;
    clinic.model.will([says(GREETING), says(GREETING), hand_off()]);
    for customer in [asker, unasked, handed_off] {
        customer.asks("Hola").await;
    }
    emergency.asks(EMERGENCY).await;
    let pricing = json!({"billable": true, "pricing_model": "PMP", "type": "regular", "category": "utility"});
    for customer in [booker, asker] {
        clinic.report_with(&customer.received()[0], json!({"status": "delivered", "pricing": pricing})).await;
    }
    let reply = async |customer: &Customer<'_>| {
        let sent = customer.action("messages", json!({"text": "Ya te atendemos."})).await.ok();
        customer.idle().await;
        seconds(&sent["recorded_at"])
    };
    reply(unasked).await;
    server.advance(10 * MINUTE).await;
    let first_wait = reply(emergency).await - seconds(&emergency.thread().await["muted_at"]);
    server.advance(20 * MINUTE).await;
    let second_wait = reply(handed_off).await - seconds(&handed_off.thread().await["muted_at"]);
    emergency.asks("¿Sigue ahí?").await;
    reply(emergency).await;
    let mut march_cost = 0.0;
    for thread in clinic.threads().await {
        march_cost += thread["cost_usd"].number();
    }
    // In April one of March's needs a person, and a new one does not.
    server.advance(HOUR).await;
    late.asks(EMERGENCY).await;
    clinic.model.will([says(GREETING)]);
    clinic.customer("+34 600 000 099").asks("Hola").await;

    let months =
        server.admin().list(&format!("/v1/admin/usage?group_by=tenant,month&tenant_id={}", clinic.tenant_id)).await;
    let counts = [
        "month",
        "conversations",
        "customer_conversations",
        "bookings",
        "needed_person",
        "automated_share",
        "staff_answers",
    ];
    let counted = Vec::from_iter(months.iter().map(|month| json!(counts.map(|name| &month[name]))));
    assert_eq!(counted, [json!(["2027-03", 7, 6, 2, 4, 0.3333, 2]), json!(["2027-04", 1, 1, 0, 0, 1.0, 0])]);
    let (march, mean_wait) = (&months[0], (first_wait + second_wait) as f64 / 2.0);
    assert!(mean_wait >= 1200.0 && (march["staff_answer_seconds"].number() - mean_wait).abs() <= 2.0, "{march}");
    assert!(march_cost > 0.0);
    assert_usd(march["cost_usd"].number(), march_cost);
    assert_usd(march["billed"]["model_usd"].number(), march_cost * 1.125);
    assert_usd(march["billed"]["channel_usd"].number(), 0.09);
    assert_usd(march["billed"]["total_usd"].number(), march_cost * 1.125 + 0.09);

    let rows = table(server.admin().get("/v1/admin/usage?group_by=tenant,month&format=csv").await);
    assert_eq!(
        ["month", "bookings", "channel_cost_usd", "markup_percent", "billed_channel_usd"].map(|name| &*rows[0][name]),
        ["2027-03", "2", "0.08", "12.5", "0.09"]
    );
    for path in ["/v1/usage?group_by=tenant,month", "/v1/usage?group_by=month&format=csv", "/v1/me"] {
        let own = clinic.api.get(path).await;
        assert!(own.status == 200 && !own.text.contains("markup") && !own.text.contains("billed"), "{own:?}");
    }
}

#[tokio::test]
async fn what_is_deleted_keeps_its_name_and_no_name_is_a_formula() {
    let names = ["=HYPERLINK(\"http://a.example\",\"x\")", "@Clínica;=1+1", " +34 desk"];
    let setup = Clinic::with()
        .tenant(json!({"name": names[0]}))
        .agent(json!({"name": names[1]}))
        .binding(json!({"name": names[2]}));
    let clinic = greeting(setup).await;
    clinic.ana().asks("Hola").await;
    let binding = clinic.api.get(&clinic.binding_path()).await.expect(200)["name"].take();
    clinic.api.delete(&clinic.binding_path()).await.expect(204);
    clinic.api.delete(&format!("/v1/agents/{}", clinic.agent_id)).await.expect(204);
    let path = "/v1/usage?group_by=tenant,agent,version,binding";

    let (row, file) = (clinic.api.list(path).await.remove(0), clinic.api.get(&format!("{path}&format=csv")).await);

    let columns = ["tenant_name", "agent_name", "binding_name"];
    assert_eq!(
        (columns.map(|name| row[name].text()), &row["version"]),
        ([names[0], names[1], binding.text()], &json!(1))
    );
    assert!(file.text.contains("\"'@Clínica;=1+1\""), "{file:?}");
    let cells = table(file).remove(0);
    assert_eq!(columns.map(|name| cells[name].clone()), columns.map(|name| format!("'{}", row[name].text())));
    let other = Clinic::open().await;
    other.api.get(&format!("/v1/usage?tenant_id={}", clinic.tenant_id)).await.expect(404);
}

#[tokio::test]
async fn the_overview_has_what_waits_and_what_fails_and_nothing_that_was_said() {
    let server = Server::private().await;
    let (busy, quiet) =
        (Clinic::with().server(server.clone()).open().await, Clinic::with().server(server.clone()).open().await);
    let (waiting, emergency) = (busy.ana(), busy.customer("+34 600 000 001"));
    busy.model.will([calls("escalate_to_human", json!({"reason": "A complaint"}))]);
    waiting.asks("Quiero hablar con alguien").await;
    emergency.asks(EMERGENCY).await;
    quiet.chat("tester", EMERGENCY).await;
    quiet.erp.on("GET /slots", Answer::status(500));
    let fails_to_look = || [calls("find_slots", json!({})), says("No pude consultar la agenda.")];
    quiet.model.will(fails_to_look().into_iter().chain(fails_to_look()));
    quiet.chat("another tester", "¿Hay turno?").await;
    quiet.ana().asks("¿Hay turno?").await;

    let overview = server.admin().get("/v1/admin/overview").await;

    assert!(!overview.text.contains("respirar") && !overview.text.contains(&emergency.phone));
    let overview = overview.expect(200);
    let [first, second] = overview["data"].items() else { panic!("{overview}") };
    assert_eq!((first["counts"]["needs_attention"].number(), first["counts"]["emergencies"].number()), (2.0, 1.0));
    assert_eq!(
        column(first["waiting"].items(), "thread_id"),
        [emergency.thread().await["id"].text(), waiting.thread().await["id"].text()]
    );
    assert_eq!(first["budget"], busy.api.get("/v1/usage").await.expect(200)["budget"]);
    assert_eq!(second["tenant"]["id"], quiet.tenant_id);
    assert_eq!(
        (&second["waiting"], second["health"]["failed_tools"].number(), second["health"]["active_bindings"].number()),
        (&json!([]), 1.0, 1.0)
    );
}

#[tokio::test]
async fn a_turn_that_ends_a_conversation_and_asks_for_a_person_has_needed_one() {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"terminates_thread": true})).await;
    clinic.model.will([books().and_calls("ask_staff", json!({"question": "¿Hay cochera?"})), says(BOOKED)]);

    clinic.ana().asks("El martes a las 10, ¿y hay cochera?").await;

    assert_eq!(clinic.events("thread.messages_auto_reset").await.len(), 1);
    let totals = clinic.api.get("/v1/usage").await.expect(200)["totals"].take();
    assert_eq!(["customer_conversations", "bookings", "needed_person"].map(|name| totals[name].number()), [1.0; 3]);
}

#[tokio::test]
async fn a_conversation_goes_on_through_a_hand_back_until_a_day_of_silence() {
    let Some(server) = Server::at("2027-03-31T23:30:00Z").await else { return };
    let clinic = greeting(Clinic::with().server(server.clone())).await;
    let ana = clinic.ana();
    ana.asks(EMERGENCY).await;
    // Nobody ever answers this one's question, and the agent goes on.
    let bruno = clinic.customer("+34 600 000 001");
    clinic.model.will([calls("ask_staff", json!({"question": "¿Hay cochera?"})), says("Lo consulto.")]);
    bruno.asks("¿Hay cochera?").await;

    server.advance(DAY + HOUR).await;
    ana.asks("¿Hay alguien?").await;
    ana.action("messages", json!({"text": "Ya te atendemos."})).await.ok();
    ana.idle().await;
    reactivate(&ana).await;
    ana.asks("Gracias").await;
    server.advance(DAY + HOUR).await;
    ana.asks("Hola").await;
    bruno.asks("Hola").await;

    let counts = ["month", "customer_conversations", "needed_person", "staff_answers"];
    let months = clinic.api.list("/v1/usage?group_by=month").await;
    let counted = Vec::from_iter(months.iter().map(|month| json!(counts.map(|name| &month[name]))));
    assert_eq!(counted, [json!(["2027-03", 2, 2, 0]), json!(["2027-04", 3, 1, 1])]);
    assert!(months[1]["staff_answer_seconds"].number() >= (DAY + HOUR) as f64, "the wait began in March");
}

#[tokio::test]
async fn the_business_apps_automatic_message_is_no_person() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    for (customer, words) in [(&ana, "Hola"), (&bruno, EMERGENCY)] {
        customer.asks(words).await;
        customer.hears_from_staff("Gracias por comunicarte. Este es un mensaje automático.").await;
    }

    let totals = clinic.api.get("/v1/usage").await.expect(200)["totals"].take();
    assert_eq!(["needed_person", "staff_answers"].map(|name| totals[name].number()), [1.0, 0.0]);
}

#[tokio::test]
async fn the_need_for_a_person_counts_for_the_version_that_the_conversation_began_with() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    for prompt in ["The second.", "The third."] {
        clinic.publish(json!({"system_prompt": prompt})).await;
        ana.asks("Hola").await;
    }

    ana.asks(EMERGENCY).await;
    ana.action("messages", json!({"text": "Ya te atendemos."})).await.ok();

    let counts = ["version", "customer_conversations", "needed_person", "staff_answers"];
    let rows = clinic.api.list("/v1/usage?group_by=version").await;
    let mut counted = Vec::from_iter(rows.iter().map(|row| counts.map(|name| row[name].number() as u32)));
    counted.sort();
    assert_eq!(counted, [[1, 1, 1, 1], [2, 0, 0, 0], [3, 0, 0, 0]]);
}

#[tokio::test]
async fn a_question_that_stands_for_days_keeps_its_wait_and_hides_no_later_one() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server.clone())).await;
    let ana = clinic.ana();
    for question in ["¿Hay cochera?", "¿Aceptan mi seguro?"] {
        clinic.model.will([calls("ask_staff", json!({"question": question})), says("Lo consulto.")]);
        ana.asks(question).await;
        server.advance(2 * DAY).await;
    }
    ana.asks("Hola").await;
    server.advance(2 * DAY).await;

    ana.action("answer", json!({"text": "Sí a las dos."})).await.ok();

    let mut days = clinic.api.list("/v1/usage?group_by=day").await;
    days.retain(|day| day["customer_conversations"] == 1);
    let waited = |day: &Value| day["staff_answer_seconds"].as_f64().map(|seconds| seconds as i64 / DAY);
    let counted =
        Vec::from_iter(days.iter().map(|day| json!([day["needed_person"], day["staff_answers"], waited(day)])));
    assert_eq!(counted, [json!([1, 1, 6]), json!([1, 1, 4]), json!([0, 0, null])]);
}
