//! Sends one source's request, again where that is safe, and never past the call's deadline.

use std::time::{Duration, Instant};

use crate::{Limits, SendError, send_following_redirects};
use http::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Response, StatusCode};
use recado_address::Guard;
use recado_tools::{Answer, MAX_READ_BYTES, Prepared, Protocol};
use serde_json::Value;

use super::oauth::TokenSource;

/// The waits before the second and third attempts.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];

pub type Sent = Result<Response<Vec<u8>>, SendError>;

pub struct Sender<'a> {
    pub guard: &'a Guard,
    pub tenant: &'a str,
    pub deadline: Instant,
    pub idempotent: bool,
}

impl Sender<'_> {
    /// Leaves in `prepared` the request as it was last sent, and among its secrets each OAuth token that it carried.
    pub async fn send(&self, prepared: &mut Prepared) -> Answer {
        self.attempts(prepared).await.0
    }

    /// Like [`Self::send`]. After an attempt that may have acted, only an answer that accepts the write settles it.
    pub async fn write(&self, prepared: &mut Prepared, is_accepted: impl Fn(&Answer) -> bool) -> Answer {
        match self.attempts(prepared).await {
            (answer, true) if !is_accepted(&answer) => {
                Answer::Broken("one attempt got no answer, and the next did not succeed".into())
            }
            (answer, _) => answer,
        }
    }

    /// The last answer, and whether it hides the doubt that an earlier attempt left.
    async fn attempts(&self, prepared: &mut Prepared) -> (Answer, bool) {
        let mut pauses =
            PAUSES.into_iter().filter(|_| self.idempotent || !prepared.is_write).collect::<Vec<_>>().into_iter();
        let mut may_have_acted = false;
        loop {
            let sent = self.attempt(prepared).await;
            may_have_acted |= prepared.is_write && leaves_doubt(&sent);
            let pause = pauses.next().filter(|_| may_pass(&sent)).map(|pause| retry_after(&sent).unwrap_or(pause));
            // A pause that takes most of the time left would only turn a clear failure into a time-out.
            match pause.filter(|pause| *pause < self.time_left() / 2) {
                Some(pause) => spin_sdk::time::sleep(pause).await,
                None => {
                    let hides_doubt = may_have_acted && !leaves_doubt(&sent);
                    return (answer(sent), hides_doubt);
                }
            }
        }
    }

    async fn attempt(&self, prepared: &mut Prepared) -> Sent {
        let Some(mut client) = prepared.oauth.clone() else { return self.exchange(prepared).await };
        if matches!(prepared.protocol, Protocol::Mcp(_)) {
            client.ask_for_resource(prepared.request.uri());
        }
        let tokens = TokenSource::open(self, &client).await;
        if let Some(token) = tokens.cached().await {
            let sent = self.exchange_with(token, prepared).await;
            // A 401 means that the endpoint did not act, so even a write may go again.
            if !sent.as_ref().is_ok_and(|response| response.status() == StatusCode::UNAUTHORIZED) {
                return sent;
            }
        }
        self.exchange_with(tokens.fresh().await?, prepared).await
    }

    async fn exchange_with(&self, token: String, prepared: &mut Prepared) -> Sent {
        let header = HeaderValue::try_from(format!("Bearer {token}"));
        let header = header.map_err(|_| SendError::Refused("the OAuth token does not fit in a header".into()))?;
        prepared.request.headers_mut().insert(AUTHORIZATION, header);
        prepared.secrets.push(token);
        self.exchange(prepared).await
    }

    async fn exchange(&self, prepared: &mut Prepared) -> Sent {
        match &prepared.protocol {
            Protocol::Mcp(job) => super::mcp::exchange(self, &mut prepared.request, job).await,
            Protocol::Caldav(job) => super::caldav::exchange(self, &prepared.request, job).await,
            Protocol::Plain => send_following_redirects(self.guard, prepared.request.clone(), self.limits()?).await,
        }
    }

    pub fn limits(&self) -> Result<Limits, SendError> {
        match self.time_left() {
            Duration::ZERO => Err(SendError::NotSent("the tool's time ran out first".into())),
            timeout => Ok(Limits { timeout, max_bytes: MAX_READ_BYTES }),
        }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

/// What an ordinary endpoint would have answered.
pub fn json_response(status: u16, body: &Value) -> Response<Vec<u8>> {
    let mut response = Response::new(body.to_string().into_bytes());
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

fn may_pass(sent: &Sent) -> bool {
    match sent {
        Ok(response) => matches!(response.status().as_u16(), 408 | 429 | 500 | 503) || is_gateway_fault(response),
        Err(error) => matches!(error, SendError::NotSent(_) | SendError::Broken(_)),
    }
}

fn leaves_doubt(sent: &Sent) -> bool {
    match sent {
        Ok(response) => is_gateway_fault(response),
        Err(error) => matches!(error, SendError::TimedOut | SendError::Broken(_)),
    }
}

fn is_gateway_fault(response: &Response<Vec<u8>>) -> bool {
    Answer::is_gateway_fault(response.status().as_u16())
}

fn retry_after(sent: &Sent) -> Option<Duration> {
    sent.as_ref().ok()?.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}

fn answer(sent: Sent) -> Answer {
    match sent {
        Ok(response) => {
            let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
            let content_type = content_type.unwrap_or_default().to_owned();
            Answer::Received { status: response.status().as_u16(), content_type, body: response.into_body() }
        }
        Err(SendError::TooLarge { status }) => Answer::TooLarge { status },
        Err(SendError::TimedOut) => Answer::TimedOut,
        Err(error @ SendError::Broken(_)) => Answer::Broken(error.to_string()),
        Err(error @ (SendError::Refused(_) | SendError::NotSent(_))) => Answer::NotSent(error.to_string()),
    }
}
