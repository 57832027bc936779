//! How long the inbox's pages and searches take for a tenant with 100,000 threads.

use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::{Method, RequestBuilder, StatusCode};
use tokio::time::Instant;

use crate::clinic::{Clinic, call};
use crate::database::Storage;
use crate::load::{self, Customers, milliseconds};
use crate::mocks::Mocks;
use crate::server::Server;
use crate::{Options, seed};

const THREADS: u64 = 100_000;
/// Ten messages.
const TURNS_PER_THREAD: usize = 5;
const REPEATS: usize = 21;
const PAGE: usize = 30;

pub async fn measure(options: &Options, host: &str, storage: Storage) -> Result<()> {
    let (dir, mocks, client) = (tempfile::tempdir_in(&options.dir)?, Mocks::start(Duration::ZERO)?, load::client()?);
    let (_cluster, database) = storage.create(dir.path())?;
    let start = async || Server::recado_on(options, host, dir.path(), &[&mocks], &database).await;
    let server = start().await?;
    let clinic = Clinic::open(&client, &server, &mocks, "clinic").await?;
    Customers::new(&mocks, format!("{}{}", server.url, clinic.webhook_path))?.write([0; TURNS_PER_THREAD], 1).await?;
    drop(server);
    let messages = seed::copy_first_thread(&database, 1..THREADS, 1)?;
    // The last copy is the oldest thread, and so the last that a search comes to.
    let oldest = load::phone(THREADS - 1);
    seed::vary_words(&database, &oldest, "Ortodoncia")?;
    seed::flag(&database, "handoff", 20)?;
    seed::flag(&database, "urgency", 1000)?;

    let (server, began) = (start().await?, Instant::now());
    let get = |path: &str| clinic.request(&client, &server, Method::GET, path);
    while get("agent-threads?q=hola").send().await?.status() == StatusCode::CONFLICT {}
    let indexing = began.elapsed().as_secs_f64();
    println!("\n{host}, {storage:?}: {THREADS} threads and {messages} messages were indexed in {indexing:.0} s\n");
    println!("| Request | Median | Slowest |\n|---|---:|---:|");

    let list = |query: &str| format!("agent-threads?limit={PAGE}&{query}");
    for (name, path, rows) in [
        ("A word that every thread has", list("q=limpieza"), Some(PAGE)),
        ("A word of the oldest thread", list("q=ortodon"), Some(1)),
        ("Three words that no thread has together", list("q=hola+martes+implante"), Some(0)),
        ("Part of the oldest thread's number", list(&format!("q={}", &oldest[oldest.len() - 8..])), Some(1)),
        ("A day on which nothing was said", list("from=2020-01-01T00:00:00Z&to=2020-01-02T00:00:00Z"), Some(0)),
        ("The counts", "agent-threads/counts".into(), None),
    ] {
        let answer = call(get(&path)).await?;
        ensure!(answer["data"].as_array().map(Vec::len) == rows, "{name}: unexpected answer: {answer}");
        time(name, || get(&path)).await?;
    }

    let newest = call(get("agent-threads?limit=1")).await?;
    let conversation = format!("/{}", newest["data"][0]["id"].as_str().unwrap_or_default());
    for (name, rest) in [("The inbox", ""), ("Its live update", "?live=1"), ("With a conversation open", &conversation)]
    {
        let cookie = format!("recado_key={}", clinic.api_key);
        let page = || client.get(format!("{}/portal/inbox{rest}", server.url)).header("cookie", &cookie);
        ensure!(
            page().send().await?.text().await?.matches("/portal/inbox/thr_").count() >= 2 * PAGE,
            "{name} is not full"
        );
        time(name, page).await?;
    }
    Ok(())
}

pub async fn time(name: &str, request: impl Fn() -> RequestBuilder) -> Result<()> {
    let mut times = Vec::new();
    for _ in 0..REPEATS {
        let began = Instant::now();
        request().send().await?.error_for_status()?.bytes().await?;
        times.push(began.elapsed());
    }
    times.sort();
    println!("| {name} | {:.0} ms | {:.0} ms |", milliseconds(times[REPEATS / 2]), milliseconds(times[REPEATS - 1]));
    Ok(())
}
