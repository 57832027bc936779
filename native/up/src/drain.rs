//! Spin stops at once, cutting off its work. So it is stopped at a moment when it has none.

use std::time::Duration;

use anyhow::Result;

const POLL: Duration = Duration::from_millis(200);

/// Returns when no turn or send is under way, or when that cannot be known.
pub async fn until_quiet(url: &str, admin_key: &str) {
    while matches!(is_busy(url, admin_key).await, Ok(true)) {
        tokio::time::sleep(POLL).await;
    }
}

async fn is_busy(url: &str, admin_key: &str) -> Result<bool> {
    let request = crate::tick::client()?.get(format!("{url}/v1/admin/metrics")).header("X-Admin-Key", admin_key);
    let metrics = request.send().await?.error_for_status()?.text().await?;
    Ok(metrics.lines().any(|line| line.starts_with("recado_in_flight{") && !line.ends_with(" 0")))
}
