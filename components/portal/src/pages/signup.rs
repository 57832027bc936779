//! The page that a signup link opens. It needs no key, and is the only one that loads another host's script.

use askama::Template;
use http::HeaderValue;
use http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use http::request::Parts;
use recado_api::phone_numbers::{Step, StepOutcome};
use recado_api::signup::{OpenSignup, Signup};
use serde_json::{Map, Value, json};

use crate::api::is_token;
use crate::input::Input;
use crate::lang::Lang;
use crate::{Result, assets, session, view, words};

const SDK: &str = "https://connect.facebook.net";
const META: &str = "https://facebook.com https://*.facebook.com";

#[derive(Template)]
#[template(path = "signup.html")]
struct Invitation<'a> {
    l: Lang,
    token: &'a str,
    state: State,
}

enum State {
    Open(Signup),
    /// Used, expired or mistyped.
    Gone,
    /// No policy stops a script from opening a window on its own origin, where it would have this browser's sign-in.
    SignedIn,
}

pub async fn show(l: Lang, request: &Parts, query: &Input, token: &str) -> Result {
    let l = Lang::preferred(query.get("language")).unwrap_or(l);
    let api = session::client("", "");
    let (status, state) = match api.get::<OpenSignup>(&[token], &[]).await {
        // It goes into the policy.
        _ if !is_token(token) => (404, State::Gone),
        Err(problem) if problem.status == 404 => (404, State::Gone),
        Err(problem) => return Ok(view::failure(l, &problem)),
        Ok(_) if session::is_signed_in(&request.headers) => (200, State::SignedIn),
        Ok(signup) => (200, State::Open(signup)),
    };
    let is_open = matches!(state, State::Open(_));
    let mut response = view::html(status, &Invitation { l, token, state })?;
    response.headers_mut().insert(REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    if is_open {
        let policy = policy(&session::public_url().await, session::authority(request).unwrap_or_default(), token);
        response.headers_mut().extend(HeaderValue::try_from(policy).map(|policy| (CONTENT_SECURITY_POLICY, policy)));
    }
    Ok(response)
}

/// `'self'` would allow every path, and a source with a path must name its host.
fn policy(public_url: &str, authority: &str, token: &str) -> String {
    let is_plain =
        |host: &&str| !host.is_empty() && host.bytes().all(|c| c.is_ascii_alphanumeric() || b"-._:/".contains(&c));
    let hosts = [public_url.trim_end_matches('/'), authority].into_iter().filter(is_plain);
    let own = |path: String| hosts.clone().map(|host| format!("{host}{path}")).collect::<Vec<_>>().join(" ");
    let (files, grant) = (own(format!("{}/", assets::folder())), own(format!("/v1/signup/{token}")));
    format!(
        "default-src 'none'; script-src {files} {SDK}; style-src {files} 'unsafe-inline'; img-src {files} data: {META}; \
         connect-src {grant} {SDK} {META}; frame-src {META}; worker-src 'none'; form-action 'none'; base-uri 'none'; \
         frame-ancestors 'none'"
    )
}

impl Invitation<'_> {
    /// For the script: the words of each step and of each outcome, by the API's names.
    fn step_words(&self) -> Value {
        let (l, name) = (&self.l, |value: Value| crate::form::text(&value));
        let steps = [Step::Subscribe, Step::Register, Step::Override, Step::Sync]
            .map(|step| (name(json!(step)), json!({"text": words::step(l, &step)})));
        let outcomes = [StepOutcome::Done, StepOutcome::Skipped, StepOutcome::Failed].map(|outcome| {
            let label = words::step_outcome(l, &outcome);
            (name(json!(outcome)), json!({"text": label.text, "tone": label.tone}))
        });
        steps.into_iter().chain(outcomes).collect::<Map<_, _>>().into()
    }
}
