//! The timer that Spin lacks.

use std::time::Duration;

use anyhow::Result;
use recado_host::log;
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

const PERIOD: Duration = Duration::from_secs(1);
/// A slow tick must not hold back the next, nor may they pile up.
const MAX_IN_FLIGHT: usize = 16;

/// For this machine's own server.
pub fn client() -> Result<reqwest::Client> {
    #[allow(deprecated, reason = "reqwest wants a provider, although the tick uses no TLS")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Ok(reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?)
}

/// Calls the tick until it is dropped.
pub fn ticker(url: &str, admin_key: &str) -> Result<impl Future<Output = ()> + use<>> {
    let client = client()?;
    let (url, admin_key) = (format!("{url}/v1/admin/tick"), admin_key.to_owned());
    Ok(async move {
        let mut timer = tokio::time::interval(PERIOD);
        timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut ticks = JoinSet::new();
        let mut failing = false;
        loop {
            tokio::select! {
                _ = timer.tick(), if ticks.len() < MAX_IN_FLIGHT => {
                    let request = client.post(&url).header("X-Admin-Key", &admin_key);
                    ticks.spawn(async { request.send().await?.error_for_status()?.bytes().await });
                }
                Some(Ok(outcome)) = ticks.join_next() => {
                    match &outcome {
                        Err(error) if !failing => log::error("tick.failing", error),
                        Ok(_) if failing => log::info("tick.recovered", "the tick works again"),
                        _ => {}
                    }
                    failing = outcome.is_err();
                }
            }
        }
    })
}
