//! Gives an edition's passages their vectors. One that the edition in use has already is not paid for again.

use std::time::Duration;

use recado_knowledge::vectors::{self, Sketches};
use recado_metered::model_key;
use recado_models::FailureKind;
use recado_models::embedding::{Embedder, MOST_TEXTS, Purpose};
use recado_store_client::indexing::{self, Batch, KeptVector};
use recado_store_client::usage;
use recado_types::plan::ModelChoice;
use recado_web::sleep;
use sha2::{Digest, Sha256};

use super::{Job, Result};

/// A search reads the sketch of each.
const MOST_PASSAGES: u32 = 50_000;
const RETRY_SECONDS: [u64; 3] = [1, 3, 9];
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// Why the passages have not all got their vectors.
type Unembedded = String;

impl Job<'_> {
    pub(super) async fn embed(&self, choice: &ModelChoice, passages: u32) -> Result<Option<Unembedded>> {
        if passages > MOST_PASSAGES {
            return Ok(Some(format!("it has over {MOST_PASSAGES} passages.")));
        }
        let (mut unembedded, mut sketches) = (self.weigh_cost(choice, passages).await?, Sketches::default());
        // After a failure it goes on copying, so that what was paid for is kept for the next try.
        for first in (0..passages).step_by(MOST_TEXTS) {
            let (mut kept, missing) = self.next_passages(choice, first).await?;
            if unembedded.is_none() && !missing.is_empty() {
                match self.call(choice, &missing).await? {
                    Ok(made) => {
                        let lacking = kept.iter_mut().filter(|kept| kept.vector.is_empty());
                        lacking.zip(made).for_each(|(kept, made)| kept.vector = vectors::pack(&made));
                    }
                    Err(cause) => unembedded = Some(format!("{} failed: {cause}", choice.model)),
                }
            }
            kept.retain(|kept| !kept.vector.is_empty());
            kept.iter().for_each(|kept| sketches.add(&kept.vector));
            self.writer.write(Batch::Vectors(kept), Some((30 + 69 * first / passages) as u8)).await?;
        }
        if unembedded.is_none() {
            self.write_postings(sketches.finish()).await?;
        }
        Ok(unembedded)
    }

    /// Replies draw on the same budget, so a document must leave them half of what is left.
    async fn weigh_cost(&self, choice: &ModelChoice, passages: u32) -> Result<Option<Unembedded>> {
        let Ok(provider) = &choice.provider else { return Ok(None) };
        let (embedder, mut cost) = (Embedder { provider, model: &choice.model }, 0i64);
        for first in (0..passages).step_by(MOST_TEXTS) {
            cost = cost.saturating_add(embedder.usual_cost(&self.next_passages(choice, first).await?.1));
            sleep(Duration::ZERO).await;
        }
        let budget = usage::get_budget(self.payer.tenant.to_owned()).await?;
        let left = (budget.limits.day - budget.spent_today).min(budget.limits.month - budget.spent_this_month);
        let cause = "embedding it would take over half of what is left of the tenant's cost limit.";
        Ok((cost > left.max(0) / 2).then(|| cause.to_owned()))
    }

    /// One call's worth, with the texts of those whose vector is still empty.
    async fn next_passages(&self, choice: &ModelChoice, first: u32) -> Result<(Vec<KeptVector>, Vec<String>)> {
        let (tenant, title, key) = (self.payer.tenant.to_owned(), &self.claimed.title, model_key(choice));
        let texts = indexing::read_passages(tenant.clone(), self.claimed.edition, first, MOST_TEXTS as u32).await?;
        let texts = Vec::from_iter(
            texts.into_iter().map(|text| if text.contains(title) { text } else { format!("{title}\n{text}") }),
        );
        let digests =
            Vec::from_iter(texts.iter().map(|text| hex::encode(&Sha256::digest(format!("{key}\n{text}"))[..16])));
        let earlier = match self.claimed.text.filter(|_| !digests.is_empty()) {
            Some(in_use) => indexing::find_vectors(tenant, in_use.edition, digests.clone()).await?,
            None => Vec::new(),
        };
        let (mut kept, mut missing) = (Vec::new(), Vec::new());
        for ((text, digest), place) in texts.into_iter().zip(digests).zip(first..) {
            let vector = earlier.iter().find(|earlier| earlier.digest == digest).map(|earlier| earlier.vector.clone());
            missing.extend(vector.is_none().then_some(text));
            kept.push(KeptVector { place, digest, vector: vector.unwrap_or_default() });
        }
        Ok((kept, missing))
    }

    async fn call(&self, choice: &ModelChoice, texts: &[String]) -> Result<std::result::Result<Vec<Vec<f32>>, String>> {
        let mut waits = RETRY_SECONDS.into_iter().map(Duration::from_secs);
        while !self.is_out_of_time() {
            match (recado_metered::embed(self.payer, choice, texts, Purpose::Document).await?.outcome, waits.next()) {
                (Err(failure), Some(wait)) if failure.kind == FailureKind::Outage => {
                    sleep(failure.retry_after.unwrap_or(wait).min(LONGEST_RETRY)).await
                }
                (outcome, _) => return Ok(outcome.map_err(|failure| failure.message)),
            }
        }
        Ok(Err("this server gives a document too little time. Refresh it to go on.".into()))
    }
}
