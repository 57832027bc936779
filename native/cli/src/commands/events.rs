//! `recado events`.

use std::time::Duration;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use console::style;
use recado_api::Order;
use recado_api::events::{Event, EventFilter, ListEvents};
use recado_api::webhook_endpoints::EVENT_TYPES;
use recado_client::Error;
use serde_json::json;

use crate::output;
use crate::remote::Remote;

const POLL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Options {
    /// Go on printing events as they happen
    #[arg(long, short)]
    follow: bool,
    /// Only this type
    #[arg(long = "type", value_name = "TYPE", value_parser = PossibleValuesParser::new(EVENT_TYPES))]
    kind: Option<String>,
    /// Only this thread's
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// How many past events to show
    #[arg(long, default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    remote: Remote,
}

pub async fn run(options: Options) -> Result<()> {
    let (client, as_json) = (options.remote.client()?, options.remote.json);
    let mut filter =
        EventFilter { thread_id: options.thread, kind: options.kind, after: None, order: Some(Order::Desc) };
    let past = client.call::<ListEvents>().query(&filter).first(options.limit.max(1)).await?;
    past.iter().take(options.limit).rev().try_for_each(|event| show(event, as_json))?;
    (filter.after, filter.order) = (past.into_iter().next().map(|event| event.id), None);

    if !options.follow {
        return Ok(());
    }
    let mut was_reachable = true;
    loop {
        tokio::time::sleep(POLL).await;
        match client.call::<ListEvents>().query(&filter).all().await {
            Ok(events) => {
                events.iter().try_for_each(|event| show(event, as_json))?;
                filter.after = events.into_iter().next_back().map(|event| event.id).or(filter.after);
                was_reachable = true;
            }
            Err(Error::Refused(problem)) if problem.status < 500 && problem.status != 429 => {
                return Err(Error::Refused(problem).into());
            }
            Err(error) if std::mem::take(&mut was_reachable) => output::warn(format!("{error}. Trying again…")),
            Err(_) => {}
        }
    }
}

fn show(event: &Event, as_json: bool) -> Result<()> {
    if as_json {
        return output::json(event);
    }
    let rest = format!("{} {}", event.thread_id.as_deref().unwrap_or("-"), json!(event.properties));
    say!("{} {} {}", style(output::time(event.created_at)).dim(), style(&event.kind).bold(), output::one_line(rest));
    Ok(())
}
