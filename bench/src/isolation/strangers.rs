//! Noise from callers who know no secret.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Result, ensure};
use futures::future::{join_all, try_join_all};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::loads::Work;
use super::scene::Scene;
use crate::clinic::number;
use crate::load::{Webhook, message, text};

const BODY_BYTES: usize = 4 << 20;
const UNKNOWN_TENANT_PATH: &str = "/webhooks/whatsapp/ten_01a42502-0000-7000-8000-000000000000";

/// Each post sends all but the last byte of its body, and then waits for the server to close the connection.
pub fn unfinished(scene: &Scene, signed: bool) -> Work<'_> {
    let (path, signature) = match signed {
        true => (&*scene.noisy.webhook_path, format!("x-hub-signature-256: sha256={}\r\n", "0".repeat(64))),
        false => (UNKNOWN_TENANT_PATH, String::new()),
    };
    let address = scene.server.url.trim_start_matches("http://");
    let request = format!(
        "POST {path} HTTP/1.1\r\nhost: {address}\r\ncontent-type: application/json\r\n{signature}content-length: {BODY_BYTES}\r\n\r\n{}",
        " ".repeat(BODY_BYTES - 1)
    );
    Box::pin(async move {
        let began = Instant::now();
        let posts = (0..scene.size(200)).map(async |_| {
            let (mut stream, mut answer) = (TcpStream::connect(address).await?, Vec::new());
            let (mut reading, mut writing) = stream.split();
            // An early refusal fails the write, and may reset the connection.
            _ = tokio::join!(writing.write_all(request.as_bytes()), reading.read_to_end(&mut answer));
            let status = String::from_utf8_lossy(answer.get(9..12).unwrap_or(b"no answer")).into_owned();
            anyhow::Ok((status, began.elapsed().as_secs_f64()))
        });
        let (statuses, times): (Vec<_>, Vec<_>) = try_join_all(posts).await?.into_iter().unzip();
        let (first, last) = times.iter().fold((f64::MAX, 0.0), |(first, last), time| (time.min(first), time.max(last)));
        Ok(format!("closed after {first:.1} to {last:.1} s: {}", tally(statuses)))
    })
}

pub async fn many_secrets(scene: &Scene, names_number: bool) -> Result<Work<'_>> {
    let numbers = (1..scene.size(2000))
        .map(|n| number(&scene.noisy_mocks, &format!("+1555{n:07}"), &format!("2{n:014}"), &format!("app-secret-{n}")));
    let created = stream::iter(numbers).map(|number| scene.create(&scene.noisy, "phone-numbers", number));
    created.buffer_unordered(4).try_collect::<Vec<_>>().await?;
    let padding = "x".repeat(BODY_BYTES - 1000);
    let webhook = match names_number {
        true => Webhook::for_number("messages", json!({"messages": [message(0, 0, text(&padding))]}), "wrong")?,
        false => Webhook::signed("account_update", json!({"event": padding}), "wrong")?,
    };
    Ok(Box::pin(async move {
        let statuses = join_all((0..scene.size(10)).map(|_| scene.post(&webhook))).await;
        let outcome = tally(statuses.iter().map(|status| status.as_str().to_owned()));
        ensure!(statuses.iter().all(|status| status.is_client_error()), outcome);
        Ok(outcome)
    }))
}

fn tally(statuses: impl IntoIterator<Item = String>) -> String {
    let mut counts = BTreeMap::new();
    for status in statuses {
        *counts.entry(status).or_insert(0) += 1;
    }
    Vec::from_iter(counts.iter().map(|(status, count)| format!("{count} × {status}"))).join(", ")
}
