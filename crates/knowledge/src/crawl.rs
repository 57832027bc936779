//! Which pages of a site are read, and in what order.

use std::collections::{HashSet, VecDeque};

use percent_encoding::{CONTROLS, percent_encode};
use robotstxt::DefaultMatcher;
use url::Url;

const NOT_DOCUMENTS: [&str; 21] = [
    "jpg", "jpeg", "png", "gif", "webp", "avif", "svg", "ico", "css", "js", "json", "xml", "rss", "zip", "mp3", "mp4",
    "mov", "webm", "woff", "woff2", "ics",
];
const MOST_QUEUED: usize = 2000;
const LONGEST_URL: usize = 500;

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
            if is_document
                && link.as_str().len() <= LONGEST_URL
                && self.holds(&link)
                && self.seen.len() < MOST_QUEUED
                && self.seen.insert(link.clone())
            {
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

/// What [`section`] made of this page, in a site's earlier text.
pub fn section_in<'a>(site: &'a str, url: &Url) -> Option<&'a str> {
    let address = site.find(&format!("\n\n{url}\n"))?;
    let start = site[..address].rfind('\n').map_or(0, |at| at + 1);
    let end = site[address..].find("\n# ").map_or(site.len(), |length| address + length);
    Some(site[start..end].trim_end()).filter(|section| section.starts_with("# "))
}

/// A site's `robots.txt`.
pub struct Robots(String);

impl Robots {
    /// Some sites answer with a page, and the library panics on a long line that is not ASCII.
    pub fn read(bytes: &[u8]) -> Self {
        let lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| line.len() <= LONGEST_URL);
        Self(
            lines
                .flat_map(|line| percent_encode(line, CONTROLS).chain(["\n"]))
                .collect::<String>()
                .replace("%EF%BB%BF", "")
                .replace("%09", " "),
        )
    }

    pub fn allows(&self, url: &Url) -> bool {
        DefaultMatcher::default().one_agent_allowed_by_robots(&self.0, "Recado", url.as_str())
    }
}
