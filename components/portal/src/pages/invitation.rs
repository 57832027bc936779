//! The page that an invitation or a reset link opens. Only its post uses the link up, so a preview of it does not.

use askama::Template;
use http::header::REFERRER_POLICY;
use http::request::Parts;
use http::{HeaderValue, Method};
use recado_api::sessions::{AcceptInvitation, GetInvitation, Invitation};
use serde_json::json;

use super::password::{self, PasswordForm};
use super::staff;
use crate::api::is_token;
use crate::input::Input;
use crate::lang::Lang;
use crate::{Result, assets, session, view};

#[derive(Template)]
#[template(path = "invitation.html")]
struct InvitationPage<'a> {
    l: Lang,
    path: &'a str,
    /// None if the link is used, expired or mistyped.
    open: Option<(&'a Invitation, PasswordForm<'a>)>,
}

impl InvitationPage<'_> {
    fn address(&self) -> &str {
        self.path
    }
}

pub async fn page(l: Lang, request: &Parts, form: &Input, token: &str) -> Result {
    let mut response = answer(l, request, form, token).await.unwrap_or_else(|problem| view::failure(l, &problem));
    // This keeps the token out of every Referer. `no-referrer` would also blank the Origin that a post is checked by.
    response.headers_mut().insert(REFERRER_POLICY, HeaderValue::from_static("strict-origin"));
    Ok(response)
}

async fn answer(l: Lang, request: &Parts, form: &Input, token: &str) -> Result {
    let (api, path) = (session::client("", ""), request.uri.path());
    let gone = || view::html(404, &InvitationPage { l, path, open: None });
    if !is_token(token) {
        return gone();
    }
    let invitation = match api.get::<GetInvitation>(&[token], &[]).await {
        Err(problem) if problem.status == 404 => return gone(),
        invitation => invitation?,
    };
    let mut refused = None;
    if request.method == Method::POST {
        let accepting =
            async { api.send::<AcceptInvitation>(&[token], &json!({"password": password::chosen(l, form)?})).await };
        match accepting.await {
            Ok(new) => return Ok(session::begin(&request.headers, &new, "/portal").await),
            Err(problem) if problem.status == 404 => return gone(),
            Err(problem) => refused = Some(password::refusal(l, problem)?),
        }
    }
    let (status, refusal) = refused.unzip();
    let form = PasswordForm { l, action: path, email: &invitation.email, asks_current: false, refusal };
    view::html(status.unwrap_or(200), &InvitationPage { l, path, open: Some((&invitation, form)) })
}
