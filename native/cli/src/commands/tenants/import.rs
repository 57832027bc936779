//! `recado tenants import`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use console::Term;
use recado_api::moving::*;
use recado_client::Client;

use super::export_file::{self, Verified};
use super::{PassphraseOption, until_interrupted};
use crate::output;

#[derive(clap::Args)]
pub struct Options {
    file: PathBuf,
    /// Give it another slug
    #[arg(long)]
    slug: Option<String>,
    #[command(flatten)]
    passphrase: PassphraseOption,
}

pub async fn run(client: &Client, Options { file, slug, passphrase }: Options, as_json: bool) -> Result<()> {
    let failed = || format!("cannot import {}", file.display());
    let verified = export_file::verify(&file, || passphrase.given().map_or_else(ask_passphrase, Ok));
    let Verified { export_id, key, parts: count } = verified.with_context(failed)?;
    let mut parts = export_file::parts(&file)?;
    let first = NewImport { export_id, key, part: parts.next().with_context(failed)??, slug };
    let id = client.call::<BeginImport>().body(&first).send().await.with_context(failed)?.id;

    let send_the_rest = async {
        let bar = output::progress(count as usize - 1, "Importing");
        for part in parts {
            let part = ImportPart { key: first.key.clone(), part: part? };
            if let Some(imported) = client.call::<AddImportPart>().at([&id]).body(&part).send().await?.imported {
                return Ok(imported);
            }
            bar.inc(1);
        }
        bail!("it was cut short")
    };
    match until_interrupted(send_the_rest).await {
        Ok(imported) => show(&imported, as_json),
        Err(error) => {
            match client.call::<AbandonImport>().at([&id]).send().await {
                Ok(()) => eprintln!("Nothing was imported."),
                Err(_) => eprintln!("Unless `recado tenants` lists it, nothing was imported. This can be run again."),
            }
            Err(error.context(failed()))
        }
    }
}

fn ask_passphrase() -> Result<String> {
    let terminal = Term::stderr();
    ensure!(terminal.is_term(), "no passphrase: set RECADO_PASSPHRASE to the one that the export printed");
    terminal.write_str("Passphrase: ")?;
    Ok(terminal.read_secure_line()?.trim().to_owned())
}

fn show(imported: &Imported, as_json: bool) -> Result<()> {
    imported.warnings.iter().for_each(output::warn);
    if as_json {
        return output::json(imported);
    }
    let slug = &imported.tenant.slug;
    say!("Imported {slug}. It runs here now, with the same API keys and passwords. Its users sign in again.");
    if !imported.addresses.is_empty() {
        say!("\nCustomers get no answer until each of these is given its new address:");
        let rows = imported.addresses.iter().cloned().map(|NewAddress { kind, name, url }| [kind, name, url]);
        output::table(["KIND", "NAME", "NEW ADDRESS"], rows);
    }
    say!(
        "\nWith the tenant's key, `recado numbers connect NUMBER` gives Meta a number's, and `recado doctor` checks the rest."
    );
    say!(
        "Point its programs at this server too. Once it answers here, delete it on the old server, and delete the file."
    );
    Ok(())
}
