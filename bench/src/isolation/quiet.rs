//! The quiet tenant: five times a second, a new customer writes, is booked and gets a reply.

use std::time::Duration;

use anyhow::{Context, Result};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::{interval, timeout};

use super::scene::Scene;
use crate::load::Customers;
use crate::mocks::{Mocks, Script};

pub const TOOL: &str = "book_visit";
const EVERY: Duration = Duration::from_millis(200);
/// After this long a customer counts as unanswered.
const PATIENCE: Duration = Duration::from_secs(30);
/// Above the contacts of every noisy load.
const FIRST_CONTACT: u64 = 1_000_000;
const WARM_UP_TURNS: u64 = 10;

pub fn script() -> Script {
    Script {
        call: Some((TOOL, json!({"day": "2027-03-09"}))), reply: "Listo, quedó reservado.", delay: Duration::ZERO
    }
}

/// A write with a short time-out, so that a stall leaves its outcome unknown.
pub fn tool(mocks: &Mocks) -> Value {
    json!({
        "input": {"required": ["day"], "properties": {"day": {"type": "string", "description": "The day"}}},
        "request": {"method": "POST", "url": mocks.url("/tool"), "body": {"day": "{{args.day}}"}},
        "behavior": {"confirms": ["booked"], "timeout_ms": 3000},
    })
}

pub struct Traffic {
    stop: oneshot::Sender<()>,
    turns: JoinHandle<Result<Vec<Option<Duration>>>>,
}

/// Returns once the tenant is warm and its measured customers have begun to write.
pub async fn start(scene: &Scene, thread: &Handle) -> Result<Traffic> {
    let (mocks, url) = (scene.quiet_mocks.clone(), format!("{}{}", scene.server.url, scene.quiet.webhook_path));
    let warming = Customers::new(&mocks, url.clone())?;
    warming.write(FIRST_CONTACT..FIRST_CONTACT + WARM_UP_TURNS, 2).await.context("warming up")?;
    warming.verify()?;

    let (stop, stopped) = oneshot::channel();
    let turns = thread.spawn(async move {
        let customers = Customers::new(&mocks, url)?;
        let beats = stream::unfold(interval(EVERY), |mut beat| async { Some((beat.tick().await, beat)) });
        let contacts = beats.zip(stream::iter(FIRST_CONTACT + WARM_UP_TURNS..)).take_until(stopped);
        let turns =
            contacts.map(|(_, contact)| timeout(PATIENCE, customers.turn(contact))).buffer_unordered(usize::MAX);
        Ok(turns.map(|turn| Some(turn.ok()?.ok()?.answered)).collect().await)
    });
    Ok(Traffic { stop, turns })
}

impl Traffic {
    /// How long each reply took, and how many customers got none or a wrong one.
    pub async fn stop(self) -> Result<(Vec<Duration>, usize)> {
        drop(self.stop);
        let turns = self.turns.await??;
        let times: Vec<_> = turns.iter().flatten().copied().collect();
        let unanswered = turns.len() - times.len();
        Ok((times, unanswered))
    }
}
