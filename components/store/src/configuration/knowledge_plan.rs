//! Which knowledge bases a binding may list, and what a turn gets of them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_knowledge::{FRAME_BYTES, PROMPT_BYTES};
use recado_types::common::StoreError;
use recado_types::library::WholeDocument;
use recado_types::plan::{KnowledgePlan, SearchScope};

use super::models::model_choice;
use crate::db::{Result, Tx, bind_all};
use crate::{ids, params, record};

const MOST_BASES: usize = 10;

struct Base {
    id: String,
    number: u64,
    client: Option<String>,
    embedding: Option<(String, String)>,
    documents: u64,
    size: u64,
    /// Of its editions' ids, in part.
    checksum: u64,
}

pub fn require_bases(tx: &Tx, tenant: &str, ids: &[String]) -> Result<()> {
    if ids.len() > MOST_BASES || (1..ids.len()).any(|place| ids[..place].contains(&ids[place])) {
        let message = format!("must list at most {MOST_BASES} knowledge bases, each once");
        return Err(StoreError::invalid("knowledge_base_ids", message));
    }
    if bases(tx, tenant, ids)?.len() == ids.len() { Ok(()) } else { Err(StoreError::not_found("knowledge base")) }
}

/// For after a change to `field`: no binding may then list a base of another client than its agents'.
pub fn require_clients_agree(tx: &Tx, tenant: &str, field: &str) -> Result<()> {
    let sql = "SELECT b.name AS binding, k.name AS base, k.client FROM knowledge_bases k
        JOIN agent_bindings b ON b.tenant_id = k.tenant_id AND b.knowledge_base_ids LIKE '%' || k.id || '%'
        JOIN agent_versions v ON v.id IN (b.version_id, b.rollout_version_id) JOIN agents a ON a.id = v.agent_id
        WHERE k.tenant_id = ?1 AND k.client IS NOT NULL AND k.client IS DISTINCT FROM a.client LIMIT 1";
    let clash = tx
        .first(sql, params![tenant], |row| Ok([row.get::<String>("binding")?, row.get("base")?, row.get("client")?]))?;
    clash.map_or(Ok(()), |[binding, base, client]| {
        let cause = format!("would give the binding `{binding}` the knowledge base `{base}` of the client `{client}`, and its agent is not that client's");
        Err(StoreError::invalid(field, cause))
    })
}

pub fn fits_in_prompt(documents: u64, size: u64) -> bool {
    documents * FRAME_BYTES + size <= PROMPT_BYTES
}

/// `client` is that of the agent that answers, which in a chat may not be the binding's own.
pub fn knowledge_plan(tx: &Tx, tenant: &str, ids: &[String], client: Option<String>) -> Result<Option<KnowledgePlan>> {
    let mut bases = bases(tx, tenant, ids)?;
    bases.retain(|base| base.documents > 0 && (base.client.is_none() || base.client == client));
    if bases.is_empty() {
        return Ok(None);
    }
    let (mut documents, mut size) = (0, 0);
    let fits = |base: &&Base| {
        let fits = fits_in_prompt(documents + base.documents, size + base.size);
        if fits {
            (documents, size) = (documents + base.documents, size + base.size);
        }
        fits
    };
    let whole = Vec::from_iter(bases.iter().filter(fits).map(|base| base.number));
    let stamp =
        String::from_iter(bases.iter().map(|base| format!("{} {} {} ", base.id, base.documents, base.checksum)));
    Ok(Some(KnowledgePlan {
        searched: (whole.len() < bases.len()).then(|| scope(tx, tenant, bases)).transpose()?,
        whole: if whole.is_empty() { Vec::new() } else { whole_documents(tx, &whole)? },
        stamp: ids::fingerprint(&stamp)[..8].to_owned(),
    }))
}

pub fn search_scope(tx: &Tx, tenant: &str, base_id: String) -> Result<SearchScope> {
    let bases = bases(tx, tenant, &[base_id])?;
    if bases.is_empty() { Err(StoreError::not_found("knowledge base")) } else { scope(tx, tenant, bases) }
}

fn scope(tx: &Tx, tenant: &str, bases: Vec<Base>) -> Result<SearchScope> {
    let models = bases.iter().filter(|base| base.documents > 0).filter_map(|base| base.embedding.as_ref());
    let choices = std::collections::BTreeSet::from_iter(models).into_iter();
    let embeddings =
        choices.map(|(provider, model)| model_choice(tx, tenant, provider, model)).collect::<Result<_>>()?;
    Ok(SearchScope { base_ids: bases.into_iter().map(|base| base.id).collect(), embeddings })
}

/// In the order of `ids`.
fn bases(tx: &Tx, tenant: &str, ids: &[String]) -> Result<Vec<Base>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let mut params = params![tenant];
    let sql = format!(
        "SELECT k.id, k.number, k.client, k.embedding_provider, k.embedding_model, COUNT(e.id) AS documents,
             CAST(COALESCE(SUM(e.size), 0) AS BIGINT) AS size, CAST(COALESCE(SUM(e.id % 1000000007), 0) AS BIGINT) AS checksum
         FROM knowledge_bases k LEFT JOIN editions e ON e.base_number = k.number AND e.stage = 'live'
         WHERE k.tenant_id = ?1 AND k.id IN ({}) GROUP BY k.id",
        bind_all(&mut params, ids)
    );
    let mut bases = tx.all(&sql, params, |row| {
        let embedding = Option::zip(row.get("embedding_provider")?, row.get("embedding_model")?);
        Ok(record!(row, Base { id, number, client, embedding: embedding, documents, size, checksum }))
    })?;
    bases.sort_by_key(|base| ids.iter().position(|id| *id == base.id));
    Ok(bases)
}

/// A text that fits in a prompt has one part.
fn whole_documents(tx: &Tx, base_numbers: &[u64]) -> Result<Vec<WholeDocument>> {
    let mut params = Vec::new();
    let sql = format!(
        "SELECT d.id, d.title, p.content FROM editions e JOIN documents d ON d.id = e.document_id
         JOIN edition_parts p ON p.edition = e.id AND p.place = 0
         WHERE e.base_number IN ({}) AND e.stage = 'live' AND e.size <= {PROMPT_BYTES} ORDER BY d.id",
        bind_all(&mut params, base_numbers)
    );
    tx.all(&sql, params, |row| {
        let bytes = BASE64_STANDARD.decode(row.get::<String>("content")?).unwrap_or_default();
        Ok(record!(row, WholeDocument { id, title, text: String::from_utf8_lossy(&bytes).into_owned() }))
    })
}
