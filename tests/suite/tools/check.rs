use super::*;

const CHECK: &str = "/v1/agent-tools/check";

fn for_review(clinic: &Clinic, provider: &str) -> Value {
    merged(flat(&clinic.erp.url), json!({"provider": provider, "model": MODEL}))
}

#[tokio::test]
async fn a_check_builds_the_schema_lists_the_problems_and_saves_nothing() {
    let clinic = Clinic::open().await;

    let unfinished = merged(flat(&clinic.erp.url), json!({"schema": {}}));
    let checked = clinic.api.post(CHECK, unfinished).await.expect(200);
    assert_eq!(checked["schema"]["required"], json!(["bike", "fault"]));
    let fields: Vec<_> = checked["problems"].items().iter().map(|problem| problem["field"].text()).collect();
    assert_eq!((fields, &checked["valid"]), (vec!["url", "body.what"], &json!(false)));

    assert_eq!(clinic.api.post(CHECK, flat(&clinic.erp.url)).await.expect(200)["problems"], json!([]));
    assert_eq!(clinic.api.list(TOOLS).await.len(), 2);
    assert_eq!((clinic.model.call_count(), clinic.erp.requests().len()), (0, 0));
}

#[tokio::test]
async fn a_check_warns_of_a_taken_slug_and_of_a_connection_that_is_not_the_tenants() {
    let (clinic, other) = (Clinic::open().await, Clinic::open().await);
    let connection = other.api.create("/v1/connections", json!({"name": "ERP", "base_url": other.erp.url})).await;
    let draft = merged(flat(""), json!({"connection_id": connection["id"]}));
    clinic.api.create(TOOLS, flat(&clinic.erp.url)).await;

    assert_eq!(other.api.post(CHECK, draft.clone()).await.expect(200)["warnings"], json!([]));
    let checked = clinic.api.post(CHECK, draft).await.expect(200);
    let fields: Vec<_> =
        checked["warnings"].items().iter().filter_map(|warning| warning.text().split(':').next()).collect();
    assert_eq!(fields, ["name", "connection_id"]);
}

#[tokio::test]
async fn the_chosen_model_reviews_the_draft_without_its_credential() {
    let clinic = Clinic::open().await;
    clinic.model.will([says("```json\n[\"Give an example frame number.\"]\n```"), fails(500)]);

    let checked = clinic.api.post(CHECK, for_review(&clinic, "mock")).await.expect(200);
    assert_eq!(checked["suggestions"], json!(["Give an example frame number."]));
    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("Number on the frame") && !prompt.body.to_string().contains("k_123456"));

    let checked = clinic.api.post(CHECK, for_review(&clinic, "mock")).await.expect(200);
    assert_eq!((&checked["valid"], &checked["suggestions"]), (&json!(true), &json!([])));
    assert!(checked["warnings"][0].text().contains("the model call failed"));
    assert_refused(clinic.api.post(CHECK, for_review(&clinic, "nobody")).await, 422, "provider");
}

#[tokio::test]
async fn reviews_are_charged_and_stop_at_the_tenants_limit() {
    let limited = Clinic::with().tenant(json!({"limits": {"day_usd": 1}}));
    let clinic = limited.prices(json!({"input": 0, "output": 200})).open().await;
    // A review may cost up to $0.82, and this one costs $0.40.
    let usage = mocks::model::Usage { input: 10, cached_input: 0, cache_write: 0, output: 2000, reasoning: 0 };
    clinic.model.always(says("[]").using(usage));

    let first = clinic.api.post(CHECK, for_review(&clinic, "mock")).await.expect(200);
    let second = clinic.api.post(CHECK, for_review(&clinic, "mock")).await.expect(200);

    assert_eq!((&first["warnings"], clinic.model.call_count()), (&json!([]), 1));
    assert!(second["warnings"][0].text().contains("cost limit"));
}
