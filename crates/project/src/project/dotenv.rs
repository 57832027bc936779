//! The `.env` beside a project. A value is taken as it is written: a `$` or a `\` in a password means nothing.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::environment::is_name;
use crate::files::Files;
use crate::yaml;

pub const FILE: &str = ".env";

/// The variables, and warnings. Other programs may share the file, so a line that cannot be read only sets nothing.
/// No warning quotes a line, since it may hold a secret.
pub fn read(files: &dyn Files, folder: &Path) -> Result<(HashMap<String, String>, Vec<String>)> {
    let (path, mut variables, mut warnings) = (folder.join(FILE), HashMap::new(), Vec::new());
    let text = if files.is_file(&path) { yaml::read_as_typed(files, &path)? } else { String::new() };
    for (line, number) in
        text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    {
        let mut warn = |cause: String| warnings.push(format!("{}:{number}: {cause}", path.display()));
        let assignment =
            line.strip_prefix("export").filter(|rest| rest.starts_with(char::is_whitespace)).unwrap_or(line);
        let Some((name, written)) = assignment.split_once('=').filter(|(name, _)| is_name(name.trim())) else {
            warn("this line is not NAME=value, and was skipped".into());
            continue;
        };
        let (name, (value, doubt)) = (name.trim(), value_of(written));
        doubt.into_iter().for_each(|doubt| warn(format!("{name} {doubt}")));
        let earlier = value.and_then(|value| variables.insert(name.to_owned(), value.to_owned()));
        if earlier.is_some_and(|earlier| !earlier.is_empty() && Some(earlier.as_str()) != value) {
            warn(format!("{name} is given twice, and this value is used"));
        }
    }
    Ok((variables, warnings))
}

/// A value is one line, so that a quote left open cannot take in the secrets below it.
fn value_of(written: &str) -> (Option<&str>, Option<&'static str>) {
    let mut quoted = written.trim_start().chars();
    match (quoted.next(), yaml::at_comment(written)) {
        (Some(quote @ ('"' | '\'')), _) => {
            let value = before_closing(quoted.as_str(), quote);
            (value, value.is_none().then_some("was skipped: its quote must close at the end of its line"))
        }
        (Some('“' | '‘' | '„'), _) => (None, Some("was skipped: it is in curly quotes. Use straight ones.")),
        (_, Some((value, comment))) => {
            let doubt = "ends at ` #`, which starts a comment. To keep the rest, put it in quotes.";
            (Some(value.trim()), yaml::may_be_cut(value, comment).then_some(doubt))
        }
        (_, None) => (Some(written.trim()), None),
    }
}

/// The closing quote is the first that only a comment follows.
fn before_closing(text: &str, quote: char) -> Option<&str> {
    let closes =
        |at: &usize| text.get(at + 1..).map(str::trim).is_some_and(|rest| rest.is_empty() || rest.starts_with('#'));
    text.get(..text.match_indices(quote).map(|(at, _)| at).find(closes)?)
}
