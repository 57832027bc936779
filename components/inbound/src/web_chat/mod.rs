//! A visitor's routes. Each is answered only to a page whose origin the channel allows.

mod messages;
mod pages;

use recado_api::Operation;
use recado_api::web_chat::*;
use recado_channels::web::visitor::Tokens;
use recado_channels::{Kind, given_phone, web};
use recado_types::conversation::Contact;
use recado_web::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN, ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE,
    ORIGIN,
};
use recado_web::http::{HeaderMap, HeaderValue};
use recado_web::{
    Checks, Problem, RawCall, Response, Result, Router, bearer, input, now, respond, respond_json, variables,
};

use crate::visits::{Door, share_of};

pub fn routes(router: Router) -> Router {
    router
        .serve_raw(pages::page)
        .serve_raw(pages::widget)
        .serve_raw::<AllowSessions>(preflight)
        .serve_raw::<AllowMessages>(preflight)
        .serve_raw::<AllowFiles>(preflight)
        .serve_raw::<CreateSession>(async |call| from_page(call, create_session).await)
        .serve_raw::<ListVisitorMessages>(async |call| from_page(call, messages::list).await)
        .serve_raw::<SendVisitorMessage>(async |call| from_page(call, messages::send).await)
        .serve_raw::<SendVisitorFile>(async |call| from_page(call, messages::send_file).await)
        .vetted(|_, path| {
            Box::pin(async { Door::open(Kind::Web, path.get("id")).await.map(|door| share_of(&door.channel.id)) })
        })
}

/// A program that is no browser sends no origin, and gains nothing by that: a visitor is known by their token alone.
async fn from_page<O: Operation>(
    call: RawCall<O>,
    handle: impl AsyncFnOnce(Door, RawCall<O>) -> Result<Response>,
) -> Result<Response> {
    let door = Door::open(Kind::Web, &call.id).await?;
    let Some(origin) = call.headers.get(ORIGIN).cloned() else { return handle(door, call).await };
    let named = origin.to_str().unwrap_or_default();
    let is_own = call.headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin")
        || recado_config::origin::same(named, variables::public_url().await?);
    if !is_own && !web::allows(&door.config, named) {
        return Err(Problem::new(
            403,
            "origin_not_allowed",
            "This page's origin is not among the channel's allowed_origins.",
        ));
    }
    let headers = [(ACCESS_CONTROL_ALLOW_ORIGIN, named), (ACCESS_CONTROL_EXPOSE_HEADERS, "retry-after")];
    match handle(door, call).await {
        Ok(mut response) => {
            response
                .headers_mut()
                .extend(headers.into_iter().filter_map(|(name, value)| Some((name, value.parse().ok()?))));
            Ok(response)
        }
        Err(problem) => {
            Err(headers.into_iter().fold(problem, |problem, (name, value)| problem.with_header(name, value)))
        }
    }
}

async fn preflight<O: Operation>(call: RawCall<O>) -> Result<Response> {
    let mut response = from_page(call, async |_, _| Ok(respond(204, "", ""))).await?;
    let headers = [(ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"), (ACCESS_CONTROL_MAX_AGE, "7200")];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    Ok(response)
}

async fn create_session(door: Door, call: RawCall<CreateSession>) -> Result<Response> {
    let NewSession { identity, name, phone } = input::decode(input::object(&call.body)?, &[])?;
    let (claimed_phone, mut checks) = (phone.as_deref().and_then(given_phone), Checks::default());
    checks.name("name", &name);
    if phone.is_some() && claimed_phone.is_none() {
        checks.refuse("phone", "must be a phone number that starts with + and its country code");
    }
    checks.finish()?;
    let token = match identity {
        Some(identity) => {
            door.tokens().identified(&identity).map_err(|fault| Problem::unauthorized(format!("identity {fault}.")))?
        }
        None => door
            .tokens()
            .anonymous(random()?, name, claimed_phone)
            .ok_or_else(|| Problem::internal("no token was made"))?,
    };
    respond_json(201, &Session { token: token.text, expires_at: recado_api::Time(token.expires_at) })
}

fn random() -> Result<[u8; 16]> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(Problem::unavailable).map(|()| bytes)
}

impl Door {
    fn tokens(&self) -> Tokens<'_> {
        Tokens { signing_key: &self.channel.signing_key, config: &self.config, now: now() }
    }

    fn visitor(&self, headers: &HeaderMap) -> Result<Contact> {
        let visitor = bearer(headers).and_then(|token| self.tokens().holder(token));
        visitor.ok_or_else(|| {
            Problem::unauthorized(
                "Send a token from this channel's `sessions` as Authorization: Bearer. It may have expired.",
            )
        })
    }
}
