//! Signing in to a tenant, with a password or a key, and out again.

use askama::Template;
use http::HeaderMap;
use recado_api::sessions::SignIn;
use serde_json::json;

use crate::api::link;
use crate::input::Input;
use crate::lang::Lang;
use crate::session::cookies::{CONSOLE_IS_OPEN, SESSION};
use crate::session::{self, own_page};
use crate::view::{html, redirect};
use crate::{Result, assets};

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    l: Lang,
    /// The page that was asked for.
    next: &'a str,
    email: &'a str,
    /// The slugs to choose from, if the password opened several.
    tenants: Vec<String>,
    password_refusal: Option<&'static str>,
    key_refusal: Option<&'static str>,
    /// The operator comes here when a session in a tenant has ended.
    has_console: bool,
}

impl<'a> SignInPage<'a> {
    fn new(l: Lang, headers: &HeaderMap, given: &'a Input) -> Self {
        let (next, email) = (given.get("next"), given.get("email").trim());
        let has_console = CONSOLE_IS_OPEN.read(headers).is_some();
        Self { l, next, email, tenants: Vec::new(), password_refusal: None, key_refusal: None, has_console }
    }

    fn address(&self) -> String {
        address(false, self.next)
    }
}

pub fn address(is_console: bool, next: &str) -> String {
    let path = if is_console { "/portal/admin/sign-in" } else { "/portal/sign-in" };
    link(path, &[("next", own_page(next).unwrap_or_default())])
}

pub fn show(l: Lang, headers: &HeaderMap, query: &Input) -> Result {
    html(200, &SignInPage::new(l, headers, query))
}

pub async fn attempt(l: Lang, headers: &HeaderMap, form: &Input) -> Result {
    let mut page = SignInPage::new(l, headers, form);
    let (is_by_key, tenant) = (!form.all("key").is_empty(), Some(form.get("tenant")).filter(|slug| !slug.is_empty()));
    let credentials = match is_by_key {
        true => json!({"key": form.get("key").trim()}),
        false => json!({
            "email": page.email,
            "password": form.get("password"),
            "tenant": tenant,
            "device_tokens": Vec::from_iter(session::device_tokens(headers)),
        }),
    };
    let problem = match session::client("", "").send::<SignIn>(&[], &credentials).await {
        Ok(new) => return Ok(session::begin(headers, &new, own_page(page.next).unwrap_or("/portal")).await),
        Err(problem) => problem,
    };
    if problem.code == "choose_tenant" {
        page.tenants = problem.errors.into_iter().map(|choice| choice.message).collect();
        return html(problem.status, &page);
    }
    let (status, refusal) = match problem.status {
        429 => (429, too_many_tries(l)),
        401 | 422 if is_by_key => (
            401,
            l.t("That is not a tenant's key, or it was revoked.", "Esa clave no es de una cuenta, o fue revocada."),
        ),
        401 | 422 => (401, l.t("The e-mail or the password is wrong.", "El correo o la contraseña no son correctos.")),
        _ => return Err(problem),
    };
    *(if is_by_key { &mut page.key_refusal } else { &mut page.password_refusal }) = Some(refusal);
    html(status, &page)
}

pub fn too_many_tries(l: Lang) -> &'static str {
    l.t(
        "Too many tries. Wait a few minutes, then try again.",
        "Demasiados intentos. Espera unos minutos y prueba de nuevo.",
    )
}

/// The cookie stays until the server has ended the session, so that a failure can be tried again.
pub async fn sign_out(headers: &HeaderMap) -> Result {
    session::end(SESSION.token(headers)).await?;
    Ok(session::forget(redirect(&address(false, ""))).await)
}
