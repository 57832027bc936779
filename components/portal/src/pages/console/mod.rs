//! The operator's pages. All of them are under /portal/admin, so that a proxy can hide them.

mod client;
pub mod door;
mod new_client;
mod overview;
mod reports;

use http::request::Parts;

use crate::Result;
use crate::api::Api;
use crate::frame::Frame;
use crate::input::Input;
use crate::lang::Lang;
use crate::routes::no_such_page;
use crate::session;
use crate::view::{Button, Page};

const HOME: &str = "/portal/admin";

/// A request by the operator.
pub struct Console {
    pub api: Api,
    pub l: Lang,
    pub path: String,
    /// The path with its query.
    pub address: String,
    pub query: Input,
    /// Empty for a GET.
    pub form: Input,
    pub posted: bool,
}

impl Console {
    pub fn page(&self, title: impl Into<String>) -> Page<'_> {
        Page::within(Frame { l: self.l, address: &self.address, visit: None }, title)
    }
}

pub async fn answer(l: Lang, head: &Parts, form: Input, path: &[&str]) -> Result {
    let (posted, query) = (head.method == http::Method::POST, session::query(head));
    match (posted, path) {
        (false, ["sign-in"]) => return door::show(l, &query),
        (true, ["sign-in"]) => return door::attempt(l, &head.headers, &form).await,
        (true, ["sign-out"]) => return door::sign_out(&head.headers).await,
        _ => {}
    }
    let api = session::client(door::admit(&head.headers).await?, form.get("once"));
    let console =
        &Console { api, l, path: head.uri.path().into(), address: session::address(head), query, form, posted };
    match route(console, head, path).await {
        Err(problem) if !posted && problem.status != 401 => console.page("").failed(&problem),
        response => response,
    }
}

async fn route(console: &Console, head: &Parts, path: &[&str]) -> Result {
    match (console.posted, path) {
        (false, [] | ["clients"]) => overview::show(console).await,
        (false, ["desk"]) => overview::strip(console).await,
        (_, ["clients", "new"]) => new_client::page(console).await,
        (false, ["clients", id]) => client::show(console, id).await,
        (_, ["clients", id, "settings"]) => client::settings(console, id).await,
        (true, ["clients", id, "enter"]) => door::enter(console, &head.headers, id).await,
        (_, ["clients", id, "invite"]) => client::invite(console, id).await,
        (true, ["clients", id, "people", user, "reset"]) => client::new_link(console, id, user).await,
        (false, ["reports"]) => reports::of_all(console).await,
        (false, ["reports", id]) => reports::of_client(console, id).await,
        _ => Err(no_such_page(console.l)),
    }
}

fn client_address(tenant_id: &str) -> String {
    format!("{HOME}/clients/{tenant_id}")
}

fn enter_button(l: Lang, tenant_id: &str) -> Button {
    Button::post(l.t("Enter", "Entrar"), format!("{}/enter", client_address(tenant_id)))
}
