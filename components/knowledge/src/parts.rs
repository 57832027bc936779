//! Writing an edition in short transactions, and reading one back.

use std::time::Duration;

use recado_store_client::documents::{self, Content};
use recado_store_client::indexing::{self, Batch};
use recado_types::common::StoreError;
use recado_web::sleep;

/// The most bytes in one transaction.
pub const PART: usize = 128 << 10;
/// Long enough for whoever waits for the database to ask for it again.
const REST: Duration = Duration::from_millis(5);

type Result<T> = std::result::Result<T, StoreError>;

pub struct Writer<'a> {
    pub tenant: &'a str,
    pub edition: u64,
}

impl Writer<'_> {
    pub async fn write(&self, batch: Batch, percent: Option<u8>) -> Result<()> {
        indexing::write(self.tenant.to_owned(), self.edition, batch, percent).await?;
        sleep(REST).await;
        Ok(())
    }

    pub async fn write_content(&self, bytes: &[u8]) -> Result<()> {
        for (part, place) in bytes.chunks(PART).zip(0..) {
            self.write(Batch::Part((place, part.to_vec())), None).await?;
        }
        Ok(())
    }
}

/// Its first `most` bytes. `None` if it was replaced meanwhile.
pub async fn read(tenant: &str, content: Content, most: usize) -> Result<Option<Vec<u8>>> {
    let wanted = most.min(content.size as usize);
    let mut bytes = Vec::with_capacity(wanted + PART);
    for place in 0..wanted.div_ceil(PART) {
        let Some(part) = documents::read_part(tenant.to_owned(), content.edition, place as u32).await? else {
            return Ok(None);
        };
        bytes.extend(part);
        if place % 8 == 7 {
            sleep(Duration::ZERO).await;
        }
    }
    bytes.truncate(wanted);
    Ok(Some(bytes))
}
