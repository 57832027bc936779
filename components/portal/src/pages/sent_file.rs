//! Where a file that the agent sent can be opened.

use crate::api::is_token;

#[derive(Debug, PartialEq)]
pub enum Whereabouts<'a> {
    /// An asset's path on this server.
    Here(&'a str),
    /// A tool's URL, with its host. It is linked to, and never loaded.
    Elsewhere(&'a str),
    Nowhere,
}

pub fn locate<'a>(url: &'a str, public_url: &str) -> Whereabouts<'a> {
    let own = public_url.trim_end_matches('/');
    let path = url.split_at_checked(own.len()).filter(|(start, _)| start.eq_ignore_ascii_case(own));
    if let Some((_, path)) = path.filter(|(_, path)| is_of_an_asset(path)) {
        return Whereabouts::Here(path);
    }
    let rest = url.split_once("://").filter(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()));
    let host = rest.and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
    let is_plain = |host: &&str| !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || "-._:[]".contains(c));
    host.filter(is_plain).map_or(Whereabouts::Nowhere, Whereabouts::Elsewhere)
}

fn is_of_an_asset(path: &str) -> bool {
    path.strip_prefix("/v1/files/")
        .and_then(|rest| rest.split_once('/'))
        .is_some_and(|(token, filename)| is_token(token) && !filename.contains(['/', '\\']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_asset_is_loaded_and_only_the_web_is_linked_to() {
        for (url, found) in [
            ("https://Recado.example/v1/files/f_1/menu.png", Whereabouts::Here("/v1/files/f_1/menu.png")),
            ("https://recado.example/v1/files/../../portal", Whereabouts::Elsewhere("recado.example")),
            ("https://recado.example.org/v1/files/f_1/a.png", Whereabouts::Elsewhere("recado.example.org")),
            ("https://recado.example@erp.example/a.pdf", Whereabouts::Nowhere),
            ("javascript://erp.example/%0Aalert(1)", Whereabouts::Nowhere),
        ] {
            assert_eq!(locate(url, "https://recado.example/"), found, "{url}");
        }
    }
}
