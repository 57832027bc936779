//! Waiting, naming and skipping.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

pub use recado_outside_data::skip;
use serde_json::Value;

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;

/// Only a failing test waits this long. It covers the slowest promise, 30 s, on a busy machine.
const PATIENCE: Duration = Duration::from_secs(75);

/// Polls until the probe has a value. `RECADO_TEST_PATIENCE` (seconds) changes when it gives up.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let seconds = std::env::var("RECADO_TEST_PATIENCE").ok().and_then(|seconds| seconds.parse().ok());
    let deadline = Instant::now() + seconds.map_or(PATIENCE, Duration::from_secs);
    let mut pause = Duration::from_millis(5);
    loop {
        if let Some(value) = probe().await {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for: {what}");
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(250));
    }
}

pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async || holds().await.then_some(())).await
}

/// A name that no other test in this process has.
pub fn unique(prefix: &str) -> String {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    format!("{prefix}{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// `base` with the top-level fields of `changes`.
pub fn merged(mut base: Value, changes: Value) -> Value {
    for (name, value) in changes.as_object().expect("changes are an object") {
        base[name] = value.clone();
    }
    base
}

/// Reads that fail the test, showing the value, when the type is wrong.
pub trait Json {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    fn number(&self) -> f64;
}

impl Json for Value {
    #[track_caller]
    fn text(&self) -> &str {
        let Some(text) = self.as_str() else { panic!("expected a string, got {self}") };
        text
    }

    #[track_caller]
    fn items(&self) -> &[Value] {
        let Some(items) = self.as_array() else { panic!("expected an array, got {self}") };
        items
    }

    #[track_caller]
    fn number(&self) -> f64 {
        let Some(number) = self.as_f64() else { panic!("expected a number, got {self}") };
        number
    }
}

pub fn repo_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn on_spin() -> bool {
    std::env::var("RECADO_TEST_HOST").is_ok_and(|host| host == "spin")
}

pub fn on_postgres() -> bool {
    match std::env::var("RECADO_TEST_DATABASE").as_deref() {
        Ok("postgres") => true,
        Ok("sqlite" | "") | Err(_) => false,
        Ok(other) => panic!("RECADO_TEST_DATABASE must be sqlite or postgres, not {other}"),
    }
}

/// For a test about SQLite's own files. On Postgres it is skipped aloud.
pub fn uses_sqlite_files() -> bool {
    if on_postgres() {
        skip("it is about SQLite's files");
    }
    !on_postgres()
}

/// Without it the test is skipped aloud, except in CI.
pub fn has_program(name: &str) -> bool {
    let found = std::process::Command::new(name).arg("--version").output().is_ok();
    if !found {
        assert!(std::env::var_os("CI").is_none(), "{name} is missing");
        skip(&format!("{name} is missing"));
    }
    found
}
