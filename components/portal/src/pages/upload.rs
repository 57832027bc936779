//! Files. The page's script writes the API's own body, which passes through here a piece at a time.

use askama::Template;
use recado_api::assets::{CreateAsset, LARGEST_ASSET, UpdateAsset};
use recado_api::documents::{CreateDocument, LARGEST_FILE, UpdateDocument};
use recado_api::{Operation, Route};
use serde_json::json;
use spin_sdk::wasip3::http_compat::IncomingRequestBody;

use crate::api::Problem;
use crate::building::Refusal;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::respond;
use crate::{Result, words};

#[derive(Template)]
#[template(path = "drop_zone.html")]
pub struct DropZone {
    l: Lang,
    action: String,
    replaces: bool,
    /// Otherwise it takes documents for a knowledge base.
    takes_assets: bool,
}

impl askama::filters::HtmlSafe for DropZone {}

impl DropZone {
    pub fn adding(l: Lang, list_address: &str) -> Self {
        Self { l, action: format!("{list_address}/upload"), replaces: false, takes_assets: false }
    }

    pub fn replacing(l: Lang, own_address: &str) -> Self {
        Self { replaces: true, ..Self::adding(l, own_address) }
    }

    pub fn of_assets(self) -> Self {
        Self { takes_assets: true, ..self }
    }

    fn largest(&self) -> usize {
        if self.takes_assets { LARGEST_ASSET } else { LARGEST_FILE }
    }

    fn limit(&self) -> String {
        words::size(self.l, self.largest() as u64)
    }
}

/// The API's route and its ids, if this path takes an upload.
pub fn destination<'a>(path: &[&'a str]) -> Option<(Route, Vec<&'a str>)> {
    match *path {
        ["portal", "knowledge", base, "upload"] => Some((CreateDocument::ROUTE, vec![base])),
        ["portal", "knowledge", base, "documents", id, "upload"] => Some((UpdateDocument::ROUTE, vec![base, id])),
        ["portal", "files", "upload"] => Some((CreateAsset::ROUTE, Vec::new())),
        ["portal", "files", id, "upload"] => Some((UpdateAsset::ROUTE, vec![id])),
        _ => None,
    }
}

pub async fn pass_on(
    v: &Visit,
    route: &Route,
    ids: &[&str],
    length: Option<usize>,
    body: IncomingRequestBody,
) -> Result {
    let outcome = match length {
        _ if !v.is_builder() => {
            Err(Problem::new(403, v.l.t("Your key may not do that.", "Tu clave no permite hacer eso.")))
        }
        Some(length) if length <= route.body_limit => v.api.relay(route, ids, v.query.get("etag"), length, body).await,
        _ => Err(Problem::new(413, v.l.t("It is too large.", "Es demasiado grande."))),
    };
    let (status, answer) = match outcome {
        Ok(etag) => (200, json!({ "refusal": null, "etag": etag })),
        Err(problem) => (problem.status, json!({ "refusal": refusal(v.l, route, &problem.in_place()?) })),
    };
    Ok(respond(status, "application/json", answer.to_string()))
}

fn refusal(l: Lang, route: &Route, problem: &Problem) -> String {
    let is_of_wrong_type =
        route.path.starts_with(CreateAsset::ROUTE.path) && problem.errors.iter().any(|error| error.field == "filename");
    match problem.status {
        408 => l
            .t(
                "The upload was too slow. Try a faster connection, or a smaller file.",
                "La subida fue demasiado lenta. Prueba con una conexión más rápida, o un archivo más pequeño.",
            )
            .into(),
        _ if is_of_wrong_type => l
            .t(
                "WhatsApp does not take this type of file, or it is not what its name says.",
                "WhatsApp no acepta este tipo de archivo, o no es lo que dice su nombre.",
            )
            .into(),
        _ => Refusal::of(&l, problem).in_one_line(),
    }
}
