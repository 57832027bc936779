//! Other people's payloads and test sets, which a clone does not have.

use std::io::Write;
use std::path::{Path, PathBuf};

/// On a machine with no outside data the test is skipped aloud. On one that has it, a missing folder fails the test.
pub fn folder(name: &str) -> Option<PathBuf> {
    let named = std::env::var_os("RECADO_TEST_DATA").map(PathBuf::from);
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let Some(root) = named.or_else(|| beside.is_dir().then_some(beside)) else {
        skip(&format!("it needs the outside data `{name}`"));
        return None;
    };
    let folder = root.join(name);
    assert!(folder.is_dir(), "{} is missing", folder.display());
    Some(folder)
}

/// Writes past the test runner's capture, so that a skip never looks like a pass.
pub fn skip(why: &str) {
    let thread = std::thread::current();
    _ = writeln!(std::io::stderr(), "SKIPPED {}: {why}", thread.name().unwrap_or("a test"));
}
