//! The ways into the console, from it into a tenant, and out.

use askama::Template;
use http::HeaderMap;
use recado_api::sessions::{EnterTenant, GetMe, OperatorSignIn};
use recado_api::tenants::ListTenants;
use recado_types::common::Person;
use serde_json::json;

use super::{Console, HOME};
use crate::api::is_token;
use crate::input::Input;
use crate::lang::Lang;
use crate::pages::sign_in;
use crate::session::cookies::{CONSOLE, CONSOLE_IS_OPEN, ENTERED, SESSION};
use crate::session::{self, own_page};
use crate::view::{html, redirect};
use crate::{Response, Result, assets};

#[derive(Template)]
#[template(path = "console/sign_in.html")]
struct SignInPage<'a> {
    l: Lang,
    next: &'a str,
    refusal: Option<&'static str>,
}

impl SignInPage<'_> {
    fn address(&self) -> String {
        sign_in::address(true, self.next)
    }
}

/// Gives the console's token, once the API has taken it as the operator's.
pub async fn admit(headers: &HeaderMap) -> Result<&str> {
    let token = CONSOLE.token(headers).ok_or_else(session::signed_out)?;
    session::client(token, "").get::<ListTenants>(&[], &[("limit", "1")]).await.map(|_| token)
}

pub fn show(l: Lang, query: &Input) -> Result {
    html(200, &SignInPage { l, next: query.get("next"), refusal: None })
}

pub async fn attempt(l: Lang, headers: &HeaderMap, form: &Input) -> Result {
    let next = own_page(form.get("next")).unwrap_or(HOME);
    let (status, refusal) =
        match session::client(form.get("key").trim(), "").send::<OperatorSignIn>(&[], &json!({})).await {
            Ok(new) => {
                // The new one is open, whatever becomes of the last.
                session::end(CONSOLE.token(headers)).await.ok();
                return Ok(CONSOLE_IS_OPEN.set(CONSOLE.set(redirect(next), &new.token).await, "1").await);
            }
            Err(problem) if problem.status == 429 => (429, sign_in::too_many_tries(l)),
            Err(problem) if problem.status < 500 => {
                (401, l.t("That is not the operator's key.", "Esa no es la clave del operador."))
            }
            Err(problem) => return Err(problem),
        };
    html(status, &SignInPage { l, next, refusal: Some(refusal) })
}

/// The browser's session in a tenant, and whether it is the operator's.
async fn tenant_session(headers: &HeaderMap) -> Option<(&str, bool)> {
    let token = SESSION.token(headers)?;
    Some((token, session::client(token, "").get::<GetMe>(&[], &[]).await.ok()?.actor.id == Person::OPERATOR))
}

/// A user's session that it replaces ends. The operator's own lasts until the console's, so its pages keep their drafts.
pub async fn enter(console: &Console, headers: &HeaderMap, tenant_id: &str) -> Result {
    let entered = session::client(&console.api.key, "").send::<EnterTenant>(&[tenant_id], &json!({})).await?;
    if let Some((replaced, false)) = tenant_session(headers).await {
        session::end(Some(replaced)).await?;
    }
    let thread = Some(console.form.get("thread")).filter(|id| is_token(id));
    let next = thread.map_or("/portal".into(), |id| format!("/portal/inbox/{id}"));
    Ok(ENTERED.set(redirect(&next), &entered.token).await)
}

/// It also leaves the tenant that was entered. A user's own session in this browser stays.
pub async fn sign_out(headers: &HeaderMap) -> Result {
    let mut response = forget(redirect(&sign_in::address(true, ""))).await;
    if let Some((token, true)) = tenant_session(headers).await {
        session::end(Some(token)).await?;
        response = session::forget(response).await;
    }
    session::end(CONSOLE.token(headers)).await.map(|()| response)
}

pub async fn forget(response: Response) -> Response {
    CONSOLE_IS_OPEN.clear(CONSOLE.clear(response).await).await
}
