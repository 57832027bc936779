//! From a request to its page.

use http::Method;
use http::request::Parts;
use http_body_util::{BodyExt, Limited};
use spin_sdk::http::Request;
use spin_sdk::wasip3::http_compat::IncomingRequestBody;

use crate::api::Problem;
use crate::input::Input;
use crate::lang::Lang;
use crate::pages::{
    account, console, desk, inbox, invitation, opt_outs, people, scheduled, sign_in, signup, trace, upload, usage,
};
use crate::session::cookies::RAW_KEY;
use crate::session::{self, Visit, query, seat};
use crate::view::{self, Page, redirect};
use crate::{Response, Result, assets, building, push, words};

/// The API's largest body, an OpenAPI document, once percent-encoded.
const LARGEST_FORM: usize = 24 << 20;
/// A form is copied several times on its way, so a longer text goes as a file.
const KNOWLEDGE_FORM: usize = 2 << 20;
/// What anyone may post.
const SMALL_FORM: usize = 128 << 10;

pub async fn answer(request: Request) -> Response {
    let (head, body) = request.into_parts();
    let l = session::language(&head.headers);
    let response = match admit(l, &head, body).await {
        Ok(response) => response,
        Err(problem) if problem.status == 401 => to_sign_in(&head).await,
        Err(problem) => {
            let mut response = view::failure(l, &problem);
            // This page listens for no emergency, so a desk must not stay on it.
            if head.method == Method::GET && (problem.status == 429 || problem.status >= 500) {
                response.headers_mut().insert(http::header::REFRESH, http::HeaderValue::from_static("10"));
            }
            response
        }
    };
    if RAW_KEY.read(&head.headers).is_some() { RAW_KEY.clear(response).await } else { response }
}

fn segments(head: &Parts) -> Vec<&str> {
    head.uri.path().split('/').filter(|segment| !segment.is_empty()).collect()
}

async fn to_sign_in(head: &Parts) -> Response {
    // After sign-in comes a GET, which of all the addresses that take a post suits only a conversation's.
    let can_return = head.method == Method::GET || head.uri.path().starts_with("/portal/inbox/");
    let wanted = if can_return { session::address(head) } else { String::new() };
    let is_console = segments(head).starts_with(&["portal", "admin"]);
    let response = redirect(&sign_in::address(is_console, &wanted));
    match is_console {
        // While a poll was on its way, another tab may have put a new session in the cookie.
        _ if seat::is_named(&head.headers) => response,
        true => console::door::forget(response).await,
        false => session::forget(response).await,
    }
}

async fn admit(l: Lang, head: &Parts, body: IncomingRequestBody) -> Result {
    let posted = match head.method {
        Method::GET | Method::HEAD => false,
        Method::POST => true,
        _ => return Err(Problem::new(405, l.t("The portal takes GET and POST.", "El portal acepta GET y POST."))),
    };
    // A proxy that hides `/portal/admin` may let `/portal//admin` through.
    if head.uri.path().contains("//") {
        return Err(no_such_page(l));
    }
    let (segments, mut form) = (segments(head), Input::default());
    if posted {
        if !session::is_same_origin(head, &session::public_url().await) {
            return Err(Problem::new(
                403,
                l.t("That form came from another site.", "Ese formulario vino de otro sitio."),
            ));
        }
        if let Some((route, ids)) = upload::destination(&segments) {
            return upload::pass_on(&seated(l, head, form).await?, &route, &ids, length(head), body).await;
        }
        form = read_form(l, head, &segments, body).await?;
    }
    match (posted, segments.as_slice()) {
        (false, ["v1", "docs"]) => view::api_reference(),
        (false, ["portal", "assets", _, name]) => assets::serve(name).ok_or_else(|| no_such_page(l)),
        (false, ["portal", "service-worker.js"]) => Ok(assets::service_worker()),
        (false, ["portal", "manifest.webmanifest"]) => Ok(assets::manifest()),
        (false, ["portal", "connect", token]) => signup::show(l, head, &query(head), token).await,
        (_, ["portal", "invite", token]) => invitation::page(l, head, &form, token).await,
        (false, ["portal", "sign-in"]) => sign_in::show(l, &head.headers, &query(head)),
        (true, ["portal", "sign-in"]) => sign_in::attempt(l, &head.headers, &form).await,
        (true, ["portal", "sign-out"]) => sign_in::sign_out(&head.headers).await,
        (true, ["portal", "language"]) => Ok(session::set_language(&form).await),
        (_, ["portal", "admin", rest @ ..]) => console::answer(l, head, form, rest).await,
        (_, ["portal", rest @ ..]) => {
            let v = &seated(l, head, form).await?;
            let response = match page(v, rest).await {
                Err(problem) if !posted && problem.status != 401 => Page::new(v, "").failed(&problem)?,
                response => response?,
            };
            Ok(session::renew(v, &head.headers, seat::stamp(v, response)).await)
        }
        _ => Err(no_such_page(l)),
    }
}

async fn seated(l: Lang, head: &Parts, form: Input) -> Result<Visit> {
    let v = Visit::of(l, head, form).await?;
    seat::check(&v, &head.headers).map(|()| v)
}

fn length(head: &Parts) -> Option<usize> {
    head.headers.get(http::header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

/// A large one is read only once its sender is known to be a builder or the operator.
async fn read_form(l: Lang, head: &Parts, path: &[&str], body: IncomingRequestBody) -> Result<Input> {
    let limit = match path {
        _ if length(head).is_some_and(|length| length <= SMALL_FORM) => SMALL_FORM,
        ["portal", "admin", "clients", "new"] => console::door::admit(&head.headers).await.map(|_| LARGEST_FORM)?,
        ["portal", "sign-in" | "sign-out" | "language" | "invite" | "admin", ..] => SMALL_FORM,
        _ if !Visit::of(l, head, Input::default()).await?.is_builder() => SMALL_FORM,
        ["portal", "knowledge", ..] => KNOWLEDGE_FORM,
        _ => LARGEST_FORM,
    };
    let too_large = |_| {
        let words = l.t("The form was cut off or is over", "El formulario se cortó o supera los");
        Problem::new(413, format!("{words} {}.", words::size(l, limit as u64)))
    };
    Ok(Input::parse(&Limited::new(body, limit).collect().await.map_err(too_large)?.to_bytes()))
}

/// The desk's pages come first, then a builder's, but for the two that are an owner's.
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
        (_, ["push", ..]) if v.is_operator() => Err(forbidden(v.l)),
        (false, ["push"]) => push::key(v).await,
        (true, ["push"]) => push::subscribe(v).await,
        (true, ["push", id, "delete"]) => push::unsubscribe(v, id).await,
        (_, ["account"]) if v.is_user() => account::page(v).await,
        (_, ["account"]) => turn_away(v),
        _ if !v.is_builder() => turn_away(v),
        (_, ["keys" | "people", ..]) if !v.is_owner() => turn_away(v),
        (_, ["people", rest @ ..]) => people::page(v, rest).await,
        (false, ["inbox", id, "export"]) => inbox::export::download(v, id).await,
        (false, ["usage"]) => usage::show(v).await,
        (false, ["usage", "months"]) => usage::months_as_csv(v).await,
        (false, ["usage", "report"]) => usage::report(v).await,
        _ => building::page(v, path).await,
    }
}

fn turn_away(v: &Visit) -> Result {
    if v.posted { Err(forbidden(v.l)) } else { Ok(redirect("/portal/inbox")) }
}

pub fn forbidden(l: Lang) -> Problem {
    Problem::new(403, l.t("Your role may not do that.", "Tu rol no permite hacer eso."))
}

pub fn no_such_page(l: Lang) -> Problem {
    Problem::new(404, l.t("There is no such page.", "Esa página no existe."))
}
