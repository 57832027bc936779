//! What the commonest requests cost as the database grows tenfold.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};

use crate::clinic::{Clinic, call};
use crate::database::Database;
use crate::load::{self, Customers, milliseconds};
use crate::mocks::Mocks;
use crate::server::{ADMIN_KEY, Server};
use crate::{Options, seed};

const TENANTS: u64 = 1000;
const SIZES: [u64; 2] = [10_000, 100_000];
/// One thread in so many is the measured tenant's.
const OWN_EVERY: u64 = 10;
/// Ten messages.
const TURNS_PER_THREAD: u64 = 5;
const TURNS: u64 = 900;
const REQUESTS: u32 = 2000;
const PAGE: usize = 50;

pub async fn measure(options: &Options, host: &str) -> Result<()> {
    let (dir, mocks, client) = (tempfile::tempdir_in(&options.dir)?, Mocks::start(Duration::ZERO)?, load::client()?);
    let start = async || Server::recado(options, host, dir.path(), &mocks).await;
    let mut server = start().await?;
    let clinic = Clinic::open(&client, &server, &mocks, "clinic").await?;
    let others =
        stream::iter(1..TENANTS).map(async |n| Clinic::open(&client, &server, &mocks, &format!("other-{n}")).await);
    others.buffer_unordered(4).try_collect::<Vec<_>>().await?;
    let mut customers = Customers::new(&mocks, format!("{}{}", server.url, clinic.webhook_path))?;
    server.meter(customers.write([0; TURNS_PER_THREAD as usize], 1)).await?;

    let mut threads = 1;
    for size in SIZES {
        drop(server);
        let messages = seed::copy_first_thread(&Database::sqlite(dir.path()), threads..size, OWN_EVERY)?;
        server = start().await?;
        customers.webhook_url = format!("{}{}", server.url, clinic.webhook_path);
        // Spread over the new threads, so that every measured turn has the same history.
        let stride = (size - threads) / OWN_EVERY / TURNS * OWN_EVERY;
        let contacts = (0..TURNS).map(|place| threads.next_multiple_of(OWN_EVERY) + place * stride);
        let shown_before = mocks.counts.earlier_turns.load(Relaxed);
        let (_, turns) = server.meter(customers.write(contacts, 1)).await?;
        customers.verify()?;
        let shown = mocks.counts.earlier_turns.load(Relaxed) - shown_before;
        ensure!(shown == TURNS * TURNS_PER_THREAD, "the turns were not on the copied threads");

        let repeat = async |request: reqwest::RequestBuilder, rows: Option<usize>| {
            for request in (0..REQUESTS).filter_map(|_| request.try_clone()) {
                let answer = call(request).await?;
                ensure!(answer["data"].as_array().map(Vec::len) == rows, "unexpected answer: {answer}");
            }
            Ok(())
        };
        let list = client.get(format!("{}/v1/agent-threads?limit={PAGE}", server.url)).bearer_auth(&clinic.api_key);
        let ((), pages) = server.meter(repeat(list, Some(PAGE))).await?;
        let tick = client.post(format!("{}/v1/admin/tick", server.url)).header("x-admin-key", ADMIN_KEY);
        let ((), ticks) = server.meter(repeat(tick, None)).await?;
        println!(
            "{host}, {size} threads, {messages} messages, {TENANTS} tenants: CPU per turn {:.2} ms, per list page {:.2} ms, \
             per idle tick {:.2} ms",
            milliseconds(turns) / TURNS as f64,
            milliseconds(pages / REQUESTS),
            milliseconds(ticks / REQUESTS),
        );
        threads = size;
    }
    Ok(())
}
