//! What a pass is given by the program that runs it.

use anyhow::Result;
use recado_client::Client;
use serde_json::Value;

/// One tenant on the server.
pub struct Account {
    /// As the project lists it.
    pub name: Option<String>,
    pub client: Client,
}

impl Account {
    /// A thing's name, with the tenant's before it when a project lists several.
    pub fn label(&self, thing: &str) -> String {
        self.name.as_ref().map_or_else(|| thing.to_owned(), |tenant| format!("{tenant}/{thing}"))
    }

    pub fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        match &self.name {
            Some(name) => error.context(format!("tenant {name}")),
            None => error,
        }
    }
}

/// The values given for what the server masks, by path.
pub type Secrets = [(String, String)];

/// By default it shows nothing and remembers nothing.
pub trait Host {
    fn progress(&self, _steps: usize, _doing: &'static str) -> Box<dyn Progress> {
        Box::new(())
    }

    /// Whether these secrets were the last sent from here, and the record has not changed since. `None` if none were.
    fn has_sent(&self, _record: &Value, _secrets: &Secrets) -> Option<bool> {
        None
    }

    fn note_sent(&self, _record: &Value, _secrets: &Secrets) -> Result<()> {
        Ok(())
    }
}

/// It ends when it is dropped.
pub trait Progress {
    fn tell(&self, _steps_done: usize, _doing: &str) {}
}

impl Host for () {}
impl Progress for () {}
