//! Users, their sessions, and what they do to threads together.

mod export;
mod passwords;
mod sessions;
mod teamwork;

use recado_tests::*;

use crate::script::*;

pub const PASSWORD: &str = "tres tristes tigres";

/// A user who has accepted their invitation.
pub struct Member {
    pub id: String,
    pub email: String,
    pub token: String,
    pub api: Api,
}

pub async fn invite(clinic: &Clinic, email: &str, role: &str) -> Value {
    clinic.api.create("/v1/users", json!({"email": email, "name": format!("The {role}"), "role": role})).await
}

pub fn invitation_path(user: &Value) -> String {
    format!("/v1/invitations/{}", user["invite_url"].text().rsplit('/').next().unwrap())
}

/// The server hashes only so many passwords at once, and other tests share it.
async fn post_password(api: &Api, path: &str, body: Value) -> Response {
    let is_busy = |answer: &Response| answer.text.contains("Too many people");
    eventually("a turn to hash a password", async || {
        Some(api.post(path, body.clone()).await).filter(|answer| !is_busy(answer))
    })
    .await
}

pub async fn accept(clinic: &Clinic, user: &Value, password: &str) -> Response {
    post_password(
        &clinic.server.anonymous(),
        &format!("{}/accept", invitation_path(user)),
        json!({"password": password}),
    )
    .await
}

pub async fn join(clinic: &Clinic, role: &str) -> Member {
    let user = invite(clinic, &format!("{}@clinic.example", unique(role)), role).await;
    let token = accept(clinic, &user, PASSWORD).await.expect(201)["token"].text().to_owned();
    Member {
        id: user["id"].text().into(),
        email: user["email"].text().into(),
        api: clinic.server.with_key(&token),
        token,
    }
}

async fn sign_in(server: &Server, credentials: Value) -> Response {
    post_password(&server.anonymous(), "/v1/sessions", credentials).await
}

fn session(server: &Server, opened: Response) -> Api {
    server.anonymous().with_header("authorization", &format!("Bearer {}", opened.expect(201)["token"].text()))
}

async fn is_alive(session: &Api) -> bool {
    let status = session.get("/v1/me").await.status;
    assert!(matches!(status, 200 | 401), "{status}");
    status == 200
}
