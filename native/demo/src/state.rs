//! A file for a shell to `source`, which is also how the demo finds its key and port again.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub const FILE: &str = "demo.env";

/// Each is empty if it is not known.
#[derive(Default)]
pub struct State {
    pub url: String,
    pub api_key: String,
    pub binding_id: String,
    pub demo_url: String,
}

impl State {
    pub fn read(path: &Path) -> Result<Self> {
        let text = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let value = |name: &str| {
            let found = text.lines().find_map(|line| line.split_once(&format!("{name}=")));
            found.map(|(_, value)| value.trim().trim_matches('\'').to_owned()).unwrap_or_default()
        };
        Ok(Self { api_key: value("RECADO_API_KEY"), demo_url: value("RECADO_DEMO_URL"), ..Self::default() })
    }

    pub fn port(&self) -> Option<u16> {
        self.demo_url.rsplit_once(':')?.1.parse().ok()
    }

    /// The file appears whole, with mode 0600.
    pub fn write(&self, path: &Path) -> Result<()> {
        let Self { url, api_key, binding_id, demo_url } = self;
        let write = || -> Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(path.parent().context("it has no directory")?)?;
            writeln!(file, "export RECADO_URL='{url}'\nexport RECADO_API_KEY='{api_key}'")?;
            writeln!(file, "export RECADO_DEMO_BINDING='{binding_id}'\nexport RECADO_DEMO_URL='{demo_url}'")?;
            Ok(file.persist(path).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
