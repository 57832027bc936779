//! Generates the OpenAPI document here, so that the component carries its text and not the generator.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let path = Path::new(&std::env::var("OUT_DIR")?).join("openapi.json");
    Ok(std::fs::write(path, recado_api::openapi::document().to_string())?)
}
