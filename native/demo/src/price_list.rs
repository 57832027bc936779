//! The clinic's knowledge base: the treatments that the agenda does not price.

use std::time::Duration;

use anyhow::Result;
use recado_api::bindings::UpdateBinding;
use recado_api::documents::{CreateDocument, DocumentFields, DocumentStatus, GetDocument};
use recado_api::knowledge::{CreateKnowledgeBase, ListKnowledgeBases, NewKnowledgeBase};
use recado_client::Client;
use serde_json::json;

use crate::provision::of;

const NAME: &str = "Demo clinic";
const PRICES: &str = "| Treatment | Price |
|---|---|
| Filling (empaste) | 70 EUR |
| X-ray (radiografía) | 25 EUR |
| Extraction (extracción) | 90 EUR |
| Root canal (endodoncia) | 240 EUR |
| Crown (corona) | 420 EUR |";
const PAUSE: Duration = Duration::from_millis(200);
const MOST_PAUSES: usize = 300;

/// Only if the tenant has no base, so that one that was edited, renamed or unlinked stays so.
pub async fn add(client: &Client, binding_id: &str) -> Result<()> {
    if !client.call::<ListKnowledgeBases>().first(1).await?.is_empty() {
        return Ok(());
    }
    let base = NewKnowledgeBase { name: NAME.into(), ..NewKnowledgeBase::default() };
    let base = client.call::<CreateKnowledgeBase>().body(&base).send().await?;
    let fields = DocumentFields { title: Some("Price list".into()), text: Some(PRICES.into()), ..Default::default() };
    let mut document = client.call::<CreateDocument>().at([&base.id]).body(&fields).send().await?;
    let change = of(json!({"knowledge_base_ids": [base.id]}))?;
    client.call::<UpdateBinding>().at([binding_id]).body(&change).send().await?;
    // The first question may be waiting on standard input.
    for _ in 0..MOST_PAUSES {
        if document.status != DocumentStatus::Processing {
            break;
        }
        tokio::time::sleep(PAUSE).await;
        document = client.call::<GetDocument>().at([&base.id, &document.id]).send().await?;
    }
    Ok(())
}
