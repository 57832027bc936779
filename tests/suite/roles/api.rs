//! Every operation of the OpenAPI document.

use recado_tests::*;

use super::callers::{Caller, Cast, Need, Role};
use super::{Door, is_under, try_everyone};
use crate::api::routes::Route;

const SIGN_OUT: &str = "/v1/sessions/current";
/// Open to all, or guarded by a signature or a token of their own.
const PUBLIC: [&str; 13] = [
    "/healthz",
    "/v1/openapi.json",
    "/v1/docs",
    "/v1/sessions",
    "/v1/invitations/{token}",
    "/v1/signup/{token}",
    "/v1/files/{token}",
    "/v1/tick",
    "/v1/sandbox/endpoint.py",
    "/sandbox",
    "/webhooks",
    "/chat/{id}",
    "/voice/{id}",
];
const THE_DESKS: [&str; 8] = [
    "/v1/me",
    "/v1/colleagues",
    "/v1/agent-threads",
    "/v1/approvals",
    "/v1/scheduled-messages",
    "/v1/opt-outs",
    "/v1/push-key",
    "/v1/push-subscriptions",
];

impl Door for Route {
    fn need(&self) -> Need {
        match (self.method.as_str(), self.template.as_str()) {
            (_, path) if is_under(path, &PUBLIC) => Need::Nothing,
            (_, "/v1/admin/sessions") => Need::OperatorsKey,
            (_, path) if is_under(path, &["/v1/admin"]) => Need::Operator,
            (_, path) if is_under(path, &["/v1/users", "/v1/keys"]) => Need::AtLeast(Role::Owner),
            (_, "/v1/me/password") => Need::User,
            ("POST", "/v1/push-subscriptions") => Need::Staff,
            ("DELETE", "/v1/agent-threads/{id}") | (_, "/v1/agent-threads/{id}/export") => Need::AtLeast(Role::Builder),
            (_, path) if is_under(path, &THE_DESKS) => Need::AtLeast(Role::Desk),
            _ => Need::AtLeast(Role::Builder),
        }
    }

    fn is_read(&self) -> bool {
        self.method == "GET"
    }

    fn names_a_record(&self) -> bool {
        self.template.contains('{')
    }

    async fn try_in_earnest(&self, cast: &Cast, caller: &Caller) -> u16 {
        let (path, body) = (cast.records.fill(self), cast.records.body(self));
        let answer = self.call(&caller.api(cast.server()), &path, &body).await;
        // Whoever has no password to change is told so, with a 409.
        if answer.json["code"] == "no_user" { 403 } else { answer.status }
    }

    async fn knock(&self, cast: &Cast, caller: &Caller) -> u16 {
        Route::knock(self, &caller.api(cast.server())).await.status
    }
}

#[tokio::test]
async fn every_caller_gets_from_every_operation_what_their_role_allows() {
    let mut cast = Cast::gather().await;
    // Neither exists without pausing a tenant, and only those who are refused try them in earnest.
    (cast.records.ids["exports"], cast.records.ids["imports"]) = (json!("none"), json!("none"));
    let mut routes = Route::all(cast.server()).await;
    assert!(routes.len() > 190, "the document lists only {} routes", routes.len());
    routes.retain(|route| route.template != SIGN_OUT);

    try_everyone(&cast, &routes).await;

    for caller in &cast.callers {
        let api = caller.api(cast.server());
        api.delete(SIGN_OUT).await;
        let statuses = [api.get("/v1/me").await.status, api.get("/v1/admin/tenants").await.status];
        assert_eq!(statuses.contains(&200), caller.is_key(), "{} after signing out: {statuses:?}", caller.name);
    }
}
