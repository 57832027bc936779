//! What both kinds of import share: choosing, naming, and the limits of one import.

use std::collections::HashSet;

use recado_config::slug::{SANDBOX_PREFIX, check_secret_name};
use recado_types::common::FieldError;
use serde_json::{Map, Value};

use crate::Options;
use crate::history::History;
use crate::names::{Names, legal, shorten};

pub const TOO_MUCH: &str = "one import cannot hold more: name it in `only`";
pub const LESS_DETAIL: &str = "its arguments are large, so their deeper levels or descriptions were cut short";
/// Some vendors refuse more than 1,024.
pub const MAX_DESCRIPTION_CHARS: usize = 1000;
pub const MAX_ENTRIES: usize = 20_000;
const MAX_TOOLS: usize = 2000;
const MAX_TOTAL_BYTES: usize = 16 << 20;
const MAX_PREFIX: usize = 24;
const MAX_NAME: usize = 96;

#[derive(Debug, Default)]
pub struct Import {
    pub drafts: Vec<Draft>,
    pub skipped: Vec<Skipped>,
    pub security: Vec<Scheme>,
    pub warnings: Vec<String>,
}

/// A tool in the declaration format that has passed the checks of any other.
#[derive(Debug)]
pub struct Draft {
    pub source: String,
    pub source_key: String,
    pub slug: String,
    pub name: Option<String>,
    pub description: String,
    pub written: String,
    pub declaration: String,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Skipped {
    pub source: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Scheme {
    pub name: String,
    /// `None` if the connection gives the credential.
    pub secret: Option<String>,
    pub note: String,
}

#[derive(Debug, Clone)]
pub struct Earlier {
    pub slug: String,
    pub source_key: Option<String>,
    pub written: String,
    pub declaration: String,
    pub connection_ids: Vec<String>,
}

/// An operation or an MCP tool, before the work of converting it.
pub struct Entry<T> {
    pub source: String,
    /// As its author wrote it.
    pub name: String,
    pub item: T,
}

pub struct Converted {
    /// The URL of the API or server.
    pub base: String,
    pub description: String,
    pub input: Value,
    pub request: Map<String, Value>,
    pub security: Vec<Scheme>,
    pub warnings: Vec<String>,
}

pub fn check(options: &Options) -> Result<(), FieldError> {
    let unfit = |prefix: &str| prefix.len() > MAX_PREFIX || check_secret_name(prefix).is_err();
    match options.prefix {
        Some(prefix) if unfit(prefix) || format!("{prefix}.") == SANDBOX_PREFIX => {
            let rule = format!("must be 1 to {MAX_PREFIX} letters, digits, hyphens and underscores, and not `sandbox`");
            Err(FieldError::new("prefix", rule))
        }
        _ if options.only.is_some_and(<[_]>::is_empty) => {
            Err(FieldError::new("only", "names nothing: leave it out to import everything"))
        }
        _ => Ok(()),
    }
}

pub fn run<T>(
    entries: &[Entry<T>],
    options: &Options,
    convert: impl Fn(&T) -> Result<Converted, String>,
) -> Result<Import, FieldError> {
    check(options)?;
    let history = History::new(entries, options);
    let mut import = Import::default();
    let (mut bytes, mut bases, mut schemes) = (0, HashSet::new(), HashSet::new());
    let mut claimed = HashSet::new();
    for (position, (entry, slug)) in chosen(entries, options, &mut import.skipped).into_iter().enumerate() {
        let has_room = position < MAX_TOOLS && bytes < MAX_TOTAL_BYTES;
        let converted = if has_room { convert(&entry.item) } else { Err(TOO_MUCH.into()) };
        let drafted = converted.and_then(|mut converted| {
            let security = std::mem::take(&mut converted.security);
            bases.insert(converted.base.clone());
            let draft = history.draft(&entry.source, slug, converted)?;
            let is_first = claimed.insert(draft.source_key.clone());
            if is_first { Ok((draft, security)) } else { Err("it is listed twice".into()) }
        });
        match drafted {
            Ok((draft, security)) => {
                bytes += draft.written.len();
                import.drafts.push(draft);
                import.security.extend(security.into_iter().filter(|scheme| schemes.insert(scheme.clone())));
            }
            Err(reason) => import.skipped.push(Skipped { source: entry.source.clone(), reason }),
        }
    }
    import.warnings = history.no_longer_offered(&bases, &claimed);
    Ok(import)
}

/// Slugs are given out before `only` applies, so that a tool has the same one in any selection.
fn chosen<'e, T>(
    entries: &'e [Entry<T>],
    options: &Options,
    skipped: &mut Vec<Skipped>,
) -> Vec<(&'e Entry<T>, String)> {
    let mut slugs = Names::default();
    slugs.claim("escalate_to_human".into());
    let wanted: Option<HashSet<_>> = options.only.map(|only| only.iter().map(|name| spelling(name)).collect());
    let (mut chosen, mut matched) = (Vec::new(), HashSet::new());
    for entry in entries {
        let name = Some(legal(&entry.name, ".-", MAX_NAME)).filter(|name| !name.is_empty()).unwrap_or("tool".into());
        let slug = slugs.claim(match options.prefix {
            Some(prefix) => format!("{prefix}.{name}"),
            None if name.starts_with(SANDBOX_PREFIX) => name.replacen('.', "_", 1),
            None => name,
        });
        let names = [&entry.source, &entry.name, &slug].map(|name| spelling(name));
        if wanted.as_ref().is_none_or(|wanted| names.iter().any(|name| wanted.contains(name))) {
            matched.extend(names);
            chosen.push((entry, slug));
        }
    }
    let unknown = options.only.into_iter().flatten().filter(|name| !matched.contains(&spelling(name)));
    let reason = "it is named in `only`, but there is no such operation or tool";
    skipped.extend(unknown.take(MAX_TOOLS).map(|name| Skipped { source: shorten(name, 200), reason: reason.into() }));
    chosen
}

/// `get /pets` is `GET /pets`.
fn spelling(name: &str) -> String {
    match name.trim().split_once(" /") {
        Some((method, path)) => format!("{} /{path}", method.trim().to_ascii_uppercase()),
        None => name.trim().to_owned(),
    }
}
