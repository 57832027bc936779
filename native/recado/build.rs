//! Builds the components for Wasm and writes the expression that embeds them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const TARGET: &str = "wasm32-wasip2";
const PROFILE: &str = "wasm";
/// Set by `scripts/dev-build` to the directory of the components that it has built.
const DEVELOPMENT: &str = "RECADO_DEV_COMPONENTS";

fn main() -> Result<()> {
    let package_dir = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = package_dir.ancestors().nth(2).context("this package is not in its workspace")?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-env-changed={DEVELOPMENT}");

    let development = env::var_os(DEVELOPMENT).map(PathBuf::from);
    let components = if let Some(dir) = &development {
        watch(dir);
        names_in(dir)?.into_iter().map(|file| (dir.join(&file), file)).collect()
    } else if env::var_os("CLIPPY_ARGS").is_some() {
        println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
        Vec::new()
    } else {
        build_components(root, &out_dir)?
    };

    let files: String = components.iter().map(|(path, name)| bundled_file(path, name)).collect::<Result<_>>()?;
    let bundle = format!(
        "Bundle {{ manifest: include_str!({:?}), runtime_config: include_str!({:?}), files: &[{files}], development: {} }}",
        root.join("spin.toml"),
        root.join("runtime-config.toml"),
        development.is_some(),
    );
    Ok(fs::write(out_dir.join("bundle.rs"), bundle)?)
}

fn bundled_file(path: &Path, name: &str) -> Result<String> {
    let sha256: [u8; 32] = Sha256::digest(fs::read(path)?).into();
    let source = format!("target/{TARGET}/{PROFILE}/{name}");
    Ok(format!("recado_up::BundledFile {{ path: {source:?}, bytes: include_bytes!({path:?}), sha256: {sha256:?} }},"))
}

/// Each built file's path and name.
fn build_components(root: &Path, out_dir: &Path) -> Result<Vec<(PathBuf, String)>> {
    for source in ["components", "crates", "wit", "Cargo.toml", "Cargo.lock"] {
        watch(&root.join(source));
    }
    ensure_target()?;
    // The outer build holds the lock of its own directory. OUT_DIR itself would not outlast a change of features.
    let target_dir = out_dir.ancestors().nth(3).unwrap_or(out_dir).join("components");
    let names = names_in(&root.join("components"))?;

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args(["build", "--profile", PROFILE, "--target", TARGET, "--target-dir"]).arg(&target_dir);
    cargo.args(names.iter().flat_map(|name| ["--package", name]));
    // These are meant for the native build.
    cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS").env("CARGO_BUILD_BUILD_DIR", &target_dir);
    ensure!(cargo.status()?.success(), "the components did not compile");

    let dir = target_dir.join(TARGET).join(PROFILE);
    let files = names.iter().map(|name| format!("{name}.wasm"));
    files
        .map(|file| {
            // Cargo lists every source of a file beside it, such as a page included from docs/.
            let sources = fs::read_to_string(dir.join(&file).with_extension("d"))?;
            sources.split_whitespace().map(Path::new).filter(|path| path.is_file()).for_each(watch);
            Ok((dir.join(&file), file))
        })
        .collect()
}

fn ensure_target() -> Result<()> {
    let libraries = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).is_dir() {
        let added = Command::new("rustup").args(["target", "add", TARGET]).status();
        ensure!(added.is_ok_and(|status| status.success()), "install Rust's {TARGET} target, then build again");
    }
    Ok(())
}

fn names_in(dir: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(dir)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    Ok(names)
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
