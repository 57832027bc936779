//! Cuts a text into passages, and writes them with their embeddings and their index.

use std::time::Duration;

use recado_knowledge::cutting::{self, Cut};
use recado_knowledge::postings::Builder;
use recado_knowledge::vectors::{self, Sketches};
use recado_metered::model_key;
use recado_models::FailureKind;
use recado_models::embedding::{MOST_TEXTS, Purpose};
use recado_store_client::indexing::{Batch, Summary};
use recado_types::library::IndexedPassage;
use recado_types::plan::ModelChoice;
use recado_web::{share, sleep};
use sha2::{Digest, Sha256};

use super::{Job, Result, Stop};
use crate::parts::PART;

const MOST_PASSAGES: usize = 300_000;
/// With the headings and headers that they repeat.
const MOST_PASSAGE_BYTES: usize = 96 << 20;
/// No language has so many, and each takes a row.
const MOST_TERMS: usize = 500_000;
/// A search reads the sketch of each.
const MOST_EMBEDDED: usize = 50_000;
const ROWS_AT_ONCE: usize = 400;
const RETRY_SECONDS: [u64; 3] = [1, 3, 9];
const LONGEST_RETRY: Duration = Duration::from_secs(60);

impl Job<'_> {
    /// `None` if the index in use is of the same text.
    pub(super) async fn index(&self, text: &str) -> Result<Option<Summary>> {
        let (title, tenant) = (&self.claimed.title, self.payer.tenant);
        let content = Sha256::new().chain_update(title).chain_update("\n").chain_update(text);
        let digest = |model: Option<&ModelChoice>| {
            hex::encode(content.clone().chain_update(model.map(model_key).unwrap_or_default()).finalize())
        };
        let mut model = self.claimed.embedding.as_ref();
        if self.claimed.digest == Some(digest(model)) {
            return Ok(None);
        }
        let cuts = share::compute(tenant, async || cutting::cut(text, MOST_PASSAGES)).await;
        let too_large = |what| Stop::refused(format!("This document has too many {what}. Split it into smaller ones."));
        let cuts =
            cuts.filter(|cuts| cuts.iter().map(|cut| size(cut) as u64).sum::<u64>() <= MOST_PASSAGE_BYTES as u64);
        let cuts = cuts.ok_or_else(|| too_large("rows or passages"))?;
        if cuts.is_empty() {
            return Err(Stop::refused("No text was found in it. A page that only scripts fill in cannot be read."));
        }
        self.writer.write_content(text.as_bytes()).await?;

        let mut unembedded =
            model.take_if(|_| cuts.len() > MOST_EMBEDDED).map(|_| format!("it has over {MOST_EMBEDDED} passages"));
        let (mut builder, mut sketches, mut rest) = (Builder::default(), Sketches::default(), &cuts[..]);
        while !rest.is_empty() {
            let count = fitting(rest.iter().map(size), if model.is_some() { MOST_TEXTS } else { ROWS_AT_ONCE });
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
            let mut passages = share::compute(tenant, async || Vec::from_iter(rest[..count].iter().map(add))).await;
            if builder.distinct_terms() > MOST_TERMS {
                return Err(too_large("different words or codes"));
            }
            if let Some(choice) = model
                && let Err(cause) = self.embed(choice, &mut passages, &mut sketches).await?
            {
                (model, unembedded) = (None, Some(format!("{} failed: {cause}", choice.model)));
            }
            rest = &rest[count..];
            self.writer.write(Batch::Passages(passages), Some((80 - 60 * rest.len() / cuts.len()) as u8)).await?;
        }

        let (passages, terms, mut postings) = (builder.passages, builder.terms, builder.finish());
        postings.extend(model.map(|_| sketches.finish()).unwrap_or_default());
        let (total, mut postings) = (postings.len(), postings.into_iter());
        while let count @ 1.. = fitting(postings.as_slice().iter().map(|posting| posting.packed.len()), ROWS_AT_ONCE) {
            let batch = Batch::Postings(postings.by_ref().take(count).collect());
            self.writer.write(batch, Some((99 - 19 * postings.len() / total) as u8)).await?;
        }
        let unembedded = unembedded.map(|cause| format!("It is searched by its words alone, since {cause}"));
        Ok(Some(Summary { digest: digest(model), passages, terms, embedded_by: model.map(model_key), unembedded }))
    }

    /// The inner error says why the model gave no vectors.
    async fn embed(
        &self,
        choice: &ModelChoice,
        passages: &mut [IndexedPassage],
        sketches: &mut Sketches,
    ) -> Result<std::result::Result<(), String>> {
        let title = &self.claimed.title;
        let titled = |passage: &IndexedPassage| {
            if passage.text.contains(title) { passage.text.clone() } else { format!("{title}\n{}", passage.text) }
        };
        let (texts, mut waits) =
            (Vec::from_iter(passages.iter().map(titled)), RETRY_SECONDS.into_iter().map(Duration::from_secs));
        let embedded = loop {
            if self.is_out_of_time() {
                return Ok(Err("this server gives a document too little time".into()));
            }
            match (recado_metered::embed(self.payer, choice, &texts, Purpose::Document).await?.outcome, waits.next()) {
                (Ok(vectors), _) => break vectors,
                (Err(failure), Some(wait)) if failure.kind == FailureKind::Outage => {
                    sleep(failure.retry_after.unwrap_or(wait).min(LONGEST_RETRY)).await
                }
                (Err(failure), _) => return Ok(Err(failure.message)),
            }
        };
        for (passage, vector) in passages.iter_mut().zip(embedded) {
            passage.vector = vectors::pack(&vector);
            sketches.add(&vector);
        }
        Ok(Ok(()))
    }
}

fn size(cut: &Cut) -> usize {
    cut.lead.len() + cut.body.len()
}

/// How many of the first go in one transaction.
fn fitting(sizes: impl Iterator<Item = usize>, most: usize) -> usize {
    sizes.take(most).scan(0, |before, size| (std::mem::replace(before, *before + size) < PART).then_some(())).count()
}
