use recado_types::common::{IfMatch, Page};

use super::{documents, editions};
use crate::configuration::{
    Table, edit, fits_in_prompt, require_clients_agree, require_provider, require_unreferenced,
};
use crate::db::{self, Result, Row, Tx};
use crate::exports::knowledge_bases::{Base, BasePage, BasePatch, BaseSettings, Guest, ModelName};
use crate::{Store, ids, params, record};

const MOST_BASES: usize = 500;

pub const BASES: Table<Base> = Table {
    kind: "knowledge base",
    name: "knowledge_bases",
    select: "SELECT r.*,
            (SELECT COUNT(*) FROM documents WHERE base_id = r.id AND status = 'processing') AS processing,
            (SELECT COUNT(*) FROM documents WHERE base_id = r.id AND status = 'ready') AS ready,
            (SELECT COUNT(*) FROM documents WHERE base_id = r.id AND status = 'failed') AS failed,
            (SELECT COUNT(*) FROM editions WHERE base_number = r.number AND stage = 'live') AS in_use,
            (SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM editions WHERE base_number = r.number AND stage = 'live') AS size
        FROM knowledge_bases r",
    read: |row| {
        let (embedding, pdf_model, size) = (model_name(row, "embedding")?, model_name(row, "pdf")?, row.get("size")?);
        let settings = record!(row, BaseSettings { name, client, embedding: embedding, pdf_model: pdf_model });
        let fits = fits_in_prompt(row.get("in_use")?, size);
        Ok(record!(
            row,
            Base { id, settings: settings, processing, ready, failed, text_bytes: size, fits_in_prompt: fits, created_at, updated_at }
        ))
    },
    id: |base| &base.id,
};

pub fn model_name(row: &mut Row, prefix: &str) -> Result<Option<ModelName>> {
    let names = Option::zip(row.get(&format!("{prefix}_provider"))?, row.get(&format!("{prefix}_model"))?);
    Ok(names.map(|(provider, model)| ModelName { provider, model }))
}

fn save(
    tx: &Tx,
    tenant: &str,
    id: &str,
    BaseSettings { name, client, embedding, pdf_model }: &BaseSettings,
) -> Result<()> {
    BASES.require_unique_name(tx, tenant, id, name)?;
    let mut values = params![id, tenant, editions::new_number(tx), tx.now, name, client];
    for (field, named) in [("embedding.provider", embedding.as_ref()), ("pdf_model.provider", pdf_model.as_ref())] {
        named.map(|named| require_provider(tx, tenant, field, &named.provider)).transpose()?;
        values.extend(params![named.map(|named| &named.provider), named.map(|named| &named.model)]);
    }
    tx.run(
        "INSERT INTO knowledge_bases (id, tenant_id, number, created_at, updated_at, name, client, embedding_provider,
             embedding_model, pdf_provider, pdf_model)
         VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
         ON CONFLICT (id) DO UPDATE SET updated_at = ?4, name = ?5, client = ?6, embedding_provider = ?7,
             embedding_model = ?8, pdf_provider = ?9, pdf_model = ?10",
        values,
    )
}

impl Guest for Store {
    async fn create(tenant: String, settings: BaseSettings) -> Result<Base> {
        edit(&tenant, |tx| {
            let id = ids::new("kb");
            BASES.require_room(tx, &tenant, MOST_BASES)?;
            save(tx, &tenant, &id, &settings)?;
            BASES.get(tx, &tenant, &id)
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<Base> {
        db::read(|tx| BASES.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<BasePage> {
        let (items, next_cursor) = db::read(|tx| BASES.page(tx, &tenant, &[], &page)).await?;
        Ok(BasePage { items, next_cursor })
    }

    async fn update(tenant: String, id: String, patch: BasePatch, if_match: IfMatch) -> Result<Base> {
        BASES
            .edit(&tenant, &id, &if_match, |tx| {
                let old = BASES.get(tx, &tenant, &id)?.settings;
                let new = BaseSettings {
                    name: patch.name.unwrap_or(old.name),
                    client: patch.client.unwrap_or(old.client),
                    embedding: patch.embedding.unwrap_or(old.embedding.clone()),
                    pdf_model: patch.pdf_model.unwrap_or(old.pdf_model.clone()),
                };
                save(tx, &tenant, &id, &new)?;
                require_clients_agree(tx, &tenant, "client")?;
                if new.embedding != old.embedding {
                    documents::make_due(tx, "base_id = ?1", &id)?;
                } else if new.pdf_model != old.pdf_model {
                    documents::make_due(tx, "base_id = ?1 AND status <> 'ready'", &id)?;
                }
                BASES.get(tx, &tenant, &id)
            })
            .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            BASES.require(tx, &tenant, &id)?;
            let bindings = "SELECT 'binding', id, name FROM agent_bindings
                WHERE tenant_id = ?1 AND knowledge_base_ids LIKE '%' || ?2 || '%'";
            require_unreferenced(tx, "The knowledge base is still listed by", bindings, params![tenant, id])?;
            editions::void(tx, "base_number = (SELECT number FROM knowledge_bases WHERE id = ?1)", params![id])?;
            tx.run("DELETE FROM timers WHERE subject IN (SELECT id FROM documents WHERE base_id = ?1)", params![id])?;
            BASES.delete(tx, &tenant, &id)
        })
        .await?;
        editions::sweep(&tenant).await;
        Ok(())
    }
}
