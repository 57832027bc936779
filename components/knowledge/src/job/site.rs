//! Fetches one page, or the pages of a site, under the address guard.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Request, Response, Uri};
use recado_api::documents::LARGEST_FILE;
use recado_api::internal::ToRead;
use recado_knowledge::crawl::{Frontier, Robots, section, section_in};
use recado_outbound::{Limits, SendError};
use recado_store_client::indexing::{Batch, Failure};
use recado_types::library::Site;
use recado_web::share::{self, Pool};
use recado_web::sleep;
use sha2::{Digest, Sha256};
use url::Url;

use super::reading::Parsed;
use super::{Job, Result, Stop, Text};

const FIRST_PAGE: Limits = Limits { timeout: Duration::from_secs(20), max_bytes: LARGEST_FILE };
const LINKED_PAGE: Limits = Limits { timeout: Duration::from_secs(10), max_bytes: 5 << 20 };
const ROBOTS: Limits = Limits { max_bytes: 64 << 10, ..LINKED_PAGE };
const LONGEST_CRAWL: Duration = Duration::from_secs(300);
const MOST_TEXT: usize = 8 << 20;
const BETWEEN_PAGES: Duration = Duration::from_millis(50);
const MOST_WARNINGS: usize = 10;
/// Counts answers, since their sizes are not known beforehand.
const DOWNLOADS: Pool = Pool { name: "downloads", total: 6, share: 2 };

impl Job<'_> {
    pub(super) async fn read_site(&self, site: &Site) -> Result<Text> {
        let url = Url::parse(&site.url).map_err(|error| Stop::refused(format!("The URL is not valid: {error}.")))?;
        let (start, first) = self.read_page(&url, true).await?;
        let text = if site.max_pages > 1 { self.crawl(start, first, site.max_pages).await? } else { first.text };
        if text.markdown.trim().is_empty() {
            return Err(Stop::refused("No text was found there. A page that only scripts fill in cannot be read."));
        }
        Ok(text)
    }

    async fn crawl(&self, start: Url, first: Parsed, most: u32) -> Result<Text> {
        let robots = Robots::read(&match start.join("/robots.txt") {
            Ok(url) => self.fetch(&url, ROBOTS).await.map(Response::into_body).unwrap_or_default(),
            Err(_) => Vec::new(),
        });
        let mut crawl = Crawl { frontier: Frontier::new(start.clone()), all: Text::default(), seen: HashSet::new() };
        crawl.add(start, first);
        let (mut fetched, mut down, began) = (1, Vec::new(), Instant::now());
        while let Some(url) = crawl.frontier.take() {
            let is_spent =
                began.elapsed() > LONGEST_CRAWL || self.is_out_of_time() || crawl.all.markdown.len() > MOST_TEXT;
            if !is_spent && !share::compute(self.payer.tenant, async || robots.allows(&url)).await {
                continue;
            }
            if is_spent || fetched == most {
                crawl.all.warnings.insert(0, format!("The site has more pages than the {fetched} that were read."));
                break;
            }
            fetched += 1;
            self.writer.write(Batch::Nothing, Some((20 * fetched / most) as u8)).await?;
            sleep(BETWEEN_PAGES).await;
            match self.read_page(&url, false).await {
                Ok((found_at, page)) if crawl.frontier.holds(&found_at) => crawl.add(found_at, page),
                Ok(_) => {}
                Err(Stop::Failed(Failure { cause, is_transient: true })) => down.push((url, cause)),
                Err(Stop::Failed(Failure { cause, .. })) => crawl.warn(&url, "was left out", &cause),
                Err(other) => return Err(other),
            }
        }
        let earlier = match self.claimed.text.filter(|_| !down.is_empty()) {
            Some(text) => self.text_of(text).await?,
            None => String::new(),
        };
        for (url, cause) in down {
            let section = section_in(&earlier, &url);
            crawl.all.markdown.extend(section.into_iter().flat_map(|section| [section, "\n\n"]));
            crawl.warn(&url, if section.is_some() { "keeps its earlier text" } else { "was left out" }, &cause);
        }
        crawl.all.warnings.truncate(MOST_WARNINGS);
        Ok(crawl.all)
    }

    /// With where it was found.
    async fn read_page(&self, url: &Url, is_first: bool) -> Result<(Url, Parsed)> {
        let _room = DOWNLOADS.reserve(self.payer.tenant, 1, Duration::MAX).await;
        let (head, body) = self.fetch(url, if is_first { FIRST_PAGE } else { LINKED_PAGE }).await?.into_parts();
        let found_at = head
            .extensions
            .get::<Uri>()
            .and_then(|uri| Url::parse(&uri.to_string()).ok())
            .unwrap_or_else(|| url.clone());
        let content_type = head
            .headers
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok())
            .map(|value| value.chars().take(200).collect());
        let asked = ToRead { filename: String::new(), url: Some(found_at.to_string()), content_type };
        // A scan would be paid for again at each refresh.
        Ok((found_at, self.parse(asked, body, false).await?))
    }

    async fn fetch(&self, url: &Url, limits: Limits) -> Result<Response<Vec<u8>>> {
        let request = Request::get(url.as_str()).header(ACCEPT, "text/html, */*;q=0.8").body(Vec::new());
        let request = request.map_err(|_| Stop::refused("The URL is not valid."))?;
        match recado_outbound::send_following_redirects(self.payer.guard, request, limits).await {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) => {
                let is_transient = matches!(response.status().as_u16(), 408 | 429 | 500..);
                Err(Stop::Failed(Failure { cause: format!("The site answered {}.", response.status()), is_transient }))
            }
            Err(SendError::TooLarge { .. }) => {
                Err(Stop::refused(format!("It is larger than {} MiB.", limits.max_bytes >> 20)))
            }
            Err(error) => {
                let is_transient = !matches!(error, SendError::Refused(_));
                Err(Stop::Failed(Failure { cause: format!("It could not be fetched: {error}."), is_transient }))
            }
        }
    }
}

struct Crawl {
    frontier: Frontier,
    all: Text,
    /// The digests of the texts so far, since one page often has several addresses.
    seen: HashSet<[u8; 32]>,
}

impl Crawl {
    fn warn(&mut self, url: &Url, outcome: &str, cause: &str) {
        self.all.warnings.push(format!("{} {outcome}. {cause}", url.path()));
    }

    fn add(&mut self, mut url: Url, Parsed { text, title, links }: Parsed) {
        self.frontier.add(links.iter().filter_map(|link| Url::parse(link).ok()));
        if !text.markdown.trim().is_empty() && self.seen.insert(Sha256::digest(&text.markdown).into()) {
            // It may hold a token.
            url.set_query(None);
            self.all.markdown += &section(title.as_deref().unwrap_or(url.path()), &url, &text.markdown);
            self.all.warnings.extend(text.warnings.into_iter().map(|warning| format!("{}: {warning}", url.path())));
        }
    }
}
