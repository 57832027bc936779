//! The `.env` beside a project. A value is taken as it is written: a `$` or a `\` in a password means nothing.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow};

use crate::yaml;

pub const FILE: &str = ".env";

/// The variables, and warnings. No message quotes a line, since it may hold a secret.
pub fn read(folder: &Path) -> Result<(HashMap<String, String>, Vec<String>)> {
    let (path, mut variables, mut warnings) = (folder.join(FILE), HashMap::new(), Vec::new());
    let text = if path.is_file() { yaml::read_as_typed(&path)? } else { String::new() };
    let mut lines = text.split('\n').zip(1..);
    while let Some((line, number)) = lines.next() {
        let at = |cause: &str| format!("{}:{number}: {cause}", path.display());
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let assignment = line.strip_prefix("export ").unwrap_or(line).split_once('=');
        let assignment = assignment.filter(|(name, _)| super::environment::is_name(name.trim()));
        let (name, written) = assignment.ok_or_else(|| anyhow!(at("expected NAME=value")))?;
        let name = name.trim();
        let value = match written.trim_start().chars().next() {
            Some(quote @ ('"' | '\'')) => {
                let mut rest = written.trim_start()[1..].to_owned();
                loop {
                    if let Some(value) = before_closing(&rest, quote) {
                        break value.to_owned();
                    }
                    let unclosed = || anyhow!(at(&format!("the quote that opens {name} is never closed")));
                    rest.extend(["\n", lines.next().ok_or_else(unclosed)?.0]);
                }
            }
            Some('“' | '‘' | '„') => {
                return Err(anyhow!(at(&format!("{name} is in curly quotes: use straight ones"))));
            }
            _ => {
                let (value, comment) = written.split_once(" #").unwrap_or((written, " "));
                if yaml::may_be_cut(value, comment) {
                    warnings.push(at(&format!(
                        "{name} ends at ` #`, which starts a comment. To keep the rest, put it in quotes."
                    )));
                }
                value.trim().to_owned()
            }
        };
        if variables
            .insert(name.to_owned(), value.clone())
            .is_some_and(|earlier| earlier != value && !earlier.is_empty())
        {
            warnings.push(at(&format!("{name} is given twice, and this value is used")));
        }
    }
    Ok((variables, warnings))
}

/// The closing quote is the first that only a comment follows.
fn before_closing(text: &str, quote: char) -> Option<&str> {
    let closes = |at: &usize| {
        text.get(at + 1..)
            .is_some_and(|rest| rest.trim().is_empty() || rest.starts_with(' ') && rest.trim_start().starts_with('#'))
    };
    text.get(..text.match_indices(quote).map(|(at, _)| at).find(closes)?)
}
