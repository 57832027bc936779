//! `ETag` and `If-Match`, on every PATCH route of the OpenAPI document.

use futures::future::join_all;
use recado_tests::*;

use super::routes::{Records, Route};

fn tag(response: &Response) -> String {
    let tag = response.headers.get("etag").unwrap_or_else(|| panic!("no ETag: {response:?}"));
    tag.to_str().unwrap().to_owned()
}

/// The field that an edit changes, as a JSON pointer.
fn edited_field(route: &Route) -> &'static str {
    match route.name.as_str() {
        "UpdateThread" => "/assignee",
        "UpdateWebhookEndpoint" => "/url",
        "UpdatePhoneNumber" => "/config/messaging_account_id",
        "UpdateProvider" => "/prices",
        "UpdateDocument" => "/title",
        _ => "/name",
    }
}

fn edited<'a>(route: &Route, read: &'a Response) -> Option<&'a Value> {
    read.json.get("data").unwrap_or(&read.json).pointer(edited_field(route))
}

/// An edit that differs from every other.
async fn edit(records: &Records, route: &Route) -> Value {
    match edited_field(route) {
        "/assignee" => {
            let user = json!({"email": format!("{}@example.com", unique("user")), "name": "User", "role": "desk"});
            json!({"assignee_id": records.clinic.api.create("/v1/users", user).await["id"]})
        }
        "/url" => json!({"url": format!("{}/{}", records.clinic.erp.url, unique("events"))}),
        // Agents know a provider by its name, which therefore cannot change.
        "/prices" => json!({"prices": {unique("model"): {"input": 1, "output": 1}}}),
        pointer => pointer[1..].rsplit('/').fold(json!(unique("edit")), |inner, field| json!({field: inner})),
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

        let edits = join_all((0..3).map(|_| edit(&records, route))).await;
        let answers = join_all(edits.into_iter().map(|edit| as_read.patch(&path, edit))).await;

        let (won, lost): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.status == 200);
        assert_eq!(won.len(), 1, "{route}: {answers:?}");
        assert!(
            lost.iter().all(|answer| answer.status == 412 && answer.json["code"] == "changed"),
            "{route}: {lost:?}"
        );
        let saved = api.get(&path).await;
        assert_eq!((tag(&saved), edited(route, &saved)), (tag(won[0]), edited(route, won[0])), "{route}");

        for stale in [as_read, api.with_header("if-match", "\"made-up\"")] {
            stale.patch(&path, edit(&records, route).await).await.expect(412);
        }
        assert_eq!(edited(route, &api.get(&path).await), edited(route, &saved), "{route}");
        let current = api.with_header("if-match", &tag(&saved));
        let again = current.patch(&path, edit(&records, route).await).await;
        assert!(again.status == 200 && edited(route, &again) != edited(route, &saved), "{route}: {again:?}");
    }
}
