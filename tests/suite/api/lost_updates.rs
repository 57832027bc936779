//! `ETag` and `If-Match`, on every PATCH route of the OpenAPI document.

use futures::future::join_all;
use recado_tests::*;

use super::routes::{Records, Route};

fn tag(response: &Response) -> String {
    let tag = response.headers.get("etag").unwrap_or_else(|| panic!("no ETag: {response:?}"));
    tag.to_str().unwrap().to_owned()
}

/// An edit that changes the record, and differs from every other.
fn edit(records: &Records, route: &Route, record: &Value) -> Value {
    let record = record.get("data").unwrap_or(record);
    match route.name.as_str() {
        "UpdateThread" if record["assignee"].is_null() => json!({"assignee_id": records.ids["users"]}),
        "UpdateThread" => json!({"assignee_id": null}),
        "UpdateWebhookEndpoint" => json!({"url": format!("{}/{}", records.clinic.erp.url, unique("events"))}),
        "UpdatePhoneNumber" => json!({"config": {"messaging_account_id": unique("1")}}),
        "UpdateProvider" => json!({"prices": {unique("model"): {"input": 1, "output": 1}}}),
        "UpdateDocument" => json!({"title": unique("Title ")}),
        _ => json!({"name": unique("Name ")}),
    }
}

#[tokio::test]
async fn of_edits_made_to_one_reading_only_one_is_saved() {
    let records = Records::create().await;
    let mut routes = Route::all(&records.clinic.server).await;
    routes.retain(|route| route.method == "PATCH");
    assert!(routes.len() >= 17, "the document lists only {} PATCH routes", routes.len());

    for route in &routes {
        let (api, path) = (records.caller(route), records.fill(route));
        let read = api.get(&path).await;
        let as_read = api.with_header("if-match", &tag(&read));

        let answers = join_all((0..3).map(|_| as_read.patch(&path, edit(&records, route, &read.json)))).await;

        let (won, lost): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.status == 200);
        assert_eq!(won.len(), 1, "{route}: {answers:?}");
        assert!(
            lost.iter().all(|answer| answer.status == 412 && answer.json["code"] == "changed"),
            "{route}: {lost:?}"
        );
        let saved = api.get(&path).await;
        assert_eq!((tag(&saved), &saved.json), (tag(won[0]), &won[0].json), "{route}");

        for stale in [as_read, api.with_header("if-match", "\"made-up\"")] {
            stale.patch(&path, edit(&records, route, &saved.json)).await.expect(412);
        }
        assert_eq!(api.get(&path).await.json, saved.json, "{route}");
        let current = api.with_header("if-match", &tag(&saved));
        assert_ne!(current.patch(&path, edit(&records, route, &saved.json)).await.expect(200), saved.json, "{route}");
    }
}
