//! Keeps a copy of each file that comes with a message, and gives it to staff.

use std::ops::Range;

use recado_store_client::files::{self, Copy, File};
use recado_types::common::StoreError;
use recado_types::database::FILE_PART as PART;
use recado_web::share::Reserved;
use recado_web::sleep;

use crate::media::{self, ANY_FILE};
use crate::{Result, Worker};

pub const LARGEST_FILE: usize = 16 << 20;
/// Others have the database between two parts.
const REST: std::time::Duration = std::time::Duration::from_millis(1);

/// A file that can be read.
pub struct Opened {
    pub mime: String,
    pub size: usize,
    /// Present if it was fetched just now.
    fetched: Option<(Vec<u8>, Option<Reserved>)>,
}

impl Worker {
    pub(crate) async fn copy_file(self, tenant: &str, id: &str) -> Result<()> {
        if self.has_time_for_a_job()
            && let Some(file) = files::claim_file(tenant.to_owned(), id.to_owned()).await?
        {
            self.open_file(tenant, id, file).await?;
        }
        Ok(())
    }

    /// One with no copy yet is fetched and kept. `None` if the channel does not give it.
    pub async fn open_file(self, tenant: &str, id: &str, file: File) -> Result<Option<Opened>> {
        if let Some(Copy { mime, size }) = file.copy {
            return Ok(Some(Opened { mime, size: size as usize, fetched: None }));
        }
        let Some(access) = &file.access else { return Ok(None) };
        let (mut found, room) = self.download(tenant, access, &[&file.media_id], &ANY_FILE).await;
        let Some(media::File { mime, bytes, .. }) = found.pop() else { return Ok(None) };
        let (size, parts) = (bytes.len(), bytes.len().div_ceil(PART).max(1));
        files::begin_copy(tenant.to_owned(), id.to_owned(), Copy { mime: mime.clone(), size: size as u32 }).await?;
        for place in 0..parts {
            let part = bytes.chunks(PART).nth(place).unwrap_or_default().to_vec();
            files::write_part(tenant.to_owned(), id.to_owned(), place as u32, part, place + 1 == parts).await?;
            sleep(REST).await;
        }
        Ok(Some(Opened { mime, size, fetched: Some((bytes, room)) }))
    }

    /// What a visitor sent, of which the store has the only copy.
    pub(crate) async fn uploads(
        self,
        tenant: &str,
        thread_id: &str,
        ids: &[&str],
    ) -> (Vec<media::File>, Option<Reserved>) {
        let mut found = Vec::new();
        for id in ids {
            let upload = files::find_upload(tenant.to_owned(), thread_id.to_owned(), (*id).to_owned()).await;
            found.extend(upload.ok().flatten().map(|upload| (*id, upload)));
        }
        let room = self.room_for(tenant, found.iter().map(|(_, (_, copy))| copy.size as usize).sum()).await;
        let mut uploads = Vec::new();
        for (id, (entry_id, Copy { mime, size })) in found.into_iter().filter(|_| room.is_some()) {
            let bytes = read_parts(tenant, &entry_id, 0..(size as usize).div_ceil(PART)).await;
            uploads.extend(bytes.ok().map(|bytes| media::File { id: id.to_owned(), mime, bytes }));
        }
        (uploads, room)
    }

    pub async fn read_file(self, tenant: &str, id: &str, file: Opened, range: Range<usize>) -> Result<Vec<u8>> {
        let (mut bytes, _room, skipped) = match file.fetched {
            Some((bytes, room)) => (bytes, room, 0),
            None => {
                let room = self.room_for(tenant, range.len()).await;
                let room =
                    room.ok_or_else(|| StoreError::Unavailable("there was no memory to spare for a file".into()))?;
                let first = range.start / PART;
                (read_parts(tenant, id, first..range.end.div_ceil(PART)).await?, Some(room), first * PART)
            }
        };
        bytes.truncate(range.end - skipped);
        bytes.drain(..(range.start - skipped).min(bytes.len()));
        Ok(bytes)
    }
}

async fn read_parts(tenant: &str, id: &str, places: Range<usize>) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(places.len() * PART);
    for place in places {
        bytes.extend(files::read_part(tenant.to_owned(), id.to_owned(), place as u32).await?);
        sleep(REST).await;
    }
    Ok(bytes)
}
