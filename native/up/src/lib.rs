//! `recado up`: runs the built-in components on Spin or on the local host, with keys, a block list and a timer.

mod drain;
mod exceptions;
mod keys;
pub mod migrate;
mod options;
mod server;
mod spin;
mod tick;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use recado_demo::Demo;
use tokio::signal::unix::{SignalKind, signal};

pub use options::{Host, Options};
pub use recado_host::{Bundle, BundledFile};
pub use server::Server;

type Variables = std::collections::BTreeMap<String, String>;

/// Serves until SIGTERM or SIGINT. A second one cuts short the wait for work in progress.
pub fn run(mut options: Options, bundle: &'static Bundle) -> Result<()> {
    options.variables = server::environment_variables().into_iter().chain(options.variables).collect();
    let demo = options.demo.then(|| Demo::prepare(&options.state_dir, &mut options.variables)).transpose()?;
    // Each turn in flight holds a socket or two, and the usual soft limit is 1,024.
    rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let mut server = Server::start(options, bundle).await?;
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let mut signalled = async || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} };
        println!("Recado is listening on {} with {}", server.url, server.host);
        let (url, admin_key) = (server.url.clone(), server.admin_key.clone());
        let demo = async { demo?.run(&url, &admin_key).await.err() };
        let failure = tokio::select! {
            biased;
            () = signalled() => None,
            Some(error) = demo => Some(error),
            ended = server.ended() => return ended,
        };
        server.stop(signalled()).await?;
        failure.map_or(Ok(()), Err)
    });
    // A component in a long computation must not hold up the exit.
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    outcome
}

pub fn precompile(bundle: &Bundle) -> Result<()> {
    recado_host::precompile(bundle, &cache_dir().context("set RECADO_CACHE_DIR to a directory that can be written")?)
}

/// Where the local host keeps machine code, if this user has such a place.
fn cache_dir() -> Option<PathBuf> {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let dir = set("RECADO_CACHE_DIR")
        .or_else(|| Some(set("XDG_CACHE_HOME")?.join("recado")))
        .or_else(|| Some(set("HOME")?.join(".cache/recado")))?;
    create_private_dir(&dir).ok().map(|()| dir)
}

fn create_private_dir(dir: &Path) -> Result<()> {
    use std::os::unix::fs::DirBuilderExt;
    let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(dir);
    created.with_context(|| format!("cannot create {}", dir.display()))
}
