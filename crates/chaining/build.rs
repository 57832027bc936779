//! Lists which component serves which route, as spin.toml has it.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    const MANIFEST: &str = "../../spin.toml";
    println!("cargo::rerun-if-changed={MANIFEST}");
    let manifest: toml::Table = fs::read_to_string(MANIFEST)?.parse()?;
    let triggers = manifest["trigger"]["http"].as_array().ok_or("spin.toml has no HTTP triggers")?;
    let routes: Vec<_> =
        triggers.iter().filter_map(|http| http["route"].as_str().zip(http["component"].as_str())).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("routes.rs"), format!("&{routes:?}"))?)
}
