//! Which pages of a site are read, and in what order.

use std::collections::{HashSet, VecDeque};

use url::Url;

const NOT_DOCUMENTS: [&str; 21] = [
    "jpg", "jpeg", "png", "gif", "webp", "avif", "svg", "ico", "css", "js", "json", "xml", "rss", "zip", "mp3", "mp4",
    "mov", "webm", "woff", "woff2", "ics",
];
const MOST_QUEUED: usize = 2000;

/// The nearest pages come first.
pub struct Frontier {
    start: Url,
    seen: HashSet<Url>,
    queue: VecDeque<Url>,
}

impl Frontier {
    /// `start` is where the first page turned out to be.
    pub fn new(mut start: Url) -> Self {
        start.set_fragment(None);
        Self { seen: [start.clone()].into(), start, queue: VecDeque::new() }
    }

    /// Whether it is on the same site, and in the folder of the first page or below it.
    pub fn holds(&self, url: &Url) -> bool {
        let folder = self.start.path().rsplit_once('/').map_or("", |(folder, _)| folder);
        url.origin() == self.start.origin() && url.path().strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    pub fn add(&mut self, links: impl IntoIterator<Item = Url>) {
        for link in links {
            let extension = link.path().rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
            let is_document = extension.is_none_or(|extension| !NOT_DOCUMENTS.contains(&extension.as_str()));
            if is_document && self.holds(&link) && self.seen.len() < MOST_QUEUED && self.seen.insert(link.clone()) {
                self.queue.push_back(link);
            }
        }
    }

    /// A link with a query is most often another view of a page, so those come last.
    pub fn take(&mut self) -> Option<Url> {
        self.queue.remove(self.queue.iter().position(|url| url.query().is_none()).unwrap_or(0))
    }
}

/// A page's text as a section of its site's, with its own headings one level down.
pub fn section(title: &str, url: &Url, text: &str) -> String {
    let title = String::from_iter(title.chars().take(120).map(|mark| if mark.is_control() { ' ' } else { mark }));
    let mut section = format!("# {title}\n\n{url}\n\n");
    for line in text.lines() {
        let is_heading =
            line.trim_start_matches('#').starts_with(' ') && line.starts_with('#') && !line.starts_with("######");
        section.extend([if is_heading { "#" } else { "" }, line, "\n"]);
    }
    section + "\n"
}
