use super::*;

const GAPS: &str = "/v1/knowledge-gaps";

async fn puts_to_staff(clinic: &Clinic, customer: &Customer<'_>, question: &str) {
    clinic.model.will([calls("ask_staff", json!({"question": question})), says(GREETING)]);
    customer.asks("Tengo una duda").await;
}

#[tokio::test]
async fn alike_questions_are_one_gap_whose_answer_becomes_a_document_only_once_accepted() {
    let clinic = Clinic::open().await;
    let (base, ana, bruno) = (Base::bound(&clinic, json!({})).await, clinic.ana(), clinic.customer("+34 600 000 001"));
    base.add(text("Lista", &long_list("$1"))).await;
    clinic.model.will([
        searches("estacionamiento").and_calls("search_knowledge", json!({"query": "corona"})),
        says("Lo consulto y te aviso."),
    ]);
    bruno.asks("¿Tienen wifi?").await;
    puts_to_staff(&clinic, &ana, "¿Hay estacionamiento? Pregunta Ana Prueba, 11 5555-0100").await;
    clinic.model.will([says("Sí, en el subsuelo.")]);
    ana.action("answer", json!({"text": "Sí Ana, en el subsuelo. Reservas al 4321-9876."})).await.ok();
    ana.idle().await;

    let [wifi, parking] = <[Value; 2]>::try_from(clinic.api.list(&format!("{GAPS}?limit=1")).await).unwrap();
    assert_eq!(
        (wifi["question"].text(), &wifi["answer"]),
        ("¿Tienen wifi?", &Value::Null),
        "a promise after a search asks staff"
    );
    assert_eq!(
        (&parking["count"], column(parking["questions"].items(), "source")),
        (&json!(2), vec!["staff", "search"])
    );
    assert_eq!(parking["question"], "¿Hay estacionamiento? Pregunta […], […]");
    assert_eq!(parking["answer"], "Sí […], en el subsuelo. Reservas al 4321-9876.");
    assert_eq!(base.finds("subsuelo").await, "");

    let accept = async |gap: &Value, body| clinic.api.post(&format!("{GAPS}/{}/accept", gap["id"].text()), body).await;
    assert_eq!(accept(&wifi, json!({})).await.expect(422)["errors"][0]["field"], "answer");
    let others = Base::create(&clinic, json!({"client": "sur"})).await;
    accept(&parking, json!({"knowledge_base_id": others.id})).await.expect(422);
    base.settled(&accept(&parking, json!({"question": "¿Hay estacionamiento?"})).await.expect(201)).await;
    assert_eq!(
        base.finds("estacionamiento").await,
        "## ¿Hay estacionamiento?\nSí […], en el subsuelo. Reservas al 4321-9876."
    );
    accept(&parking, json!({})).await.expect(404);
    clinic.api.delete(&format!("{GAPS}/{}", wifi["id"].text())).await.expect(204);
    assert_eq!(clinic.api.list(GAPS).await.len(), 0);
}

#[tokio::test]
async fn staffs_own_reply_is_a_suggestion_and_erasure_takes_only_that_customers_part() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    puts_to_staff(&clinic, &ana, "¿Atienden OSDE con marcapasos?").await;
    puts_to_staff(&clinic, &bruno, "¿Atienden OSDE?").await;
    ana.hears_from_staff("Sí, con marcapasos también.").await;
    assert_eq!(column(&clinic.api.list(GAPS).await, "answer"), ["Sí, con marcapasos también."]);

    clinic.api.delete(&ana.thread_path().await).await.expect(204);

    let gap = clinic.api.list(GAPS).await.remove(0);
    assert_eq!((gap["question"].text(), &gap["answer"], &gap["count"]), ("¿Atienden OSDE?", &Value::Null, &json!(1)));
    assert_eq!(tables_with(&clinic, "marcapasos"), NOTHING);
}

#[tokio::test]
async fn retention_reaches_the_gaps_of_a_thread_that_goes_on() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = Clinic::with().server(server).tenant(json!({"retention_days": 2})).open().await;
    puts_to_staff(&clinic, &clinic.ana(), "¿Atienden OSDE?").await;
    clinic.server.advance(DAY).await;
    puts_to_staff(&clinic, &clinic.ana(), "¿Hay cochera?").await;

    clinic.server.advance(DAY + HOUR).await;

    until("the older gap to go", async || column(&clinic.api.list(GAPS).await, "question") == ["¿Hay cochera?"]).await;
}
