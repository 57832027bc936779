use super::*;

async fn spent(clinic: &Clinic) -> f64 {
    clinic.api.get("/v1/usage").await.expect(200)["totals"]["cost_usd"].number()
}

#[tokio::test]
async fn naming_a_model_finds_a_question_in_another_language_and_is_charged() {
    let clinic = Clinic::open().await;
    let (base, (embedder, fields)) = (Base::bound(&clinic, json!({})).await, add_embedder(&clinic).await);
    let documents = [
        base.add(text("Lista", &long_list("$1"))).await,
        base.add(text("Llegar", "Hay cochera en el subsuelo.")).await,
    ];
    assert_eq!(base.finds("parking").await, "");

    clinic.api.patch(&base.path, fields).await.expect(200);
    for document in &documents {
        base.settled(document).await;
    }

    let found = base.search("parking").await;
    assert_eq!((&found["data"][0]["document_id"], &found["is_gap"]), (&documents[1]["id"], &json!(false)));
    assert_usd(spent(&clinic).await, embedder.tokens() as f64 / 1e6);
    let before = spent(&clinic).await;
    clinic.model.will([searches("parking"), says("Yes, in the basement.")]);
    clinic.ana().asks("Is there parking?").await;
    let run = clinic.ana().runs().await.remove(0);
    assert_eq!(column(run["model_calls"].items(), "model"), [MODEL, Embedder::MODEL, MODEL]);
    assert_usd(spent(&clinic).await - before, run["cost_usd"].number());
    let provider = clinic.api.list("/v1/llm-providers").await.remove(1);
    assert_says(
        &clinic.api.delete(&format!("/v1/llm-providers/{}", provider["id"].text())).await.expect(409),
        "knowledge base",
    );
}

#[tokio::test]
async fn words_still_find_a_document_when_the_model_fails_or_the_budget_is_spent() {
    let clinic = Clinic::open().await;
    let (embedder, fields) = add_embedder(&clinic).await;
    let base = Base::create(&clinic, fields).await;
    embedder.fails(Some(401));
    let document = base.add(text("Aranceles", PRICES)).await;
    assert_says(&document["warnings"], "words alone");
    let found = base.search("limpieza").await;
    assert_eq!((found["data"][0]["text"].text(), found["warnings"].items().len()), (PRICES, 1));

    embedder.fails(None);
    assert_eq!(base.refresh(&document).await["warnings"], json!([]));
    assert_eq!(base.finds("whitening").await, PRICES);

    clinic.set_tenant(json!({"limits": {"day_usd": 0.01}})).await;
    let before = spent(&clinic).await;
    assert_says(&base.add(text("Lista", &long_list("$1"))).await["warnings"], "cost limit");
    assert_usd(spent(&clinic).await, before);
    assert_says(&base.search("zirconio").await["data"], "$410.000");
}

#[tokio::test]
async fn a_passage_is_paid_for_once_through_a_failure_and_an_edit() {
    let clinic = Clinic::open().await;
    let ((embedder, fields), gate) = (add_embedder(&clinic).await, Gate::new());
    let base = Base::create(&clinic, fields).await;
    embedder.waits_after(5, &gate);
    let document = clinic.api.create(&base.documents(), text("Lista", &long_list("$1"))).await;
    gate.reached().await;
    embedder.fails(Some(400));
    gate.open();
    assert_says(&base.settled(&document).await["warnings"], "words alone");
    embedder.fails(None);

    assert_eq!(base.refresh(&document).await["warnings"], json!([]));
    assert_eq!(embedder.texts(), 602);
    base.edit(&document, json!({"text": long_list("$2").replace("Corona", "Cochera")})).await;
    assert_eq!(embedder.texts(), 604);
    assert_says(&base.search("parking").await["data"][0], "Cochera");
}

#[tokio::test]
async fn a_provider_that_has_no_embeddings_is_refused() {
    let clinic = Clinic::open().await;
    clinic
        .api
        .create("/v1/llm-providers", json!({"name": "claude", "kind": "anthropic", "api_key": "sk-ant-0123456789"}))
        .await;
    for provider in ["claude", "nobody"] {
        let base = json!({"name": "Base", "embedding": {"provider": provider, "model": "any"}});
        assert_eq!(
            clinic.api.post("/v1/knowledge-bases", base).await.expect(422)["errors"][0]["field"],
            "embedding.provider"
        );
    }
}
