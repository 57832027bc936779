//! The `recado` commands, run as a user would run them.

mod alert_tools;
mod alerts;
mod apply;
mod assets;
mod backups;
mod channels;
mod checking;
mod examples;
mod files;
mod knowledge;
mod numbers;
mod operating;
mod rehearsing;
mod releasing;
mod rich;
mod staff;

use std::path::{Path, PathBuf};
use std::process::Command;

use recado_tests::*;

/// A project's folder, and a terminal in it.
pub struct Desk {
    folder: Folder,
    environment: Vec<(String, String)>,
}

pub struct Ran {
    code: Option<i32>,
    pub out: String,
    err: String,
}

impl Desk {
    pub fn with_key(server: &Server, key: &str) -> Self {
        let desk = Self { folder: Folder::temporary(), environment: Vec::new() };
        desk.set("RECADO_URL", &server.url()).set("RECADO_API_KEY", key)
    }

    pub fn of(clinic: &Clinic) -> Self {
        Self::with_key(&clinic.server, &clinic.api_key)
    }

    /// With the clinic's project in the folder.
    async fn exported(clinic: &Clinic) -> Self {
        let desk = Self::of(clinic);
        desk.run("export").await.ok();
        desk
    }

    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path.join(file)
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), content).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no {old:?}:\n{text}");
        self.write(file, text.replacen(old, new, 1));
    }

    pub fn copy(&self, from: &Path, to: &str) {
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            let to = format!("{to}/{}", entry.file_name().to_str().unwrap());
            match entry.path().is_dir() {
                true => self.copy(&entry.path(), &to),
                false => self.write(&to, std::fs::read(entry.path()).unwrap()),
            }
        }
    }

    /// The arguments are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(Server::binary());
        command.args(arguments.split(' ')).current_dir(&self.folder.path).env_clear().envs(self.environment.clone());
        command
    }

    pub async fn run(&self, arguments: &str) -> Ran {
        let mut command = self.command(arguments);
        let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    pub async fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).await.ok().json()
    }

    /// As `ACTION KIND NAME`.
    async fn apply(&self, flags: &str) -> Vec<String> {
        let report = self.json(format!("apply {flags}").trim()).await;
        let line = |change: &Value| ["action", "kind", "name"].map(|field| change[field].text()).join(" ");
        report["changes"].items().iter().map(line).collect()
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn hides(self, text: &str) -> Self {
        assert!(!self.out.contains(text) && !self.err.contains(text), "{text:?} is in:\n{}{}", self.out, self.err);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// An empty tenant's key.
async fn new_tenant(server: &Server) -> String {
    let tenant = server.admin().create("/v1/admin/tenants", json!({"name": "Agency", "slug": unique("cli-")})).await;
    tenant["api_key"].text().to_owned()
}

/// Every record of a tenant's configuration, with its ids and times.
async fn configuration(api: &Api) -> Value {
    let mut all = json!({});
    for kind in [
        "agents",
        "agent-tools",
        "agent-bindings",
        "llm-providers",
        "connections",
        "phone-numbers",
        "channels",
        "alerts",
    ] {
        all[kind] = api.list(&format!("/v1/{kind}")).await.into();
    }
    all
}

/// A receptionist that follows its prompt: it books, unless the prompt has a word that breaks it.
fn follow_the_prompt(model: &Model) {
    model.thinks(|prompt| match () {
        () if prompt.system.contains("LIE") => says("Listo, su turno quedó reservado."),
        () if prompt.ends_with_result() => says("Su turno quedó reservado. Referencia B-4417."),
        () if !prompt.news().contains("martes") => says("Hola, ¿qué día le viene bien?"),
        () if prompt.system.contains("LATE") => calls("book_visit", json!({"start": "2027-03-09 16:30"})),
        () => calls("book_visit", json!({"start": "2027-03-09 10:00"})),
    });
}
