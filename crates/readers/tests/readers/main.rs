#![cfg(test)]

mod build;
mod delimited;
mod formats;
mod html;
mod limits;
mod mutations;
mod outside;
mod pdf;
mod word;
mod workbooks;

use std::path::{Path, PathBuf};

use recado_readers::{Reading, Refusal, read_file};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

fn read_path(path: &Path) -> Result<Reading, Refusal> {
    read_file(path.to_str().unwrap(), &std::fs::read(path).unwrap())
}

#[track_caller]
fn text(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read_file(name, bytes.as_ref()).unwrap().text
}
