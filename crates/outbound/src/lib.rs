//! The one way that components make HTTP calls: guarded, bounded in time and size, and honest about what was sent.

mod events;
mod exchange;
mod redirect;
pub mod tool;
pub mod webhook;

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, select};
use http::{Request, Response};
pub use recado_address::Guard;
use spin_sdk::wasip3::http::types::ErrorCode;

use crate::events::AwaitedEvent;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// For the whole call, from connecting to the last byte.
    pub timeout: Duration,
    /// Of the answer's body, before and after inflating it.
    pub max_bytes: usize,
}

/// No message holds any part of the URL.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// By the guard or by the host. Nothing was sent, and trying again will not help.
    #[error("the request was refused: {0}")]
    Refused(String),
    /// DNS, connecting or TLS failed. Nothing was sent.
    #[error("the server could not be reached: {0}")]
    NotSent(String),
    /// The server may have received the request.
    #[error("the server did not answer in time")]
    TimedOut,
    /// The server may have received the request.
    #[error("the exchange broke off: {0}")]
    Broken(String),
    #[error("the server answered {status} with a body that is too large")]
    TooLarge { status: u16 },
}

impl SendError {
    /// For a step that only prepares a write, whose fault must leave no doubt about the write itself.
    pub(crate) fn before_writing(self, step: &str) -> Self {
        match self {
            Self::TimedOut | Self::Broken(_) | Self::TooLarge { .. } => Self::NotSent(format!("in {step}, {self}")),
            Self::Refused(_) | Self::NotSent(_) => self,
        }
    }
}

/// Makes one request. A redirect is returned like any other answer.
pub async fn send(guard: &Guard, request: Request<Vec<u8>>, limits: Limits) -> Result<Response<Vec<u8>>, SendError> {
    within(limits.timeout, exchange::exchange(guard, request, limits)).await
}

/// Like [`send`], but follows up to five redirects, each checked anew and all within the one time-out.
///
/// Another origin gets only a bare GET, without the request's headers or body. A write is sent again only where 307
/// or 308 asks for it on the same origin, and its result is fetched after a 303, or after a 302 to a result on another
/// origin. Any other redirect of a write is returned, since it does not say whether the write took effect. The
/// answer has the `Uri` that it came from as an extension.
pub async fn send_following_redirects(
    guard: &Guard,
    request: Request<Vec<u8>>,
    limits: Limits,
) -> Result<Response<Vec<u8>>, SendError> {
    within(limits.timeout, redirect::follow(guard, request, limits)).await
}

/// Tries a loopback address at port 0, where nothing can listen. `None` if the host refuses it for another reason.
pub async fn host_blocks_private_networks() -> Option<bool> {
    let head = Request::get("https://127.255.255.254:0/").body(()).ok()?.into_parts().0;
    match within(Duration::from_secs(1), async { Ok(recado_runtime::http::send(head, Vec::new(), None).await) }).await {
        Ok(Err(ErrorCode::DestinationIpProhibited)) => Some(true),
        Ok(Err(ErrorCode::HttpRequestDenied | ErrorCode::HttpRequestUriInvalid)) => None,
        _ => Some(false),
    }
}

async fn within<T>(timeout: Duration, work: impl Future<Output = Result<T, SendError>>) -> Result<T, SendError> {
    match select(pin!(work), pin!(spin_sdk::time::sleep(timeout))).await {
        Either::Left((result, _)) => result,
        Either::Right(_) => Err(SendError::TimedOut),
    }
}
