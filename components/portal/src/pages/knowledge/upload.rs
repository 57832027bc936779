//! Files. The page's script writes the API's own body, which passes through here a piece at a time.

use askama::Template;
use recado_api::Operation;
use recado_api::documents::{CreateDocument, LARGEST_FILE, UpdateDocument};
use serde_json::json;
use spin_sdk::wasip3::http_compat::IncomingRequestBody;

use crate::api::Problem;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::respond;
use crate::{Result, words};

#[derive(Template)]
#[template(path = "knowledge/drop_zone.html")]
pub struct DropZone {
    l: Lang,
    action: String,
    replaces: bool,
}

impl askama::filters::HtmlSafe for DropZone {}

impl DropZone {
    pub fn adding(l: Lang, base_address: &str) -> Self {
        Self { l, action: format!("{base_address}/upload"), replaces: false }
    }

    pub fn replacing(l: Lang, document_address: &str) -> Self {
        Self { replaces: true, ..Self::adding(l, document_address) }
    }

    fn limit(&self) -> String {
        words::size(self.l, LARGEST_FILE as u64)
    }
}

/// `ids` are a base's, and to replace a document, that one's too.
pub async fn pass_on(v: &Visit, ids: &[&str], length: Option<usize>, body: IncomingRequestBody) -> Result {
    let route = if ids.len() == 1 { CreateDocument::ROUTE } else { UpdateDocument::ROUTE };
    let outcome = match length {
        _ if !v.is_builder() => {
            Err(Problem::new(403, v.l.t("Your key may not do that.", "Tu clave no permite hacer eso.")))
        }
        Some(length) if length <= route.body_limit => v.api.relay(&route, ids, length, body).await,
        _ => Err(Problem::new(413, v.l.t("It is too large.", "Es demasiado grande."))),
    };
    let (status, refusal) = match outcome {
        Ok(()) => (200, None),
        Err(problem) => (problem.status, Some(refusal(v.l, &problem.in_place()?))),
    };
    Ok(respond(status, "application/json", json!({ "refusal": refusal }).to_string()))
}

fn refusal(l: Lang, problem: &Problem) -> String {
    match problem.status {
        408 => l
            .t(
                "The upload was too slow. Try a faster connection, or a smaller file.",
                "La subida fue demasiado lenta. Prueba con una conexión más rápida, o un archivo más pequeño.",
            )
            .into(),
        _ => words::problem(&l, problem).into(),
    }
}
