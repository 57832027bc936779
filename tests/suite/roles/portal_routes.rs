//! The portal's routes, read from the `match` arms that serve them, so that a new one is tried without being listed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use recado_tests::*;

use crate::api::routes::Records;

/// It serves each of the sections that it names.
const RESOURCES: &str = "resources/mod.rs";
/// Its arms have no method, and are all posts.
const UPLOADS: &str = "pages/upload.rs";
/// Each file that has routes, and the path that they are below.
const TABLES: [(&str, &str); 9] = [
    ("routes.rs", "/portal"),
    ("building.rs", "/portal"),
    (RESOURCES, "/portal"),
    (UPLOADS, "/portal"),
    ("pages/people.rs", "/portal/people"),
    ("pages/knowledge/mod.rs", "/portal/knowledge"),
    ("pages/number/mod.rs", "/portal/numbers"),
    ("pages/channel/mod.rs", "/portal/channels"),
    ("pages/console/mod.rs", "/portal/admin"),
];
/// These sections have no such form.
const ABSENT: [&str; 2] = ["/portal/keys/{}/edit", "/portal/signup-links/{}/edit"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Page {
    /// With `{}` for each part that varies.
    pub template: String,
    pub posted: bool,
    /// For a thread, which of its actions is posted.
    pub form: String,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let root = repo_root().join("components/portal/src");
        let mut pages = BTreeSet::new();
        for file in sources(&root) {
            let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
            pages.extend(read(name).lines().flat_map(|line| served_by(name, line.trim())));
        }
        pages.retain(|page| !ABSENT.contains(&page.template.as_str()));
        assert!(pages.len() > 150, "only {} of the portal's routes were found", pages.len());
        pages.into_iter().flat_map(Self::with_each_action).collect()
    }

    /// Two routes choose again, by a word.
    fn with_each_action(self) -> Vec<Self> {
        let (file, with): (_, fn(Self, &str) -> Self) = match (self.posted, self.template.as_str()) {
            (true, "/portal/inbox/{}") => {
                ("pages/inbox/actions.rs", |page, verb| Self { form: format!("do={verb}"), ..page })
            }
            (true, "/portal/webhooks/{}/{}") => ("building/endpoint.rs", |page, verb| Self {
                template: format!("/portal/webhooks/{{}}/{verb}"),
                ..page
            }),
            _ => return vec![self],
        };
        words(file).iter().map(|word| with(self.clone(), word)).collect()
    }

    pub fn serves(&self, posted: bool, path: &str) -> bool {
        let (own, other): (Vec<_>, Vec<_>) = (self.template.split('/').collect(), path.split('/').collect());
        let agrees = |(own, other): (&&str, &&str)| *own == "{}" || own == other;
        self.posted == posted && own.len() == other.len() && own.iter().zip(&other).all(agrees)
    }

    /// A part that varies is known by the one before it. A new kind fails until it has a record here.
    pub fn fill(&self, records: &Records) -> String {
        let segments: Vec<_> = self.template.split('/').collect();
        let is_in_inbox = segments.get(2) == Some(&"inbox");
        let filled = segments.windows(2).map(|pair| {
            let kind = match pair[0] {
                _ if pair[1] != "{}" => return pair[1],
                "versions" => return "1",
                "ready" => return "calcom",
                "new" => return "web",
                "inbox" if segments.contains(&"runs") => "thread-with-write",
                "inbox" => "agent-threads",
                "files" if is_in_inbox => "messages",
                "files" => "assets",
                "people" => "users",
                "bindings" => "agent-bindings",
                "knowledge" => "knowledge-bases",
                "gaps" => "knowledge-gaps",
                "numbers" => "phone-numbers",
                "providers" => "llm-providers",
                "webhooks" => "webhook-endpoints",
                "push" => "push-subscriptions",
                "clients" | "reports" => "tenants",
                same => same,
            };
            records.ids[kind].as_str().unwrap_or_else(|| panic!("no sample record for {self}"))
        });
        filled.map(|segment| format!("/{segment}")).collect()
    }
}

impl std::fmt::Display for Page {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} {} {}", if self.posted { "POST" } else { "GET" }, self.template, self.form)
    }
}

/// What a line such as `(false, ["agents", id]) => …` serves. One with `..` only passes the request on.
fn served_by(file: &str, line: &str) -> Vec<Page> {
    let (methods, arm): (&[bool], _) = match line.split_once(", ") {
        _ if file == UPLOADS && line.starts_with("[\"portal\"") => (&[true], line),
        Some(("(false", arm)) => (&[false], arm),
        Some(("(true", arm)) => (&[true], arm),
        Some(("(_", arm)) => (&[false, true], arm),
        _ => return Vec::new(),
    };
    let Some((arm, _)) = arm.split_once(" =>").filter(|_| arm.starts_with('[')) else { return Vec::new() };
    let (patterns, guard) = arm.split_once(" if ").unwrap_or((arm, ""));
    let base = TABLES.iter().find(|table| table.0 == file).unwrap_or_else(|| panic!("add {file} to TABLES")).1;
    let mut bases = vec![base.to_owned()];
    if file == RESOURCES {
        let sections = words(file).into_iter().filter(|section| !guard.contains("section") || guard.contains(section));
        bases = sections.map(|section| format!("{base}/{section}")).collect();
    }
    let patterns = patterns.split('[').skip(1).map(|rest| rest.split(']').next().unwrap());
    let mut pages = Vec::new();
    for path in patterns.filter(|pattern| !pattern.contains("..")).flat_map(paths) {
        for base in &bases {
            let is_whole = path.starts_with("/portal/") || path.starts_with("/v1/");
            let template = if is_whole { path.clone() } else { format!("{base}{path}") };
            pages.extend(methods.iter().map(|&posted| Page {
                template: template.clone(),
                posted,
                form: String::new(),
            }));
        }
    }
    pages
}

/// `"a" | "b", id` is `/a/{}` and `/b/{}`.
fn paths(pattern: &str) -> Vec<String> {
    pattern.split(", ").filter(|part| !part.is_empty()).fold(vec![String::new()], |starts, part| {
        let choices =
            part.split(" | ").map(|choice| if choice.starts_with('"') { choice.trim_matches('"') } else { "{}" });
        choices.flat_map(|choice| starts.iter().map(move |start| format!("{start}/{choice}"))).collect()
    })
}

/// Those of a file's arms that are like `"a" | "b" => …`.
fn words(file: &str) -> Vec<String> {
    let source = read(file);
    let arms = source.lines().filter_map(|line| Some(line.trim().strip_prefix('"')?.split_once("\" =>")?.0));
    let words: Vec<_> = arms.flat_map(|arm| arm.split("\" | \"")).map(str::to_owned).collect();
    assert!(!words.is_empty(), "{file} no longer chooses by a word");
    words
}

fn read(file: &str) -> String {
    std::fs::read_to_string(repo_root().join("components/portal/src").join(file)).unwrap()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}
