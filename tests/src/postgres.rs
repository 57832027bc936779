//! Throw-away Postgres servers, and a database in one for each Recado.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};

use url::Url;

use crate::server::free_address;
use crate::{repo_root, unique};

/// It stops and is removed when it is dropped, or when this process dies.
pub struct Cluster {
    script: Mutex<(Child, BufReader<ChildStdout>)>,
    url: Url,
}

impl Cluster {
    /// The one that tests share. Never stop it.
    pub fn shared() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Cluster>> = LazyLock::new(Cluster::private);
        SHARED.clone()
    }

    pub fn private() -> Arc<Self> {
        let mut command = Command::new(repo_root().join("scripts/postgres-cluster"));
        command.arg(free_address().port().to_string()).process_group(0);
        let mut script = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(script.stdout.take().unwrap());
        let url = answer(&mut output).parse().unwrap();
        Arc::new(Self { script: Mutex::new((script, output)), url })
    }

    pub fn create_database(self: Arc<Self>) -> Arc<Postgres> {
        let name = unique("recado");
        psql(&self.url, &format!("CREATE DATABASE {name}"));
        let mut url = self.url.clone();
        url.set_path(&name);
        Arc::new(Postgres { cluster: self, url })
    }

    /// Ends every process with no shutdown, then starts again from the write-ahead log.
    pub async fn crash_and_recover(self: Arc<Self>) {
        let orders = move || {
            let (script, output) = &mut *self.script.lock().unwrap();
            for order in ["crash", "start"] {
                writeln!(script.stdin.as_mut().unwrap(), "{order}").unwrap();
                answer(output);
            }
        };
        tokio::task::spawn_blocking(orders).await.unwrap();
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the input first.
        let _ = self.script.get_mut().map(|(script, _)| script.wait());
    }
}

fn answer(output: &mut impl BufRead) -> String {
    output.lines().next().expect("scripts/postgres-cluster to answer; it needs Postgres 15 or later").unwrap()
}

/// One database.
pub struct Postgres {
    pub cluster: Arc<Cluster>,
    pub url: Url,
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let statement = format!("DROP DATABASE {} WITH (FORCE)", &self.url.path()[1..]);
        let _ = client(&self.cluster.url).args(["--command", &statement]).output();
    }
}

pub(crate) fn client(url: &Url) -> Command {
    let mut command = Command::new("psql");
    command.args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1", url.as_str()]);
    command
}

pub(crate) fn psql(url: &Url, sql: &str) -> Vec<String> {
    let output = client(url).args(["--record-separator-zero", "--command", sql]).output().expect("psql is installed");
    assert!(output.status.success(), "{sql}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().split_terminator('\0').map(String::from).collect()
}
