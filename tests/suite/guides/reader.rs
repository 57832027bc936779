//! Someone who follows a page from an empty folder: each `sh` block is run, and each `text` block must have been printed.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use recado_tests::*;

use super::terminal::Terminal;

const USUAL_STATE_DIR: &str = ".recado";

struct Block {
    heading: String,
    language: String,
    text: String,
}

pub struct Reader {
    unread: VecDeque<Block>,
    terminal: Terminal,
    /// By the state directory that the page gives each.
    servers: HashMap<String, Arc<Server>>,
    /// What the last block printed.
    pub output: String,
    folder: Folder,
}

impl Reader {
    pub fn of(guide: &str) -> Self {
        let page = std::fs::read_to_string(repo_root().join("docs/guides").join(guide)).unwrap();
        let folder = Folder::temporary();
        let terminal = Terminal::open(&folder.path);
        Self { unread: blocks(&page), terminal, servers: HashMap::new(), output: String::new(), folder }
    }

    /// Stops before the step whose heading has these words.
    pub async fn follows_until(&mut self, heading: &str) {
        while !self.unread.front().expect("a step with that heading").heading.contains(heading) {
            self.follows_a_block().await;
        }
    }

    pub async fn follows_the_rest(&mut self) {
        while !self.unread.is_empty() {
            self.follows_a_block().await;
        }
    }

    /// The reader's own values, which win over the samples that the page writes to `.env`.
    pub fn has_own(&mut self, values: &[(&str, &str)]) {
        for (name, value) in values {
            // Else the page's sample address would be called.
            assert!(self.unread.iter().any(|block| block.text.contains(&format!("\n{name}="))), "no sample {name}");
            self.types(&format!("export {name}='{value}'"));
        }
    }

    pub fn will_read(&self, text: &str) -> bool {
        self.unread.iter().any(|block| block.text.contains(text))
    }

    pub fn types(&mut self, commands: &str) -> String {
        self.terminal.run(commands).trim().to_owned()
    }

    pub fn server(&self) -> Arc<Server> {
        self.server_in(USUAL_STATE_DIR)
    }

    pub fn server_in(&self, state_dir: &str) -> Arc<Server> {
        self.servers[state_dir].clone()
    }

    /// The tenant whose key the terminal has.
    pub fn tenant(&mut self) -> Api {
        self.server().with_key(&self.types("printenv RECADO_API_KEY"))
    }

    async fn follows_a_block(&mut self) {
        let Block { heading, language, text } = self.unread.pop_front().unwrap();
        match (language.as_str(), text.split_once("recado up ")) {
            ("sh", Some((variables, options))) => self.starts_a_server(variables, options).await,
            ("sh", None) => self.output = self.terminal.run(&text),
            ("text", _) => assert!(quotes(&text, &self.output), "{heading} quotes:\n{text}\nbut got:\n{}", self.output),
            _ => panic!("{heading} has a `{language}` block, which nothing checks"),
        }
    }

    /// The suite starts it, since it must have a free port, the suite's host and database, and a way to the mocks.
    async fn starts_a_server(&mut self, variables: &str, options: &str) {
        let state_dir = match Vec::from_iter(options.split_whitespace())[..] {
            ["--demo"] => USUAL_STATE_DIR,
            ["--demo", "--listen", _, "--state-dir", state_dir] => state_dir,
            _ => panic!("no test starts `recado up {options}`"),
        };
        let variables = variables.split_whitespace().map(|pair| pair.split_once('=').unwrap());
        let environment = variables.map(|(name, value)| (name.into(), value.into())).collect();
        if let Some(running) = self.servers.get(state_dir) {
            return running.restart_with(|launch| launch.environment = environment).await;
        }
        let server = Launch { demo: Some(String::new()), environment, ..Launch::default() }.start().await;
        // A key that is given to a server, as the suite's is, is not written down.
        std::fs::write(server.state_dir().join("admin_key"), ADMIN_KEY).unwrap();
        std::os::unix::fs::symlink(server.state_dir(), self.folder.path.join(state_dir)).unwrap();
        self.servers.insert(state_dir.into(), server);
    }
}

fn blocks(page: &str) -> VecDeque<Block> {
    let (mut found, mut heading, mut lines) = (VecDeque::new(), "", page.lines());
    while let Some(line) = lines.next() {
        heading = line.strip_prefix("## ").unwrap_or(heading);
        if let Some(language) = line.trim_start().strip_prefix("```") {
            let inside = lines.by_ref().take_while(|line| line.trim_start() != "```");
            let text = Vec::from_iter(inside).join("\n");
            found.push_back(Block { heading: heading.into(), language: language.into(), text });
        }
    }
    found
}

/// Whether the output has these whole lines in this order, with `…` standing for anything.
fn quotes(quoted: &str, output: &str) -> bool {
    let mut printed = output.lines();
    quoted.lines().all(|pattern| printed.any(|line| fits(pattern, line.trim_end())))
}

fn fits(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == line };
    line.strip_prefix(start)
        .is_some_and(|line| (0..=line.len()).any(|skipped| line.get(skipped..).is_some_and(|end| fits(rest, end))))
}

#[test]
fn a_quote_must_be_whole_lines_in_order() {
    let output = "one 1\ntwo 2\nthree 3";
    assert!(quotes("one 1\nthree …", output) && quotes("…w… 2", output));
    for wrong in ["one", "two 2\none 1", "one 1\none 1", "one…2", "four…"] {
        assert!(!quotes(wrong, output), "{wrong}");
    }
}
