//! A browser's tabs share one cookie, so a page may outlive the sign-in that it was drawn for. Its posts and polls
//! name that seat, which is who acts and in which tenant, and are refused in any other.

use http::HeaderMap;
use http::header::CONTENT_TYPE;

use super::{Visit, header};
use crate::api::Problem;
use crate::view::HTML;
use crate::{Response, Result};

const FIELD: &str = "seat";
const HEADER: &str = "recado-seat";

fn of(v: &Visit) -> String {
    format!("{}/{}", v.me.actor.id, v.me.tenant.id)
}

/// Whether an open page's script sent it.
pub fn is_named(headers: &HeaderMap) -> bool {
    headers.contains_key(HEADER)
}

/// The operator changes tenant all day, so a post of theirs that names no seat is refused too.
pub fn check(v: &Visit, headers: &HeaderMap) -> Result<()> {
    match header(headers, HEADER).unwrap_or(v.form.get(FIELD)) {
        "" if !(v.posted && v.is_operator()) => Ok(()),
        named if named == of(v) => Ok(()),
        _ => {
            let words = v.l.t(
                "Nothing was done: this page is of an earlier sign-in, and this browser is now in",
                "No se hizo nada: esta página es de una sesión anterior, y este navegador está ahora en",
            );
            Err(Problem::new(409, format!("{words} {}.", v.me.tenant.name)))
        }
    }
}

/// Gives the seat to every form that posts, so that no template can forget it.
pub fn stamp(v: &Visit, response: Response) -> Response {
    if response.headers().get(CONTENT_TYPE).is_none_or(|kind| kind != HTML) {
        return response;
    }
    response.map(|body| std::str::from_utf8(&body).map_or_else(|_| body.clone(), |html| stamped(html, &of(v)).into()))
}

/// All text has been escaped, so `<` and `>` are only ever a tag's.
fn stamped(html: &str, seat: &str) -> String {
    let mut whole = String::with_capacity(html.len());
    for piece in html.split_inclusive('>') {
        whole.push_str(piece);
        if piece.rsplit_once('<').is_some_and(|(_, tag)| tag.starts_with("form") && tag.contains(r#" method="post""#)) {
            whole.push_str(&format!(r#"<input type="hidden" name="{FIELD}" value="{seat}">"#));
        }
    }
    whole
}
