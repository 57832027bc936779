//! Processes and folders that cannot outlive the test run, however it ends.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use crate::unique;

/// A shell that runs its script when its input closes: on drop, or when this process dies. Statics are never dropped.
struct Cleanup(Child);

impl Cleanup {
    fn new(script: &str, argument: &str) -> Self {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("read _; {script}"), "cleanup", argument]);
        // In a group of its own, Ctrl-C does not reach it.
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(shell.spawn().expect("sh starts"))
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        // Waiting closes the input first.
        let _ = self.0.wait();
    }
}

pub struct Folder {
    pub path: PathBuf,
    _removal: Cleanup,
}

impl Folder {
    pub fn temporary() -> Self {
        let path = std::env::temp_dir().join(unique(&format!("recado-test-{}-", std::process::id())));
        std::fs::create_dir(&path).expect("a new temporary folder");
        Self { _removal: Cleanup::new(r#"rm -rf "$1" || { sleep 1; rm -rf "$1"; }"#, path.to_str().unwrap()), path }
    }
}

/// Dropping it sends SIGKILL to the process and all its children.
pub struct Process {
    child: Child,
    kill: Option<Cleanup>,
}

impl Process {
    pub fn spawn(mut command: Command, log: Arc<Mutex<Vec<String>>>) -> Self {
        let (output, input) = std::io::pipe().unwrap();
        command.process_group(0).stdin(Stdio::null()).stdout(input.try_clone().unwrap()).stderr(input);
        let child = command.spawn().expect("the server starts");
        std::thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                log.lock().unwrap().push(String::from_utf8_lossy(&line).into_owned());
            }
        });
        Self { kill: Some(Cleanup::new(r#"kill -s KILL -- "-$1""#, &child.id().to_string())), child }
    }

    /// Applies to its children too.
    pub fn limit_files(&self, bytes: u64) {
        let script = r#"pids=$(pgrep -g "$1") && for pid in $pids; do prlimit --pid "$pid" --fsize="$2"; done"#;
        let status =
            Command::new("sh").args(["-ec", script, "sh", &self.child.id().to_string(), &bytes.to_string()]).status();
        assert!(status.unwrap().success(), "the limit was not set");
    }

    /// SIGTERM, to it alone.
    pub fn terminate(&self) {
        let status = Command::new("sh").args(["-c", r#"kill "$1""#, "sh", &self.child.id().to_string()]).status();
        assert!(status.unwrap().success(), "the signal was not sent");
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    pub fn has_exited(&mut self) -> bool {
        self.exit_status().is_some()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.kill.take());
        let _ = self.child.wait();
    }
}
