//! Measures whole turns against loopback mocks. It reads /proc, so it needs Linux.

mod clinic;
mod cloud;
mod database;
mod endurance;
mod growth;
mod idle;
mod isolation;
mod knowledge;
mod load;
mod mocks;
mod reminders;
mod search;
mod seed;
mod server;
mod turns;
mod voice;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

#[derive(Parser)]
pub struct Options {
    /// The program to measure
    #[arg(long, default_value = "target/release/recado", global = true)]
    recado: PathBuf,
    /// The hosts to measure it on: local, spin, bare-spin
    #[arg(long, default_value = "local", value_delimiter = ',', global = true)]
    hosts: Vec<String>,
    /// Where the databases go. It must be a real disk, or syncing costs nothing
    #[arg(long, default_value = "target", global = true)]
    dir: PathBuf,
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    /// CPU, throughput, latency, memory and start-up
    Turns(turns::Plan),
    /// Many conversations at once, against a model that takes 5 s
    InFlight {
        #[arg(long, default_value_t = 1000)]
        conversations: u64,
        /// How many webhooks may await their acknowledgement
        #[arg(long, default_value_t = 32)]
        webhooks_at_once: usize,
    },
    /// What a turn, a list page and an idle tick cost with 10,000 threads and with 100,000
    Growth,
    /// How long the inbox and its searches take for a tenant with 100,000 threads
    Search {
        #[arg(long, default_value = "sqlite")]
        database: database::Storage,
    },
    /// How long a price list takes to index and to search, with 20,000 rows and with 200,000
    Knowledge {
        #[arg(long, default_value = "sqlite,postgres", value_delimiter = ',')]
        databases: Vec<database::Storage>,
    },
    /// Memory under a steady load
    Soak {
        #[arg(long, default_value_t = 30)]
        minutes: u64,
        #[arg(long, default_value_t = 20)]
        turns_per_second: u64,
    },
    /// How a quiet tenant fares beside a noisy one
    Isolation(isolation::Plan),
    /// 10,000 reminders due at once on one number, and what they do to live replies
    Reminders(reminders::Plan),
    /// What an idle tick costs with nothing waiting, and with 1,000,000 timers and as many scheduled messages
    IdleTick(idle::Plan),
    /// The time that Recado adds before a caller hears the first words
    Voice(voice::Plan),
}

// One thread, so that the load and the mocks leave the server as much of the machine as they can.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    if let Job::Turns(plan) = &options.job {
        return turns::compare(&options, plan).await;
    }
    for host in &options.hosts {
        match options.job {
            Job::InFlight { conversations, webhooks_at_once } => {
                endurance::in_flight(&options, host, conversations, webhooks_at_once).await?
            }
            Job::Soak { minutes, turns_per_second } => {
                endurance::soak(&options, host, minutes, turns_per_second).await?
            }
            Job::Growth => growth::measure(&options, host).await?,
            Job::Search { database } => search::measure(&options, host, database).await?,
            Job::Knowledge { ref databases } => {
                for database in databases {
                    knowledge::measure(&options, host, *database).await?
                }
            }
            Job::Isolation(ref plan) => isolation::measure(&options, host, plan).await?,
            Job::Reminders(ref plan) => {
                for database in &plan.databases {
                    reminders::measure(&options, host, plan, *database).await?
                }
            }
            Job::IdleTick(ref plan) => {
                for database in &plan.databases {
                    idle::measure(&options, host, plan, *database).await?
                }
            }
            Job::Voice(ref plan) => voice::measure(&options, host, plan).await?,
            Job::Turns(_) => {}
        }
    }
    Ok(())
}
