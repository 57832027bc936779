//! The commands that manage agents. All they know of a server is its public API.

#[macro_use]
mod output;
mod built_in;
mod commands;
mod disk;
mod doctor;
mod history;
mod rehearsal;
mod remote;
mod replay;
mod scenario;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use recado_project::{apply, channels, json, project, records, templates, yaml};

use crate::commands::{chat, events, export, init, numbers, release, tenants, threads};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a project with one working agent
    #[command(after_help = "Examples:\n  recado init clinic && recado apply clinic && recado test clinic\n  \
        recado init salon --with caldav")]
    Init(init::Options),
    /// Make the server match a project, showing what changes
    #[command(after_help = "Examples:\n  recado apply clinic --dry-run\n  recado apply clinic --stage\n  \
        recado apply clinic --rollout 10\n  recado apply clinics --tenant north")]
    Apply(commands::apply::Options),
    /// Write a tenant's agents out as a project
    #[command(after_help = "Example:\n  recado export clinic")]
    Export(export::Options),
    /// Run a project's scenarios, away from its live bindings
    #[command(after_help = "Examples:\n  recado test clinic/scenarios/booking.yaml\n  \
        recado test clinic --repeat 10 --pass-rate 90 --junit report.xml")]
    Test(scenario::Options),
    /// Run past conversations against another version, with their recorded tool results
    #[command(after_help = "Examples:\n  recado replay --version 4 --dry-run\n  \
        recado replay --version 4 --limit 100 --max-cost 2\n  recado replay --version latest --project clinics --all --check")]
    Replay(replay::Options),
    /// Send a share of contacts to another version, and compare outcomes by version
    #[command(after_help = "Examples:\n  recado rollout --version 4 --percent 10\n  recado rollout --percent 50\n  \
        recado rollout")]
    Rollout(release::RolloutOptions),
    /// Give every contact the version being rolled out, or the one named
    #[command(after_help = "Examples:\n  recado promote\n  recado promote --project clinics --all")]
    Promote(release::MoveOptions),
    /// End a rollout, or go back to the version before
    #[command(after_help = "Examples:\n  recado rollback\n  recado rollback --binding front-desk --version 2")]
    Rollback(release::MoveOptions),
    /// Talk to an agent, with its real tools and no channel
    #[command(after_help = "Examples:\n  recado chat\n  recado chat --version 4 'Is there a slot on Monday?'")]
    Chat(chat::Options),
    /// List threads, read one, or save one as a scenario
    #[command(after_help = "Examples:\n  recado threads --needs-attention\n  recado threads thr_01…\n  \
        recado threads thr_01… --save clinic/scenarios/double-booking.yaml")]
    Threads(threads::Options),
    /// Show the latest events
    #[command(after_help = "Example:\n  recado events --follow --type reply.blocked")]
    Events(events::Options),
    /// List WhatsApp numbers, connect one, or make a link for a client to connect theirs
    #[command(after_help = "Examples:\n  recado numbers\n  RECADO_PIN=123456 recado numbers connect +34600000001\n  \
        recado numbers link --name 'Clínica Norte'")]
    Numbers(numbers::Options),
    /// List web chats, phone lines and Meta's other channels, and show what to paste where
    #[command(after_help = "Examples:\n  recado channels\n  recado channels show site\n  \
        recado channels rotate-key phone")]
    Channels(commands::channels::Options),
    /// Create, list, move and delete tenants, and invite their users, as the operator
    #[command(after_help = "Examples:\n  recado tenants\n  recado tenants create north --name 'Clínica Norte'\n  \
        recado tenants invite north ana@example.com\n  recado tenants export north\n  recado tenants import north.recado")]
    Tenants(tenants::Options),
    /// Check model keys, numbers, channels, reminders, secrets, alerts, documents and the tick, and say how to mend each
    #[command(after_help = "Examples:\n  recado doctor\n  recado doctor --project clinics")]
    Doctor(doctor::Options),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  recado completions bash > ~/.local/share/bash-completion/completions/recado")]
    Completions { shell: clap_complete::Shell },
}

/// Exits with 1 when a check failed, and with 2 when the command could not do its job.
pub fn run(command: Command, program: clap::Command) -> ExitCode {
    let outcome = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match outcome.map_err(Into::into).and_then(|runtime| runtime.block_on(dispatch(command, program))) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

/// Whether every check passed.
async fn dispatch(command: Command, mut program: clap::Command) -> Result<bool> {
    match command {
        Command::Apply(options) => return commands::apply::run(options).await,
        Command::Test(options) => return scenario::run(options).await,
        Command::Replay(options) => return replay::run(options).await,
        Command::Doctor(options) => return doctor::run(options).await,
        Command::Numbers(options) => return numbers::run(options).await,
        Command::Init(options) => init::run(&options)?,
        Command::Export(options) => export::run(options).await?,
        Command::Rollout(options) => release::rollout(options).await?,
        Command::Promote(options) => release::promote(options).await?,
        Command::Rollback(options) => release::rollback(options).await?,
        Command::Chat(options) => chat::run(options).await?,
        Command::Threads(options) => threads::run(options).await?,
        Command::Events(options) => events::run(options).await?,
        Command::Channels(options) => commands::channels::run(options).await?,
        Command::Tenants(options) => tenants::run(options).await?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut program, "recado", &mut script);
            say!("{}", String::from_utf8_lossy(&script));
        }
    }
    Ok(true)
}
