//! Spin has no timer, so `inbound` keeps one going from its first request on. The other components see that it has one.

use std::cell::Cell;
use std::time::{Duration, Instant};

use spin_sdk::wasip3::http::types::ErrorCode;

use crate::http::{self, Answer};

/// Of `inbound`. The manifest does not route it, so only components can reach it.
pub const WAKE_PATH: &str = "/internal/clock";
/// The instance that kept the clock may since have been lost.
const WAKE_EVERY: Duration = Duration::from_secs(10);

/// False if the operator calls the tick.
pub async fn is_own() -> bool {
    !spin_sdk::variables::get("timer_mode").await.is_ok_and(|mode| mode.trim() == "external")
}

pub async fn wake() {
    thread_local!(static WOKEN_AT: Cell<Option<Instant>> = const { Cell::new(None) });
    if WOKEN_AT.get().is_none_or(|at| at.elapsed() > WAKE_EVERY) {
        WOKEN_AT.set(Some(Instant::now()));
        if is_own().await {
            crate::spawn(async { _ = ask_inbound(WAKE_PATH).await }).await;
        }
    }
}

pub async fn ask_inbound(path: &str) -> Result<Answer, ErrorCode> {
    http::ask("inbound", ::http::Method::GET, path, Vec::new()).await
}
