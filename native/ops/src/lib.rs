//! The operator's commands. Unlike the others, most of these work on a state directory and not through the API.

mod backup;
mod database;
mod rekey;
mod restore;
mod secrets;
mod snapshot;
mod state;

pub use database::{carry_restored_mark, mark_as_moved};
pub use snapshot::snapshot_before_migration;
pub use state::{StateDir, read_key};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy the SQLite database to one file, while the server runs
    #[command(after_help = "Examples:\n  recado backup monday.db\n  recado backup --with-keys everything.db")]
    Backup(backup::Options),
    /// Put a backup or a snapshot in a state directory
    #[command(after_help = "Examples:\n  recado restore monday.db --replace\n  \
        SPIN_VARIABLE_ENCRYPTION_KEY=… recado restore monday.db --state-dir /var/lib/recado")]
    Restore(restore::Options),
    /// Have a running server encrypt every stored secret again with its first encryption key
    #[command(after_help = "Example:\n  RECADO_ADMIN_KEY=$(cat .recado/admin_key) recado rekey")]
    Rekey(rekey::Options),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Backup(options) => backup::run(&options),
        Command::Restore(options) => restore::run(&options),
        Command::Rekey(options) => rekey::run(&options),
    }
}
