//! What a tick with nothing due costs, with nothing waiting and with very much.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::clinic::call;
use crate::database::Storage;
use crate::load::{self, Customers, milliseconds};
use crate::reminders::booking;
use crate::server::{ADMIN_KEY, Server, family_cpu};
use crate::{Options, seed};

const WARM_UP_TICKS: u32 = 100;

#[derive(clap::Args)]
pub struct Plan {
    /// So many timers, and as many scheduled messages
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..100_000_000))]
    waiting: u64,
    #[arg(long, default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..))]
    ticks: u32,
    #[arg(long, default_value = "sqlite,postgres", value_delimiter = ',')]
    pub databases: Vec<Storage>,
}

pub async fn measure(options: &Options, host: &str, plan: &Plan, storage: Storage) -> Result<()> {
    let (dir, mocks, client) = (tempfile::tempdir_in(&options.dir)?, booking::mocks()?, load::client()?);
    let (_cluster, database) = storage.create(dir.path())?;
    let start = async || Server::recado_on(options, host, dir.path(), &[&mocks], &database).await;
    let time_ticks = async || {
        let (server, postgres) = (start().await?, database.process_id()?);
        let tick = async |times: u32| -> Result<Duration> {
            let began = Instant::now();
            for _ in 0..times {
                call(client.post(format!("{}/v1/admin/tick", server.url)).header("x-admin-key", ADMIN_KEY)).await?;
            }
            Ok(began.elapsed())
        };
        tick(WARM_UP_TICKS).await?;
        let before = family_cpu(postgres)?;
        let (took, cpu) = server.meter(tick(plan.ticks)).await?;
        let in_postgres = family_cpu(postgres)?.saturating_sub(before);
        let [took, cpu, in_postgres] = [took, cpu, in_postgres].map(|all| milliseconds(all / plan.ticks));
        println!(
            "{host}, {storage:?}, {} timers and {} scheduled messages: an idle tick takes {took:.2} ms, with {cpu:.2} ms of CPU{}",
            database.count("timers")?,
            database.count("scheduled_messages")?,
            postgres.map(|_| format!(" and {in_postgres:.2} ms in Postgres")).unwrap_or_default(),
        );
        anyhow::Ok(server)
    };

    let clinic = booking::open(&client, &start().await?, &mocks, "clinic").await?;
    let server = time_ticks().await?;
    server.meter(Customers::new(&mocks, format!("{}{}", server.url, clinic.webhook_path))?.turn(0)).await?;
    drop(server);
    seed::copy_reminder(&database, plan.waiting)?;
    ensure!(database.count("scheduled_messages")? > plan.waiting, "the booking planned no reminder to copy");
    time_ticks().await?;
    mocks.verify(1)
}
