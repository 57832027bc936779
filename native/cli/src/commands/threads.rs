//! `recado threads`.

use std::path::PathBuf;

use anyhow::Result;
use console::style;
use recado_api::scheduled::{ListScheduled, ScheduledFilter};
use recado_api::threads::{GetThread, ListThreads, ListTranscript, Thread, ThreadFilter, TranscriptEntry};
use recado_client::Client;
use recado_types::Named;
use recado_types::conversation::EntryKind;
use serde_json::json;

use crate::remote::{self, Remote};
use crate::{disk, output, scenario};

const PREVIEW_CHARS: usize = 50;

#[derive(clap::Args)]
pub struct Options {
    /// Show this thread's transcript
    #[arg(conflicts_with_all = ["muted", "needs_attention", "binding", "contact"])]
    id: Option<String>,
    /// Write the thread's last conversation to this file, as a scenario
    #[arg(long, value_name = "FILE", requires = "id")]
    save: Option<PathBuf>,
    /// Only those where the agent is silent
    #[arg(long)]
    muted: bool,
    /// Only those that need a person
    #[arg(long)]
    needs_attention: bool,
    /// Only this binding's, by name or id
    #[arg(long)]
    binding: Option<String>,
    /// Only this contact's, in any usual spelling
    #[arg(long)]
    contact: Option<String>,
    /// How many of the most recently active to list
    #[arg(long, default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    remote: Remote,
}

pub async fn run(options: Options) -> Result<()> {
    let client = options.remote.client()?;
    let Some(id) = &options.id else { return list(&client, options).await };
    let thread = client.call::<GetThread>().at([id]).send().await?;
    if let Some(path) = &options.save {
        disk::write_new(path, &scenario::save::text_of(&client, &thread).await?)?;
        if options.remote.json {
            return output::json(&json!({"files": [path.to_string_lossy()]}));
        }
        say!("Wrote {}. It holds the customer's words: read it before you commit it.", path.display());
        return Ok(());
    }
    let transcript = client.call::<ListTranscript>().at([id]).all().await?;
    let filter = ScheduledFilter { thread_id: Some(thread.id.clone()), ..ScheduledFilter::default() };
    let scheduled = client.call::<ListScheduled>().query(&filter).all().await?;
    if options.remote.json {
        return output::json(&json!({"thread": thread, "transcript": transcript, "scheduled": scheduled}));
    }
    let (who, channel) = (style(output::one_line(contact(&thread))).bold(), output::one_line(&thread.channel));
    let cost = thread.cost_usd.map(|cost| format!("{}, ", output::usd(cost))).unwrap_or_default();
    say!("{who}: {}, {cost}on {channel}", state(&thread));
    for_staff(&thread).for_each(|line| say!("  {}", output::one_line(line)));
    for message in &scheduled {
        say!("  {} for {}: {}", message.kind.name(), output::time(message.send_at), output::one_line(&message.text));
    }
    transcript.iter().for_each(show_entry);
    Ok(())
}

/// What waits for staff, and who has been told.
fn for_staff(thread: &Thread) -> impl Iterator<Item = String> {
    let questions = thread.questions.iter().map(|question| format!("question: {}", question.text));
    let approvals = thread.approvals.iter().map(|approval| {
        format!("approval {} ({}): {} {}", approval.id, approval.status.name(), approval.tool, approval.arguments)
    });
    let alerts = thread.alerts.iter().map(|alert| {
        let error = alert.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
        format!("alert {} for {} ({}){error}", alert.name, alert.reason.name(), alert.status.name())
    });
    questions.chain(approvals).chain(alerts)
}

fn show_entry(entry: &TranscriptEntry) {
    let origin = match entry.status {
        _ if entry.kind.is_news() => format!("{} (told only to the agent)", entry.kind.name()),
        Some(status) => format!("{} ({})", entry.source.name(), status.name()),
        None => entry.source.name().to_owned(),
    };
    let is_plain = entry.kind == EntryKind::Text || entry.kind.is_news();
    let kind = if is_plain { String::new() } else { format!(", {}", entry.kind.name().replace('_', " ")) };
    say!("\n{}", style(format!("{} {origin}{kind}", output::time(entry.created_at))).dim());
    if !entry.text.is_empty() {
        say!("  {}", output::plain(&entry.text).replace('\n', "\n  "));
    }
}

async fn list(client: &Client, options: Options) -> Result<()> {
    let mut filter = ThreadFilter {
        muted: options.muted.then_some(true),
        needs_attention: options.needs_attention.then_some(true),
        contact: options.contact,
        ..ThreadFilter::default()
    };
    if let Some(binding) = &options.binding {
        filter.binding_id = Some(remote::binding(client, Some(binding)).await?.id);
    }
    let threads = client.call::<ListThreads>().query(&filter).first(options.limit).await?;
    if options.remote.json {
        return output::json(&threads);
    }
    let rows = threads.iter().map(|thread| {
        let preview = thread.preview.chars().take(PREVIEW_CHARS).collect();
        [
            thread.id.clone(),
            thread.channel.clone(),
            contact(thread),
            state(thread),
            output::time(thread.last_activity_at),
            preview,
        ]
    });
    output::table(["THREAD", "CHANNEL", "CONTACT", "STATE", "LAST ACTIVE", "LAST SAID"], rows);
    Ok(())
}

fn contact(thread: &Thread) -> String {
    let claimed = thread.contact.claimed_phone.as_ref().map(|phone| format!("{phone} (unverified)"));
    let address = thread.contact.phone.as_ref().or(claimed.as_ref()).or(thread.contact.id.as_ref());
    thread.contact.name.iter().chain(address).map(String::as_str).collect::<Vec<_>>().join(" ")
}

fn state(thread: &Thread) -> String {
    let muted = thread.muted_cause.map(Named::name).or(thread.muted_reason.map(Named::name));
    let reasons = thread.attention_reasons.iter().map(|reason| reason.name()).collect::<Vec<_>>().join(", ");
    let attention = if thread.needs_attention { format!(", needs attention ({reasons})") } else { String::new() };
    let opt_out = thread.opt_out.as_ref().map(|own| format!(", opted out ({})", own.scope.name())).unwrap_or_default();
    format!("{}{attention}{opt_out}", muted.map_or("active".to_owned(), |why| format!("muted ({why})")))
}
