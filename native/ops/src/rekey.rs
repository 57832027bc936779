//! `recado rekey`.

use anyhow::{Context, Result};
use recado_api::service::Rekey;
use recado_client::Client;

#[derive(clap::Args)]
pub struct Options {
    /// The server's address
    #[arg(long, env = "RECADO_URL", default_value = "http://127.0.0.1:3000")]
    url: String,
    /// The operator's key
    #[arg(long, env = "RECADO_ADMIN_KEY", hide_env_values = true)]
    admin_key: String,
}

pub fn run(options: &Options) -> Result<()> {
    let client = Client::new(&options.url, options.admin_key.trim())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let rekeyed =
        runtime.block_on(client.call::<Rekey>().send()).context("the rekey did not finish: keep every key")?;
    println!("Secrets encrypted again: {}. The server now needs only its first key.", rekeyed.rewritten);
    Ok(())
}
