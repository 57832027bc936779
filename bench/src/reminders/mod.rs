//! Many reminders due at once on one number, while its customers and another tenant's keep writing.

pub mod booking;
mod live;

use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use futures::FutureExt;
use reqwest::Method;
use tokio::sync::mpsc;

use crate::clinic::call;
use crate::cloud::{MESSAGES_PER_SECOND, Number};
use crate::database::Storage;
use crate::load::{self, Customers};
use crate::mocks::Mocks;
use crate::server::Server;
use crate::{Options, seed};

const BOOKINGS_AT_ONCE: usize = 16;
/// For the server to start again and warm up.
const RESTART: Duration = Duration::from_secs(10);
const WARM_UP_TURNS: u64 = 10;
/// With no reminder for this long, the rest count as missing.
const STALLED: Duration = Duration::from_secs(60);
/// A repeat would come after the last one.
const LINGER: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Plan {
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    reminders: u64,
    #[arg(long, default_value = "sqlite,postgres", value_delimiter = ',')]
    pub databases: Vec<Storage>,
    /// How long live replies are timed before the reminders are due
    #[arg(long, default_value_t = 60)]
    seconds_before: u64,
    /// Of each of the two tenants
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
    turns_per_second: u32,
}

pub async fn measure(options: &Options, host: &str, plan: &Plan, storage: Storage) -> Result<()> {
    let (dir, client, count) = (tempfile::tempdir_in(&options.dir)?, load::client()?, plan.reminders);
    let (_cluster, database) = storage.create(dir.path())?;
    let (mocks, other_mocks) = (booking::mocks()?, booking::mocks()?);
    let start = async || Server::recado_on(options, host, dir.path(), &[&mocks, &other_mocks], &database).await;
    let server = start().await?;
    let clinic = booking::open(&client, &server, &mocks, "clinic").await?;
    let other = booking::open(&client, &server, &other_mocks, "other").await?;
    let (mut own, began) = (Customers::new(&mocks, format!("{}{}", server.url, clinic.webhook_path))?, Instant::now());
    server.meter(own.write(0..count, BOOKINGS_AT_ONCE)).await?;
    own.verify()?;
    let planned = database.count("scheduled_messages WHERE kind = 'reminder' AND status = 'scheduled'")?;
    ensure!(planned == count, "{count} bookings planned {planned} reminders");
    println!("{host}, {storage:?}: {count} bookings made in {:.0} s", began.elapsed().as_secs_f64());

    // Nobody knows beforehand how long the bookings will take.
    drop(server);
    let wait = RESTART + Duration::from_secs(plan.seconds_before);
    let due = Instant::now() + wait;
    seed::bring_reminders_forward(&database, (SystemTime::UNIX_EPOCH.elapsed()? + wait).as_millis())?;
    database.sync_every_commit()?;
    let server = start().await?;
    own.webhook_url = format!("{}{}", server.url, clinic.webhook_path);
    let others = Customers::new(&other_mocks, format!("{}{}", server.url, other.webhook_path))?;
    let first_live = count + WARM_UP_TURNS;
    tokio::try_join!(own.write(count..first_live, 2), others.write(count..first_live, 2))?;
    ensure!(Instant::now() < due, "the reminders were due before the server was warm. Raise --seconds-before.");

    let (statuses, to_report) = mpsc::unbounded_channel();
    *mocks.number() = Some(Number::new(statuses));
    let writing = async {
        let until = drained(&mocks, count, due).shared();
        let write = |customers| live::write(customers, first_live, plan.turns_per_second, until.clone());
        let turns = tokio::join!(write(&own), write(&others));
        tokio::time::sleep(LINGER).await;
        let number = mocks.number().take().context("the number is gone")?;
        let Number { most_sends, refused, templates, last_template_at, .. } = number;
        anyhow::Ok((turns, most_sends, refused, templates, last_template_at))
    };
    let (((own_turns, other_turns), most_sends, refused, templates, last_at), ()) =
        tokio::try_join!(writing, live::report(to_report, &own.webhook_url))?;

    let missing = (0..count).filter(|contact| !templates.contains_key(&load::phone(*contact))).count();
    let extra = templates.values().sum::<usize>() + missing - count as usize;
    let usage = call(clinic.request(&client, &server, Method::GET, "usage")).await?;
    println!(
        "  {missing} missing, {extra} duplicates, drained in {:.1} s; billable in usage: {}",
        last_at.map_or(f64::NAN, |at| (at - due).as_secs_f64()),
        usage["totals"]["billable_messages"],
    );
    println!("  at most {most_sends} sends in one second, of {MESSAGES_PER_SECOND} allowed; {refused} refused");
    for (whose, turns) in [("the same number", own_turns), ("another tenant", other_turns)] {
        let (before, during): (Vec<_>, Vec<_>) = turns.into_iter().partition(|turn| turn.began < due);
        println!("  replies on {whose} (p50 / p99 / worst)");
        println!("    before: {}\n    during: {}", live::summary(&before), live::summary(&during));
    }
    ensure!(missing + extra == 0, "not every reminder was sent once");
    own.verify().and(others.verify())
}

async fn drained(mocks: &Mocks, count: u64, due: Instant) {
    let is_under_way = |number: &Number| {
        number.templates.len() < count as usize && number.last_template_at.unwrap_or(due).elapsed() < STALLED
    };
    while mocks.number().as_ref().is_some_and(is_under_way) {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
