//! Noise that comes from what is stored: erasure, event deliveries and documents.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::conversations::questions;
use super::loads::Work;
use super::scene::{Scene, until};
use crate::load::Customers;
use crate::server::ADMIN_KEY;
use crate::{knowledge, seed};

const TURNS_PER_THREAD: u64 = 5;
/// How long a load that has no end of its own is watched.
const WATCH: Duration = Duration::from_secs(15);

/// Contact 0 has so many turns, for the seeding to copy.
async fn first_thread(scene: &Scene, turns: u64) -> Result<()> {
    let customers = Customers::new(&scene.noisy_mocks, scene.noisy_url())?;
    // Metering waits until the last reply is recorded as sent.
    scene.server.meter(customers.write((0..turns).map(|_| 0), 1)).await.map(drop)
}

pub async fn erasure(scene: &Scene) -> Result<Work<'_>> {
    first_thread(scene, TURNS_PER_THREAD).await?;
    seed::copy_first_thread(&scene.database, 1..scene.size(100_000 / TURNS_PER_THREAD), 1)?;
    let (turns, tenant) = (scene.noisy_rows("runs", "")?, &scene.noisy.tenant_id);
    Ok(Box::pin(async move {
        let request = scene.client.delete(format!("{}/v1/admin/tenants/{tenant}", scene.server.url));
        request.header("x-admin-key", ADMIN_KEY).send().await?.error_for_status()?;
        until(async || Ok(scene.database.count(&format!("tenants WHERE id = '{tenant}'"))? == 0)).await?;
        for table in ["threads", "entries", "runs", "events"] {
            until(async || Ok(scene.noisy_rows(table, "")? == 0)).await?;
        }
        Ok(format!("{turns} turns erased"))
    }))
}

pub async fn dead_endpoint(scene: &Scene) -> Result<Work<'_>> {
    first_thread(scene, 1).await?;
    scene.create(&scene.noisy, "webhook-endpoints", json!({"url": scene.noisy_mocks.url("/dead")})).await?;
    seed::overdue_events(&scene.database, &scene.noisy.tenant_id, scene.size(50_000))?;
    let (due, question) = (scene.database.count("event_deliveries")?, questions(1..2)?);
    Ok(Box::pin(async move {
        // Only a real event is sure to set the endpoint's queue going.
        scene.converse(&question).await?;
        sleep(WATCH).await;
        let attempts = scene.noisy_mocks.counts.refused_events.load(Relaxed);
        ensure!(attempts > 0, "the endpoint was never tried");
        Ok(format!("{due} due; {attempts} attempts refused"))
    }))
}

pub async fn broken_secret(scene: &Scene) -> Result<Work<'_>> {
    for (clinic, mocks) in [(&scene.noisy, &scene.noisy_mocks), (&scene.quiet, &scene.quiet_mocks)] {
        let endpoint = json!({"url": mocks.url("/events"), "event_types": ["message.sent"]});
        scene.create(clinic, "webhook-endpoints", endpoint).await?;
    }
    let (garbage, tenant) = ("A".repeat(120), &scene.noisy.tenant_id);
    scene
        .database
        .change(&format!("UPDATE webhook_endpoints SET sealed_secret = '{garbage}' WHERE tenant_id = '{tenant}'"))?;
    let (question, quiet) = (questions(0..1)?, &scene.quiet_mocks.counts);
    Ok(Box::pin(async move {
        scene.converse(&question).await?;
        sleep(WATCH / 3).await;
        let owed = quiet.replies.load(Relaxed);
        let arrival = timeout(WATCH, until(async || Ok(quiet.events.load(Relaxed) >= owed))).await;
        arrival.with_context(|| {
            format!("only {} of the quiet tenant's {owed} events came", quiet.events.load(Relaxed))
        })??;
        ensure!(scene.noisy_mocks.counts.events.load(Relaxed) == 0, "the broken endpoint got an event");
        Ok(format!("the quiet tenant's {owed} events arrived"))
    }))
}

pub fn price_list(scene: &Scene, rows: u64) -> Work<'_> {
    Box::pin(async move {
        let rows = scene.size(rows) as usize;
        knowledge::upload(&scene.client, &scene.server, &scene.noisy, rows)
            .await
            .map(|_| format!("{rows} rows are ready"))
    })
}
