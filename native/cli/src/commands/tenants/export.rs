//! `recado tenants export` and `resume`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use recado_api::moving::*;
use recado_api::tenants::{GetTenant, Tenant};
use recado_client::Client;
use serde_json::json;
use tempfile::NamedTempFile;

use super::export_file::{self, Passphrase};
use super::{PassphraseOption, find, until_interrupted};
use crate::output;

#[derive(clap::Args)]
pub struct Options {
    slug: String,
    /// By default, SLUG.recado. It must not exist
    file: Option<PathBuf>,
    #[command(flatten)]
    passphrase: PassphraseOption,
}

pub async fn run(client: &Client, options: Options, as_json: bool) -> Result<()> {
    let passphrase = Passphrase::given_or_random(options.passphrase.given())?;
    let tenant = find(client, &options.slug).await?;
    let path = options.file.unwrap_or_else(|| format!("{}.recado", tenant.slug).into());
    ensure!(!path.exists(), "{} exists already: name another file", path.display());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let file = NamedTempFile::new_in(folder).with_context(|| format!("cannot write {}", path.display()))?;

    let Tenant { id, slug, .. } = &tenant;
    eprintln!("Pausing {slug}, and letting its turns and sends end.");
    let export = client.call::<BeginExport>().body(&NewExport { tenant_id: id.clone() }).send().await?;
    let written = until_interrupted(write(client, slug, &export.id, &passphrase, file, &path)).await;
    if let Err(error) = written {
        _ = client.call::<AbandonExport>().at([&export.id]).send().await;
        match client.call::<GetTenant>().at([id]).send().await {
            Ok(Tenant { paused_at: None, .. }) => eprintln!("No file was written, and {slug} runs as before."),
            _ => output::warn(format!("{slug} may still be paused. `recado tenants resume {slug}` starts it again.")),
        }
        return Err(error);
    }

    let file = path.display();
    eprintln!("Wrote {file}.");
    output::warn(format!("{slug} is now PAUSED on this server: it answers no customer and sends nothing."));
    eprintln!("Meta keeps its customers' messages and sends them again later. Web chats and calls are refused.");
    eprintln!("  To move it, run this with the new server's URL and key:  recado tenants import {file}");
    eprintln!("  To keep it here instead:  recado tenants resume {slug}");
    let made = passphrase.is_random.then_some(&passphrase.text);
    if as_json {
        return output::json(&json!({"tenant_id": id, "file": file.to_string(), "paused": true, "passphrase": made}));
    }
    match made {
        Some(passphrase) => {
            eprintln!("The file opens only with this passphrase, which is shown only this once:");
            say!("{passphrase}");
        }
        None => eprintln!("The file opens only with the passphrase that --passphrase or RECADO_PASSPHRASE gave."),
    }
    Ok(())
}

/// The file gets its name only once the server has promised to keep the tenant paused.
async fn write(
    client: &Client,
    slug: &str,
    export_id: &str,
    passphrase: &Passphrase,
    mut file: NamedTempFile,
    path: &Path,
) -> Result<()> {
    let unwritable = || format!("cannot write {}", path.display());
    let (first_line, key) = export_file::begin(slug, export_id, passphrase)?;
    writeln!(file, "{first_line}").with_context(unwritable)?;
    let mut wanted = PartWanted { key, cursor: None };
    loop {
        let read = client.call::<ReadExportPart>().at([export_id]).body(&wanted).send().await;
        let ExportPart { part, next_cursor } = read.context("the export was cut short")?;
        writeln!(file, "{part}").with_context(unwritable)?;
        wanted.cursor = next_cursor;
        if wanted.cursor.is_none() {
            break;
        }
    }
    file.as_file().sync_all().with_context(unwritable)?;
    client.call::<FinishExport>().at([export_id]).send().await?;
    file.persist_noclobber(path).map(drop).with_context(unwritable)
}

pub async fn resume(client: &Client, slug: &str, as_json: bool) -> Result<()> {
    let Tenant { id, slug, paused_at, .. } = find(client, slug).await?;
    client.call::<ResumeTenant>().at([&id]).send().await?;
    if paused_at.is_some() {
        output::warn("its export is now out of date. If that is imported anywhere, both servers send its reminders.");
    }
    if as_json {
        return output::json(&json!({"resumed": id}));
    }
    say!("{slug} is running.");
    Ok(())
}
