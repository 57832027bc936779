//! The same turns on each server, one server after another.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::future::try_join_all;

use crate::Options;
use crate::clinic::Clinic;
use crate::load::{self, Customers, milliseconds, percentiles};
use crate::mocks::Mocks;
use crate::server::Server;

const HISTORY_TURNS: u64 = 10;
const LOADED_ROUNDS: u64 = 4;
const AT_ONCE: usize = 32;
/// Longer than a host keeps an idle instance.
const SETTLING: Duration = Duration::from_secs(3);

type Figures = Vec<(&'static str, String)>;

/// `peer` is a Python and the baseline's source file.
pub async fn compare(options: &Options, peer: Option<(&Path, &Path)>, contacts: u64) -> Result<()> {
    let mut columns = Vec::new();
    for host in &options.hosts {
        eprintln!("measuring Recado on the {host} host");
        let (dir, mocks) = (tempfile::tempdir_in(&options.dir)?, Mocks::start(Duration::ZERO)?);
        let start = async || Server::recado(options, host, dir.path(), &mocks).await;
        let clinic = Clinic::open(&load::client()?, &start().await?, &mocks, "clinic").await?;
        columns
            .push((format!("Recado, {host}"), measure(start().await?, &mocks, &clinic.webhook_path, contacts).await?));
    }
    if let Some((python, app)) = peer {
        eprintln!("measuring the baseline");
        let (dir, mocks) = (tempfile::tempdir_in(&options.dir)?, Mocks::start(Duration::ZERO)?);
        let start = async || Server::peer(python, app, dir.path(), &mocks).await;
        drop(start().await?);
        columns.push(("Baseline".into(), measure(start().await?, &mocks, "/webhook", contacts).await?));
    }
    print_table(&columns);
    Ok(())
}

async fn measure(server: Server, mocks: &Mocks, webhook_path: &str, contacts: u64) -> Result<Figures> {
    let customers = Customers::new(mocks, format!("{}{webhook_path}", server.url))?;
    // Each of `at_once` writers goes round its own contacts, so no contact writes before it is answered.
    let rounds = async |count: u64, at_once: usize| {
        let own = |writer| (0..count).flat_map(move |_| (writer..contacts).step_by(at_once));
        let writers = (0..at_once as u64).map(|writer| customers.write(own(writer), 1));
        anyhow::Ok(try_join_all(writers).await?.into_iter().flatten().collect::<Vec<_>>())
    };
    tokio::time::sleep(SETTLING).await;
    let idle = server.megabytes()?;
    for round in 0..HISTORY_TURNS {
        rounds(1, AT_ONCE.min(1 << round)).await?;
    }

    let warm_up_history = mocks.counts.earlier_turns.load(Relaxed);
    let (alone, cpu_alone) = server.meter(rounds(1, 1)).await?;
    let timed = async {
        let began = Instant::now();
        Ok((rounds(LOADED_ROUNDS, AT_ONCE).await?, began.elapsed()))
    };
    let (((loaded, elapsed), most_memory), cpu) = server.meter(server.watch_memory(timed)).await?;
    customers.verify()?;
    let history = (mocks.counts.earlier_turns.load(Relaxed) - warm_up_history) / ((LOADED_ROUNDS + 1) * contacts);
    ensure!(history >= HISTORY_TURNS, "the model was shown {history} turns of history");
    tokio::time::sleep(SETTLING).await;

    Ok(vec![
        ("CPU per turn, loaded (ms)", format!("{:.2}", milliseconds(cpu) / loaded.len() as f64)),
        ("CPU per turn, one at a time (ms)", format!("{:.2}", milliseconds(cpu_alone) / alone.len() as f64)),
        ("Turns per second", format!("{:.0}", loaded.len() as f64 / elapsed.as_secs_f64())),
        ("Acknowledgement, one at a time (ms, p50 / p99)", percentiles(&alone, |timing| timing.acknowledged)),
        ("Acknowledgement, loaded", percentiles(&loaded, |timing| timing.acknowledged)),
        ("Added latency, one at a time (ms, p50 / p99)", percentiles(&alone, |timing| timing.answered)),
        ("Added latency, loaded", percentiles(&loaded, |timing| timing.answered)),
        ("Memory, idle (MB)", format!("{idle:.0}")),
        ("Memory, loaded (MB)", format!("{most_memory:.0}")),
        ("Memory, idle again (MB)", format!("{:.0}", server.megabytes()?)),
        ("Start-up (ms)", server.start_up.as_millis().to_string()),
    ])
}

fn print_table(columns: &[(String, Figures)]) {
    let row = |label: &str, cells: Vec<&str>| println!("| {label} | {} |", cells.join(" | "));
    row("", columns.iter().map(|(name, _)| name.as_str()).collect());
    row("---", vec!["---:"; columns.len()]);
    for (place, (label, _)) in columns.iter().take(1).flat_map(|(_, figures)| figures).enumerate() {
        row(label, columns.iter().map(|(_, figures)| figures[place].1.as_str()).collect());
    }
}
