//! From a request to its page.

use http::Method;
use http::request::Parts;
use http_body_util::{BodyExt, Limited};
use recado_api::sessions::GetMe;
use spin_sdk::http::Request;
use spin_sdk::wasip3::http_compat::IncomingRequestBody;

use crate::api::{Api, Problem};
use crate::input::Input;
use crate::lang::Lang;
use crate::pages::{desk, inbox, opt_outs, scheduled, signup, trace, upload, usage};
use crate::session::{self, Visit};
use crate::view::{self, redirect};
use crate::{Response, Result, assets, building, push, words};

/// The API's largest body, an OpenAPI document, once percent-encoded.
const LARGEST_FORM: usize = 24 << 20;
/// A form is copied several times on its way, so a longer text goes as a file.
const KNOWLEDGE_FORM: usize = 2 << 20;
/// What anyone may post.
const SMALL_FORM: usize = 128 << 10;

pub async fn answer(request: Request) -> Response {
    let l = session::language(request.headers());
    let is_get = request.method() == Method::GET;
    // After sign-in comes a GET, which of all the addresses that take a post suits only a conversation's.
    let can_return = is_get || request.uri().path().starts_with("/portal/inbox/");
    let wanted = request.uri().path_and_query().filter(|_| can_return).map(ToString::to_string).unwrap_or_default();
    match admit(l, request).await {
        Ok(response) => response,
        Err(problem) if problem.status == 401 => session::sign_out(&wanted).await,
        Err(problem) => {
            let mut response = view::failure(l, &problem);
            // This page listens for no emergency, so a desk must not stay on it.
            if is_get && (problem.status == 429 || problem.status >= 500) {
                response.headers_mut().insert(http::header::REFRESH, http::HeaderValue::from_static("10"));
            }
            response
        }
    }
}

async fn admit(l: Lang, request: Request) -> Result {
    let (head, body) = request.into_parts();
    let posted = match head.method {
        Method::GET | Method::HEAD => false,
        Method::POST => true,
        _ => return Err(Problem::new(405, l.t("The portal takes GET and POST.", "El portal acepta GET y POST."))),
    };
    let segments: Vec<_> = head.uri.path().split('/').filter(|segment| !segment.is_empty()).collect();
    let mut form = Input::default();
    if posted {
        if !session::is_same_origin(&head, &session::public_url().await) {
            return Err(Problem::new(
                403,
                l.t("That form came from another site.", "Ese formulario vino de otro sitio."),
            ));
        }
        if let Some((route, ids)) = upload::destination(&segments) {
            return upload::pass_on(&identify(l, &head, form).await?, &route, &ids, length(&head), body).await;
        }
        form = read_form(l, &head, &segments, body).await?;
    }
    match (posted, segments.as_slice()) {
        (false, ["v1", "docs"]) => view::api_reference(),
        (false, ["portal", "assets", _, name]) => assets::serve(name).ok_or_else(|| no_such_page(l)),
        (false, ["portal", "service-worker.js"]) => Ok(assets::service_worker()),
        (false, ["portal", "manifest.webmanifest"]) => Ok(assets::manifest()),
        (false, ["portal", "connect", token]) => signup::show(l, &head, &query(&head), token).await,
        (false, ["portal", "sign-in"]) => session::sign_in_page(l, &query(&head)),
        (true, ["portal", "sign-in"]) => session::sign_in(l, &form).await,
        (true, ["portal", "sign-out"]) => Ok(session::sign_out("").await),
        (true, ["portal", "language"]) => Ok(session::set_language(&form).await),
        (_, ["portal", rest @ ..]) => {
            let v = &identify(l, &head, form).await?;
            let response = match page(v, rest).await {
                Err(problem) if !posted && problem.status != 401 => view::failed_page(v, &problem)?,
                response => response?,
            };
            Ok(session::renew(&head.headers, response).await)
        }
        _ => Err(no_such_page(l)),
    }
}

fn length(head: &Parts) -> Option<usize> {
    head.headers.get(http::header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

/// A large one is read only once its sender is known to be a builder.
async fn read_form(l: Lang, head: &Parts, path: &[&str], body: IncomingRequestBody) -> Result<Input> {
    let limit = match path {
        ["portal", "sign-in" | "sign-out" | "language"] => SMALL_FORM,
        _ if length(head).is_some_and(|length| length <= SMALL_FORM) => SMALL_FORM,
        _ if !identify(l, head, Input::default()).await?.is_builder() => SMALL_FORM,
        ["portal", "knowledge", ..] => KNOWLEDGE_FORM,
        _ => LARGEST_FORM,
    };
    let too_large = |_| {
        let words = l.t("The form was cut off or is over", "El formulario se cortó o supera los");
        Problem::new(413, format!("{words} {}.", words::size(l, limit as u64)))
    };
    Ok(Input::parse(&Limited::new(body, limit).collect().await.map_err(too_large)?.to_bytes()))
}

fn query(head: &Parts) -> Input {
    Input::parse(head.uri.query().unwrap_or_default().as_bytes())
}

async fn identify(l: Lang, head: &Parts, form: Input) -> Result<Visit> {
    let key = session::key(&head.headers).ok_or_else(|| Problem::new(401, ""))?;
    let api = Api { key: key.into(), idempotency_key: form.get("once").into() };
    Ok(Visit {
        me: api.get::<GetMe>(&[], &[]).await?,
        api,
        l,
        path: head.uri.path().into(),
        address: head.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
        query: query(head),
        range: head.headers.get(http::header::RANGE).cloned(),
        form,
        posted: head.method == Method::POST,
    })
}

async fn page(v: &Visit, path: &[&str]) -> Result {
    match (v.posted, path) {
        (false, ["inbox"]) => inbox::show(v, None).await,
        (false, ["inbox", "approvals"]) => inbox::approvals::list(v).await,
        (false, ["inbox", id]) => inbox::show(v, Some(id)).await,
        (true, ["inbox", id]) => inbox::actions::act(v, id).await,
        (false, ["inbox", id, "files", message]) => inbox::media::serve(v, id, message).await,
        (false, ["inbox", id, "runs", run]) => trace::show(v, id, run).await,
        (_, ["inbox", id, "templates"]) => inbox::templates::choose(v, id).await,
        (_, ["scheduled"]) => scheduled::list(v).await,
        (_, ["opt-outs"]) => opt_outs::list(v).await,
        (_, ["opt-outs", "new"]) => opt_outs::add(v).await,
        (false, ["desk"]) => desk::show(v).await,
        (false, ["push"]) => push::key(v).await,
        (true, ["push"]) => push::subscribe(v).await,
        (true, ["push", id, "delete"]) => push::unsubscribe(v, id).await,
        _ if !v.is_builder() => Ok(redirect("/portal/inbox")),
        (false, ["usage"]) => usage::show(v).await,
        _ => building::page(v, path).await,
    }
}

pub fn no_such_page(l: Lang) -> Problem {
    Problem::new(404, l.t("There is no such page.", "Esa página no existe."))
}
