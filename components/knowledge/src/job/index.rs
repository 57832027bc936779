//! Cuts a text into passages, and writes them with their index.

use recado_knowledge::cutting::{self, Cut};
use recado_knowledge::postings::Builder;
use recado_store_client::indexing::Batch;
use recado_types::library::{IndexedPassage, Posting};
use recado_web::share;

use super::{Job, Result, Stop};
use crate::parts::PART;

const MOST_PASSAGES: usize = 300_000;
/// With the headings and headers that they repeat.
const MOST_PASSAGE_BYTES: u64 = 96 << 20;
/// No language has so many, and each takes a row.
const MOST_TERMS: usize = 500_000;
const ROWS_AT_ONCE: usize = 400;

impl Job<'_> {
    /// Gives how many passages it has, and how many terms.
    pub(super) async fn index(&self, text: &str) -> Result<(u32, u64)> {
        let (title, tenant) = (&self.claimed.title, self.payer.tenant);
        let cuts = share::compute(tenant, async || cutting::cut(text, MOST_PASSAGES)).await;
        let too_large = |what| Stop::refused(format!("This document has too many {what}. Split it into smaller ones."));
        let cuts = cuts.filter(|cuts| cuts.iter().map(|cut| size(cut) as u64).sum::<u64>() <= MOST_PASSAGE_BYTES);
        let cuts = cuts.ok_or_else(|| too_large("rows or passages"))?;
        if cuts.is_empty() {
            return Err(Stop::refused("No text was found in it."));
        }
        self.writer.write_content(text.as_bytes()).await?;

        // Embedding takes far longer than this does.
        let share = if self.claimed.embedding.is_some() { 10 } else { 60 };
        let (mut builder, mut rest) = (Builder::default(), &cuts[..]);
        while let count @ 1.. = fitting(rest.iter().map(size)) {
            let add = |cut: &Cut| {
                let (place, text) = (builder.passages, cut.text());
                builder.add(title, &text);
                IndexedPassage {
                    place,
                    text,
                    lead: if cut.is_row { cut.lead.len() as u32 } else { 0 },
                    vector: String::new(),
                }
            };
            let passages = share::compute(tenant, async || Vec::from_iter(rest[..count].iter().map(add))).await;
            if builder.distinct_terms() > MOST_TERMS {
                return Err(too_large("different words or codes"));
            }
            rest = &rest[count..];
            self.writer
                .write(Batch::Passages(passages), Some((20 + share - share * rest.len() / cuts.len()) as u8))
                .await?;
        }
        let counts = (builder.passages, builder.terms);
        self.write_postings(builder.finish()).await.map(|()| counts)
    }

    pub(super) async fn write_postings(&self, postings: Vec<Posting>) -> Result<()> {
        let mut postings = postings.into_iter();
        while let count @ 1.. = fitting(postings.as_slice().iter().map(|posting| posting.packed.len())) {
            self.writer.write(Batch::Postings(postings.by_ref().take(count).collect()), None).await?;
        }
        Ok(())
    }
}

fn size(cut: &Cut) -> usize {
    cut.lead.len() + cut.body.len()
}

/// How many of the first go in one transaction.
fn fitting(sizes: impl Iterator<Item = usize>) -> usize {
    sizes
        .take(ROWS_AT_ONCE)
        .scan(0, |before, size| (std::mem::replace(before, *before + size) < PART).then_some(()))
        .count()
}
