//! What the `train-…` examples share: reading the project's model-labelled sentences, and writing to `models/`.

pub mod fit;

use std::error::Error;
use std::fs;
use std::path::Path;

use serde_json::Value;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn save(name: &str, model: &[u8]) -> Result<()> {
    println!("models/{name}.bin: {} bytes", model.len());
    Ok(fs::write(Path::new(ROOT).join(format!("models/{name}.bin")), model)?)
}

/// The lines of the JSONL files in `folder` whose names start with `prefix`.
pub fn sentences(folder: &str, prefix: &str) -> Result<Vec<Value>> {
    let mut files = fs::read_dir(Path::new(ROOT).join(folder))?.collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.file_name().to_string_lossy().starts_with(prefix));
    files.sort_by_key(fs::DirEntry::file_name);
    let mut sentences = Vec::new();
    for file in files {
        for (number, line) in (1..).zip(fs::read_to_string(file.path())?.lines()) {
            let sentence = serde_json::from_str(line);
            sentences.push(sentence.map_err(|error| format!("{}, line {number}: {error}", file.path().display()))?);
        }
    }
    Ok(sentences)
}
