//! A model request, in no vendor's format.

use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Prompt {
    pub model: String,
    pub system: String,
    pub messages: Vec<Said>,
    /// The names offered, as they were on the wire.
    pub tools: Vec<String>,
    /// The request as it came.
    pub body: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Said {
    User(String),
    Assistant { text: String, calls: Vec<Call> },
    Result { call_id: String, content: String },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// JSON text, unless a test wants otherwise.
    pub arguments: String,
}

impl Said {
    pub fn text(&self) -> &str {
        match self {
            Self::User(text) | Self::Assistant { text, .. } | Self::Result { content: text, .. } => text,
        }
    }
}

impl Prompt {
    /// Whether the text is in the system prompt or any message.
    pub fn mentions(&self, text: &str) -> bool {
        self.system.contains(text) || self.messages.iter().any(|said| said.text().contains(text))
    }

    /// All that came after the model last spoke.
    pub fn news(&self) -> String {
        let spoke = self.messages.iter().rposition(|said| matches!(said, Said::Assistant { .. }));
        self.messages[spoke.map_or(0, |at| at + 1)..].iter().map(Said::text).collect::<Vec<_>>().join("\n")
    }

    /// What tools answered, oldest first.
    pub fn results(&self) -> Vec<&str> {
        self.messages.iter().filter(|said| matches!(said, Said::Result { .. })).map(Said::text).collect()
    }

    #[track_caller]
    pub fn last_result(&self) -> &str {
        self.results().pop().expect("the model was shown a tool result")
    }

    pub fn ends_with_result(&self) -> bool {
        matches!(self.messages.last(), Some(Said::Result { .. }))
    }

    /// The offered name that stands for a slug, however its dots were rewritten; else the slug.
    pub fn name_for(&self, slug: &str) -> String {
        let letters = |name: &str| name.replace(['.', '_', '-'], "");
        let exact = self.tools.iter().find(|name| *name == slug);
        let alike = self.tools.iter().filter(|name| slug.contains('.') && letters(name).starts_with(&letters(slug)));
        exact.or(alike.min_by_key(|name| name.len())).map_or(slug, String::as_str).into()
    }

    /// The rules that every vendor enforces.
    pub(super) fn checked(self) -> Result<Self, String> {
        for (at, name) in self.tools.iter().enumerate() {
            check_name(name)?;
            if self.tools[..at].contains(name) {
                return Err(format!("the tool {name} is offered twice"));
            }
        }
        let mut open: Vec<&str> = Vec::new();
        for said in &self.messages {
            match said {
                Said::Result { call_id, .. } => {
                    let at = open.iter().position(|id| id == call_id);
                    open.remove(at.ok_or_else(|| format!("the result {call_id} follows no call"))?);
                }
                _ if !open.is_empty() => break,
                Said::Assistant { calls, .. } => {
                    calls.iter().try_for_each(|call| check_name(&call.name))?;
                    open.extend(calls.iter().map(|call| call.id.as_str()));
                }
                Said::User(_) => {}
            }
        }
        if !open.is_empty() {
            return Err(format!("the calls {open:?} are not followed by their results"));
        }
        match self.messages.last() {
            None | Some(Said::Assistant { .. }) => Err("the history must end with a user or tool message".into()),
            Some(_) => Ok(self),
        }
    }
}

fn check_name(name: &str) -> Result<(), String> {
    let legal = (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if legal { Ok(()) } else { Err(format!("{name:?} is not a legal tool name")) }
}
