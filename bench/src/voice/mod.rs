//! The time that Recado adds before a caller hears the first words.

mod call;

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};

use self::call::{FILLER, Line, Opening};
use crate::clinic::{self, Clinic};
use crate::database::Storage;
use crate::mocks::Mocks;
use crate::server::Server;
use crate::{Options, load};

const MODEL_DELAY: Duration = Duration::from_millis(100);
/// Longer than a host keeps an idle instance.
const QUIET: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Plan {
    #[arg(long, value_enum, default_value = "sqlite,postgres", value_delimiter = ',')]
    databases: Vec<Storage>,
    /// How many calls each row has, at least
    #[arg(long, default_value_t = 30)]
    calls: u32,
    /// How often each caller speaks
    #[arg(long, default_value_t = 10)]
    turns: u32,
    /// The crowds to measure, besides one call at a time
    #[arg(long, default_value = "10,50", value_delimiter = ',')]
    at_once: Vec<u32>,
}

struct Load {
    name: String,
    calls: u32,
    at_once: u32,
    /// Before each utterance, given a number that differs for each.
    pause: fn(u32) -> Duration,
}

pub async fn measure(options: &Options, host: &str, plan: &Plan) -> Result<()> {
    let mut loads = vec![
        Load { name: "1".into(), calls: plan.calls, at_once: 1, pause: |_| Duration::ZERO },
        Load { name: "1, after 3 quiet seconds".into(), calls: 1, at_once: 1, pause: |_| QUIET },
    ];
    loads.extend(plan.at_once.iter().map(|&at_once| Load {
        name: at_once.to_string(),
        calls: plan.calls.max(at_once),
        at_once,
        pause: one_to_three_seconds,
    }));
    println!("On the {host} host, in ms (p50 / p95 / p99)\n");
    println!("| Database | Calls at once | Turns | Greeting | Plain reply | Filler |\n|---|---|---:|---:|---:|---:|");
    for storage in &plan.databases {
        let (dir, mocks) = (tempfile::tempdir_in(&options.dir)?, Mocks::start(MODEL_DELAY)?);
        let (_cluster, database) = storage.create(dir.path())?;
        database.sync_every_commit()?;
        let server = Server::recado_on(options, host, dir.path(), &[&mocks], &database).await?;
        let line = open_line(&server, &mocks).await?;
        let mut fillers = of_kind(&line.call(plan.turns, |_| Duration::ZERO).await?, Opening::Filler).count();
        for load in &loads {
            let calls = stream::iter(0..load.calls).map(|_| line.call(plan.turns, load.pause));
            let added = calls.buffer_unordered(load.at_once as usize).try_concat().await?;
            let cells = [Opening::Greeting, Opening::Reply, Opening::Filler]
                .map(|kind| load::spread(of_kind(&added, kind), &[50, 95, 99]));
            println!("| {storage:?} | {} | {} | {} |", load.name, load.calls * plan.turns, cells.join(" | "));
            fillers += of_kind(&added, Opening::Filler).count();
        }
        let tool_calls = mocks.counts.tool_calls.load(Relaxed);
        ensure!(tool_calls == fillers as u64, "{fillers} fillers led to {tool_calls} tool calls");
        ensure!(plan.turns < 3 || mocks.counts.earlier_turns.load(Relaxed) > 0, "the model was shown no history");
    }
    Ok(())
}

async fn open_line<'a>(server: &Server, mocks: &'a Mocks) -> Result<Line<'a>> {
    let client = load::client()?;
    let clinic = Clinic::open(&client, server, mocks, "clinic").await?;
    let request = |method, path: &str| clinic.request(&client, server, method, path);
    let create = async |path: &str, body: Value| clinic::call(request(Method::POST, path).json(&body)).await;

    let tools = clinic::call(request(Method::GET, "agent-tools")).await?;
    let mut declaration = tools["data"][0]["declaration"].clone();
    declaration["behavior"]["announce"] = FILLER.into();
    let tool_path = format!("agent-tools/{}", clinic::text(&tools["data"][0], "id")?);
    clinic::call(request(Method::PATCH, &tool_path).json(&json!({"declaration": declaration}))).await?;

    let config = json!({"messages_per_minute": 10_000, "visitor_messages_per_minute": 600});
    let channel = create("channels", json!({"kind": "voice", "name": "phone", "config": config})).await?;
    let version = clinic::call(request(Method::GET, &clinic.binding_path)).await?["agent_version_id"].take();
    let binding =
        json!({"name": "Phone", "agent_version_id": version, "scope": "channel", "channel_id": channel["id"]});
    create("agent-bindings", binding).await?;
    let url = format!("{}/voice/{}/chat/completions", server.url, clinic::text(&channel, "id")?);
    Line::new(mocks, url, clinic::text(&channel, "api_key")?)
}

/// Scattered, so that callers do not speak in step.
fn one_to_three_seconds(number: u32) -> Duration {
    Duration::from_secs_f64(1.0 + 2.0 * (f64::from(number) * 0.618_034).fract())
}

fn of_kind(added: &[(Opening, Duration)], kind: Opening) -> impl Iterator<Item = Duration> {
    added.iter().filter(move |(of, _)| *of == kind).map(|(_, time)| *time)
}
