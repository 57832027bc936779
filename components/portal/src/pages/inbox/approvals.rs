//! The calls that wait for a decision. Each is decided in its conversation, where the reason for it can be read.

use askama::Template;
use recado_api::approvals::{Approval, ListApprovals};

use crate::api::link;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{self, Page};
use crate::{Result, facts, words};

#[derive(Template)]
#[template(path = "approvals.html")]
struct Approvals {
    l: Lang,
    pending: Vec<Approval>,
    more: Option<String>,
    poll: String,
}

pub async fn list(v: &Visit) -> Result {
    let (l, cursor) = (v.l, ("cursor", v.query.get("cursor")));
    let page = v.api.get::<ListApprovals>(&[], &[("status", "pending"), cursor]).await?;
    let more = page.next_cursor.map(|next| link(&v.path, &[("cursor", &next)]));
    let approvals = Approvals { l, pending: page.data, more, poll: link(&v.path, &[cursor, ("live", "1")]) };
    if !v.query.get("live").is_empty() {
        return view::html(200, &approvals);
    }
    Page::new(v, l.t("Approvals", "Aprobaciones"))
        .under(l.t("Inbox", "Bandeja"), "/portal/inbox")
        .intro(l.t("The agent does these only if you approve.", "El agente solo hace esto si lo apruebas."))
        .with(&approvals)?
        .respond()
}
