//! Where an operation is served.

use recado_address::{Url, same_origin};
use serde_json::Value;

use super::Operation;
use crate::document::items;
use crate::{Connection, Options};

const MAX_SERVERS: usize = 16;
const MAX_URL_BYTES: usize = 1000;

pub struct Server {
    /// The URL that operations' paths are appended to.
    pub base: String,
    /// The part of it that the tool itself holds: all, unless there is a connection.
    pub url_start: String,
    pub warning: Option<String>,
}

pub fn choose(operation: &Operation, options: &Options) -> Result<Server, String> {
    let own = [operation.own, operation.shared].into_iter().map(urls).find(|urls| !urls.is_empty());
    let general = urls(operation.root);
    if let Some(connection) = options.connection {
        return through(connection, own, general);
    }
    let checked = own.unwrap_or(general).into_iter().map(|url| {
        let url = url?;
        if url.starts_with('/') || url.is_empty() {
            return Err(format!("its server \"{url}\" is relative"));
        }
        let url = options.guard.check(&url).map_err(|refusal| format!("its server cannot be used ({refusal})"))?;
        Ok(format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/')))
    });
    let base = checked.reduce(|first, next| first.or_else(|fault| next.or(Err(fault))));
    let base = base.unwrap_or(Err("the document names no server".into()));
    let base = base.map_err(|fault| format!("{fault}: give a connection_id"))?;
    Ok(Server { url_start: base.clone(), base, warning: None })
}

type Urls = Vec<Result<String, String>>;

fn through(connection: &Connection, own: Option<Urls>, general: Urls) -> Result<Server, String> {
    let base = connection.base_url.trim_end_matches('/');
    let is_here = |url: &&String| url.starts_with('/') || same_origin(url, base);
    if let Some(own) = &own {
        let is_general = |url: &String| general.iter().flatten().any(|other| same_origin(url, other));
        if !general.is_empty() && !own.iter().flatten().any(|url| is_here(&url) || is_general(url)) {
            return Err("it has a server of its own, where the connection's credential may not belong".into());
        }
    }
    let urls = own.unwrap_or(general);
    let parsed = Url::parse(base).ok().filter(|base| base.path() == "/");
    let path_of = |url: &String| Some(parsed.as_ref()?.join(url).ok()?.path().trim_end_matches('/').to_owned());
    // A connection that names only a host gets the path that the document gives for that host.
    let here = urls.iter().flatten().find(is_here);
    let url_start = here.and_then(path_of).unwrap_or_default();
    let elsewhere = urls.iter().flatten().next().filter(|_| here.is_none()).and_then(path_of);
    let warning = elsewhere.filter(|path| !path.is_empty());
    let warning = warning
        .map(|path| format!("the document's server has the path {path}, and the connection's base_url has none"));
    Ok(Server { base: format!("{base}{url_start}"), url_start, warning })
}

fn urls(object: &Value) -> Urls {
    items(&object["servers"]).iter().take(MAX_SERVERS).map(with_defaults).collect()
}

fn with_defaults(server: &Value) -> Result<String, String> {
    let unusable = || "its server has no usable url".to_owned();
    let mut rest = server["url"].as_str().filter(|url| url.len() <= MAX_URL_BYTES).ok_or_else(unusable)?.trim();
    let mut url = String::new();
    while let Some((text, (name, after))) =
        rest.split_once('{').and_then(|(text, open)| Some((text, open.split_once('}')?)))
    {
        let variable = &server["variables"][name];
        let value = [&variable["default"], &variable["enum"][0]]
            .into_iter()
            .find_map(|value| value.as_str().or(value.as_number().map(|number| number.as_str())));
        let value = value.ok_or_else(|| format!("its server's variable {name} has no default"))?;
        if url.len() + value.len() > MAX_URL_BYTES {
            return Err(unusable());
        }
        url.extend([text, value]);
        rest = after;
    }
    url.push_str(rest);
    // A document must not be able to write a placeholder, such as one of a secret.
    if url.contains(['{', '}']) {
        return Err(unusable());
    }
    Ok(if url.starts_with("//") { format!("https:{url}") } else { url })
}
