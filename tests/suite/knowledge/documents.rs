use super::*;

#[tokio::test]
async fn a_text_and_a_pair_are_found_edited_and_deleted() {
    let clinic = Clinic::open().await;
    let base = Base::create(&clinic, json!({})).await;
    let prices = base.add(text("Aranceles", &format!("\u{feff}{}\r\n", PRICES.replace('\n', "\r\n")))).await;
    let pair = base.add(json!({"question": "¿Hay cochera?", "answer": "Sí, en el subsuelo."})).await;
    assert_eq!(
        (prices["status"].text(), prices["text"].text(), pair["title"].text()),
        ("ready", PRICES, "¿Hay cochera?")
    );

    let found = base.search("cuanto sale el blanqueamiento").await["data"][0].take();
    assert_eq!(
        (&found["document_id"], found["title"].text(), found["text"].text()),
        (&prices["id"], "Aranceles", PRICES)
    );
    assert!(found["score"].number() > 0.0);
    assert_eq!(base.search("wifi").await, json!({"data": [], "is_gap": true, "warnings": []}));

    base.edit(&pair, merged(pair.clone(), json!({"answer": "No, pero hay una enfrente."}))).await;
    assert_eq!(base.finds("cocheras").await, "## ¿Hay cochera?\nNo, pero hay una enfrente.");
    assert_eq!(base.edit(&prices, json!({"title": "Honorarios"})).await["text"], PRICES);
    assert_eq!(base.finds("honorarios").await, PRICES);
    let start = clinic.api.get(&format!("{}?max_text_bytes=4", base.path_of(&pair))).await.expect(200);
    assert_eq!(start["text"], "## ", "a character is not cut in two");

    clinic.api.delete(&base.path_of(&prices)).await.expect(204);
    assert_eq!(base.finds("blanqueamiento").await, "");
    assert_eq!(
        clinic.api.get(&base.path).await.expect(200)["documents"],
        json!({"processing": 0, "ready": 1, "failed": 0})
    );
}

#[tokio::test]
async fn a_bad_document_or_search_is_refused_by_its_field_and_leaves_nothing() {
    let clinic = Clinic::open().await;
    let base = Base::create(&clinic, json!({})).await;
    for (body, field) in [
        (json!({"title": "A"}), "text"),
        (json!({"text": "Sin título"}), "title"),
        (text("A", " \n"), "text"),
        (json!({"title": "A", "text": "a", "url": "https://shop.example"}), "text"),
        (json!({"question": "¿Y?"}), "answer"),
        (json!({"filename": "a.txt"}), "content_base64"),
        (json!({"filename": "a.txt", "content_base64": "¡no!"}), "content_base64"),
        (file("a.txt", vec![b'a'; (20 << 20) + 1]), "content_base64"),
        (json!({"url": "file:///etc/passwd"}), "url"),
        (json!({"url": "https://shop.example", "max_pages": 101}), "max_pages"),
    ] {
        assert_eq!(clinic.api.post(&base.documents(), body).await.expect(422)["errors"][0]["field"], field);
    }
    for search in [json!({"query": " "}), json!({"query": "a", "limit": 21}), json!({"query": "a".repeat(1001)})] {
        clinic.api.post(&format!("{}/search", base.path), search).await.expect(422);
    }
    assert_eq!(clinic.api.list(&base.documents()).await.len(), 0);
}

#[tokio::test]
async fn no_tenant_base_or_client_finds_anothers_passage() {
    let (clinic, other) = (Clinic::with().agent(json!({"client": "norte"})).open().await, Clinic::open().await);
    let (own, foreign) =
        (Base::bound(&clinic, json!({"client": "norte"})).await, Base::create(&other, json!({})).await);
    let south = Base::create(&clinic, json!({"client": "sur"})).await;
    let document = own.add(text("Norte", "La clave del wifi es norte-1")).await;
    south.add(text("Sur", "La clave del wifi es sur-2")).await;
    foreign.add(text("Otro", "La clave del wifi es otro-3")).await;
    assert_eq!(own.finds("clave del wifi").await, "La clave del wifi es norte-1");
    clinic.api.get(&south.path_of(&document)).await.expect(404);

    let bind =
        async |base: &Base| clinic.api.patch(&clinic.binding_path(), json!({"knowledge_base_ids": [base.id]})).await;
    bind(&foreign).await.expect(404);
    assert_says(&bind(&south).await.expect(422), "client `sur`");
    clinic.api.patch(&own.path, json!({"client": "sur"})).await.expect(422);
    clinic.api.patch(&format!("/v1/agents/{}", clinic.agent_id), json!({"client": "sur"})).await.expect(422);
    let agent = clinic
        .api
        .create("/v1/agents", json!({"name": "Sur", "provider": "mock", "model": MODEL, "client": "sur"}))
        .await;
    let version = clinic
        .api
        .create(&format!("/v1/agents/{}/versions", agent["id"].text()), json!({"system_prompt": "Hola"}))
        .await;
    let rollout = json!({"rollout": {"agent_version_id": version["id"], "percent": 10}});
    clinic.api.patch(&clinic.binding_path(), rollout).await.expect(422);

    clinic.model.always(says(GREETING));
    clinic.chat("ana", "Hola").await;
    assert!(clinic.model.last_prompt().mentions("norte-1"));
    let as_south = json!({"contact": "ana", "text": "Hola", "agent_version_id": version["id"]});
    clinic.api.post(&format!("{}/chat", clinic.binding_path()), as_south).await.ok();
    assert!(!clinic.model.last_prompt().mentions("wifi"));
    assert_eq!(clinic.api.delete(&own.path).await.expect(409)["code"], "still_referenced");
}

#[tokio::test]
async fn a_kill_while_indexing_loses_nothing_and_shows_no_half_document() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let ((embedder, fields), gate) = (add_embedder(&clinic).await, Gate::new());
    let base = Base::create(&clinic, fields.clone()).await;
    let old = base.add(text("Lista", "Implante de titanio $500.000")).await;
    embedder.waits_after(5, &gate);
    clinic.api.patch(&base.path_of(&old), json!({"text": long_list("$650.000")})).await.expect(200);
    gate.reached().await;
    // A search embeds its query too.
    embedder.fails(Some(400));
    let is_as_before = async || {
        let document = clinic.api.get(&base.path_of(&old)).await.expect(200);
        assert_eq!((document["status"].text(), &document["text"]), ("processing", &old["text"]));
        assert_eq!(base.finds("implante fresa").await, old["text"]);
    };
    is_as_before().await;
    assert!(clinic.server.database().count("passages") > 100);

    clinic
        .server
        .restart_with(|launch| {
            (launch.no_tick, launch.variables) = (true, [("timer_mode".into(), "external".into())].into())
        })
        .await;
    is_as_before().await;
    embedder.fails(None);
    gate.open();
    clinic.server.restart_with(|launch| (launch.no_tick, launch.variables) = (false, [].into())).await;

    let new = base.settled(&old).await;
    assert_eq!((new["text"].text(), &new["warnings"]), (long_list("$650.000").as_str(), &json!([])));
    assert_says(&base.search("implante").await["data"][0], "$650.000");
    assert_says(&base.search("corona de zirconio").await["data"][0], "$410.000");
    until("the half document to be swept", async || clinic.server.database().count("passages") == 602).await;
}

#[tokio::test]
async fn deleting_a_base_or_a_tenant_leaves_no_row_of_it() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let (first, second) = (Base::create(&clinic, json!({})).await, Base::bound(&clinic, json!({})).await);
    let rows = || {
        ["documents", "editions", "edition_parts", "passages", "postings"]
            .map(|table| clinic.server.database().count(table))
    };
    first.add(text("Lista", &long_list("$1"))).await;
    clinic.api.delete(&first.path).await.expect(204);
    until("the base to be swept", async || rows() == [0; 5]).await;

    second.add(text("Lista", &long_list("$1"))).await;
    assert_eq!(second.add(file("foto.png", b"\x89PNG\r\n\x1a\n\0\0")).await["status"], "failed");
    clinic.server.admin().delete(&format!("/v1/admin/tenants/{}", clinic.tenant_id)).await.expect(204);
    assert_eq!(rows(), [0; 5]);
}

#[tokio::test]
async fn where_work_ends_with_the_response_a_document_is_indexed_before_it_and_must_be_smaller() {
    let clinic = Clinic::with().server(Launch::at_the_edge().start().await).open().await;
    let base = Base::create(&clinic, json!({})).await;

    let list = clinic.api.create(&base.documents(), file("lista.csv", "Tratamiento,Precio\nLimpieza,30000\n")).await;

    assert_eq!(list["status"], "ready");
    assert_says(&clinic.api.post(&base.documents(), file("a.txt", vec![b'a'; 3 << 20])).await.expect(413), "2 MiB");
}
