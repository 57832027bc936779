//! Other people's servers, from the Python environment that `scripts/python-env` installs.

use std::process::Command;
use std::sync::{Arc, Mutex};

use crate::{Launch, Process, Server, eventually, has_program, mocks, repo_root};

/// `None` skips the test.
pub fn python() -> Option<Command> {
    let python = std::env::var_os("RECADO_SDK_PYTHON");
    let python = python.map_or(repo_root().join("tests/sdk-types/.venv/bin/python"), Into::into);
    has_program(python.to_str().unwrap()).then(|| Command::new(python))
}

pub struct PythonServer {
    pub address: String,
    /// One that may call it.
    pub recado: Arc<Server>,
    _process: Process,
}

impl PythonServer {
    /// It must take a free loopback port and print "listening on" before it. `None` skips the test.
    pub async fn start(arguments: &[&str]) -> Option<Self> {
        let (mut command, log) = (python()?, Arc::new(Mutex::new(Vec::<String>::new())));
        command.args(arguments);
        let mut process = Process::spawn(command, log.clone());
        let address = eventually("the server's address", async || {
            let log = log.lock().unwrap();
            assert!(!process.has_exited(), "the server stopped; run scripts/python-env\n{}", log.join("\n"));
            log.iter().find_map(|line| line.strip_prefix("listening on ").map(str::to_owned))
        })
        .await;
        let hosts = format!("{},{address}", mocks::address());
        Some(Self {
            address,
            recado: Launch::default().variable("allow_private_hosts", &hosts).start().await,
            _process: process,
        })
    }
}
