//! Fetches what a customer attached, if it can be used and once there is memory for it.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, join_all, select};
use http::header::CONTENT_TYPE;
use recado_api::internal::COUNT_PAGES;
use recado_channels::{Kind, Media, Request};
use recado_models::{Image, MAX_IMAGE_BYTES, image_type};
use recado_outbound::Limits;
use recado_types::plan::ChannelAccess;
use recado_web::log;
use recado_web::share::{self, Pool, Reserved};
use serde_json::json;

use crate::{LARGEST_FILE, Worker, without_token};

const LOOKUP: Limits = Limits { timeout: Duration::from_secs(5), max_bytes: 64 << 10 };
const DOWNLOAD_TIME: Duration = Duration::from_secs(15);
/// A file takes about five times its size once it is encoded and on its way to a model.
const FILES: Pool = Pool { name: "files", total: 32 << 20, share: 16 << 20 };
/// An edge host gives a request 128 MiB in all. A larger set of files is taken only alone.
const FILES_INLINE: Pool = Pool { total: 12 << 20, share: 12 << 20, ..FILES };
const WAIT_FOR_ROOM: Duration = Duration::from_secs(120);
const WAIT_FOR_ROOM_INLINE: Duration = Duration::from_secs(5);

/// What is worth downloading.
pub struct Usable {
    most_bytes: usize,
    is_of_use: fn(&str) -> bool,
}

pub const ANY_FILE: Usable = Usable { most_bytes: LARGEST_FILE, is_of_use: |_| true };
const FOR_A_MODEL: Usable =
    Usable { most_bytes: MAX_IMAGE_BYTES, is_of_use: |mime| mime == PDF || image_type(mime).is_some() };
const PDF: &str = "application/pdf";
/// A model charges for each as for a picture, at every call of the turn.
const MOST_PAGES: usize = 10;
/// The least that a page is taken to need, in a PDF whose pages cannot be counted.
const PAGE_BYTES: usize = 2 << 10;
const COUNTING_TIME: Duration = Duration::from_secs(5);

pub struct File {
    pub id: String,
    pub mime: String,
    pub bytes: Vec<u8>,
}

impl Worker {
    pub(crate) async fn images(
        self,
        tenant: &str,
        thread_id: &str,
        access: Option<&ChannelAccess>,
        ids: &[&str],
    ) -> (Vec<Image>, Option<Reserved>) {
        let (files, room) = match access {
            Some(access) => self.download(tenant, access, ids, &FOR_A_MODEL).await,
            None => self.uploads(tenant, thread_id, ids).await,
        };
        let mut images = Vec::new();
        for File { id, mime, bytes } in files.into_iter().filter(|file| (FOR_A_MODEL.is_of_use)(&file.mime)) {
            let pages = if mime == PDF {
                Some(share::compute(&format!("{tenant} parsing"), async || pages_of(&bytes).await).await)
            } else {
                None
            };
            if pages.is_some_and(|pages| pages > MOST_PAGES) {
                self.log_unavailable(&format!("it is not a PDF of at most {MOST_PAGES} pages"));
            } else {
                images.push(Image { id, mime, bytes, pages });
            }
        }
        (images, room)
    }

    /// Those that could be fetched, and their room, to be kept as long as they are.
    pub(crate) async fn download(
        self,
        tenant: &str,
        access: &ChannelAccess,
        ids: &[&str],
        usable: &Usable,
    ) -> (Vec<File>, Option<Reserved>) {
        let (mut files, mut room) = (Vec::new(), None);
        // A URL lasts only minutes, and a stated size may be wrong.
        for trusts_sizes in [true, false] {
            // Those who hold room while they wait for more could wait for each other.
            drop((std::mem::take(&mut files), room.take()));
            let found = join_all(ids.iter().map(async |id| Some((*id, self.locate(access, id, usable).await?)))).await;
            let found: Vec<_> = found.into_iter().flatten().collect();
            let size =
                |media: &Media| media.size.filter(|_| trusts_sizes).map_or(usable.most_bytes, |size| size as usize);
            room = self.room_for(tenant, found.iter().map(|(_, (media, _))| size(media)).sum()).await;
            if room.is_none() {
                self.note_unavailable(access, "there was no memory to spare for it in time");
                break;
            }
            let count = found.len();
            let fetch = async |(id, (media, request))| self.fetch(access, id, size(&media), media, request).await;
            files.extend(join_all(found.into_iter().map(fetch)).await.into_iter().flatten());
            if files.len() == count {
                break;
            }
        }
        (files, room)
    }

    pub(crate) async fn room_for(self, tenant: &str, bytes: usize) -> Option<Reserved> {
        let (pool, patience) =
            if self.is_inline() { (FILES_INLINE, WAIT_FOR_ROOM_INLINE) } else { (FILES, WAIT_FOR_ROOM) };
        pool.reserve(tenant, bytes, patience).await
    }

    async fn locate(self, access: &ChannelAccess, id: &str, usable: &Usable) -> Option<(Media, Request)> {
        let channel = Kind::named(&access.kind).channel();
        if let Some(located) = channel.media_at(id) {
            return Some(located);
        }
        let look_up =
            async || channel.locate_media(access, self.get(channel.find_media(access, id)?, LOOKUP).await?.body());
        let located = match look_up().await {
            Err(_) => look_up().await,
            located => located,
        };
        let usable = located.and_then(|(media, request)| match media.size {
            Some(size) if size > usable.most_bytes as u64 => {
                Err(format!("the file has {size} bytes, over the limit of {}", usable.most_bytes))
            }
            _ if !(usable.is_of_use)(&media.mime) => Err("no model takes a file of its type".into()),
            _ => Ok((media, request)),
        });
        usable.inspect_err(|cause| self.note_unavailable(access, cause)).ok()
    }

    async fn fetch(
        self,
        access: &ChannelAccess,
        id: &str,
        max_bytes: usize,
        media: Media,
        request: Request,
    ) -> Option<File> {
        let response = self.get(request, Limits { timeout: DOWNLOAD_TIME, max_bytes }).await;
        let (head, bytes) = response.inspect_err(|cause| self.note_unavailable(access, cause)).ok()?.into_parts();
        let served = head.headers.get(CONTENT_TYPE).and_then(|served| served.to_str().ok()?.split(';').next());
        let mime =
            if media.mime.is_empty() { served.unwrap_or_default().trim().to_ascii_lowercase() } else { media.mime };
        Some(File { id: id.to_owned(), mime, bytes })
    }

    fn note_unavailable(self, access: &ChannelAccess, cause: &str) {
        self.log_unavailable(&without_token(cause, access));
    }

    fn log_unavailable(self, cause: &str) {
        log::warn("media.unavailable", json!({ "request_id": self.request_id, "cause": cause }));
    }

    async fn get(self, request: Request, limits: Limits) -> Result<http::Response<Vec<u8>>, String> {
        let response = recado_outbound::send(&self.guard(), request, self.within_deadline(limits)).await;
        let response = response.map_err(|error| error.to_string())?;
        let status = response.status();
        status.is_success().then_some(response).ok_or_else(|| format!("the channel answered {status}"))
    }
}

/// A stranger's file is parsed only where it can reach nothing.
async fn pages_of(pdf: &[u8]) -> usize {
    if !pdf.trim_ascii_start().starts_with(b"%PDF") {
        return usize::MAX;
    }
    let count = async {
        let mut answer =
            recado_runtime::http::ask("reader", http::Method::POST, COUNT_PAGES, pdf.to_vec()).await.ok()?;
        let mut digits = Vec::new();
        while answer.body.read_into(&mut digits).await.ok()? > 0 {}
        String::from_utf8(digits).ok()?.parse().ok()
    };
    match select(pin!(count), pin!(recado_web::sleep(COUNTING_TIME))).await {
        Either::Left((Some(pages), _)) => pages,
        _ => pdf.len().div_ceil(PAGE_BYTES),
    }
}
