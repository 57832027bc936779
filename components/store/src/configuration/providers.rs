use recado_config::mask::Stored;
use recado_config::origin;
use recado_types::common::{IfMatch, Page, StoreError};
use recado_types::plan::ProviderKind;

use super::sealed::PROVIDER_KEY;
use super::table::{Table, edit, require_unreferenced};
use crate::db::{self, Name, Result, Tx};
use crate::exports::providers::{Guest, Provider, ProviderDraft, ProviderPage, ProviderPatch};
use crate::{Store, ids, params, record};

pub const PROVIDERS: Table<Provider> = Table {
    kind: "provider",
    name: "llm_providers",
    select: "SELECT id, name, kind, base_url, sealed_api_key, prices, created_at, updated_at FROM llm_providers r",
    read: |row| {
        Ok(record!(
            row,
            Provider {
                id,
                name,
                kind: row.name("kind")?,
                base_url,
                has_api_key: row.get::<Option<String>>("sealed_api_key")?.is_some(),
                prices,
                created_at,
                updated_at,
            }
        ))
    },
    id: |provider| &provider.id,
};

impl Guest for Store {
    async fn create(tenant: String, mut draft: ProviderDraft) -> Result<Provider> {
        draft.api_key = api_key(Stored::Nothing, Some(&draft.api_key))?;
        edit(&tenant, |tx| save(tx, &tenant, &ids::new("prv"), &draft)).await
    }

    async fn get(tenant: String, id: String) -> Result<Provider> {
        db::read(|tx| PROVIDERS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<ProviderPage> {
        let (items, next_cursor) = db::read(|tx| PROVIDERS.page(tx, &tenant, &[], &page)).await?;
        Ok(ProviderPage { items, next_cursor })
    }

    async fn update(
        tenant: String,
        id: String,
        based_on: (ProviderKind, String),
        patch: ProviderPatch,
        if_match: IfMatch,
    ) -> Result<Option<Provider>> {
        PROVIDERS
            .edit(&tenant, &id, &if_match, |tx| {
                let old = PROVIDERS.get(tx, &tenant, &id)?;
                if (old.kind, &old.base_url) != (based_on.0, &based_on.1) {
                    return Ok(None);
                }
                if patch.name.as_ref().is_some_and(|name| *name != old.name) {
                    require_unused(tx, &tenant, &old.name, "The provider cannot be renamed while these use its name")?;
                }
                let stays = patch.base_url.as_ref().is_none_or(|url| origin::same(url, &old.base_url));
                let old_key = open_key(tx, &tenant, PROVIDER_KEY.load(tx, &tenant, &id)?)?;
                let draft = ProviderDraft {
                    name: patch.name.unwrap_or(old.name),
                    kind: patch.kind.unwrap_or(old.kind),
                    base_url: patch.base_url.unwrap_or(old.base_url),
                    api_key: match patch.api_key {
                        Some(None) => String::new(),
                        sent => api_key(Stored::new(Some(&old_key), stays), sent.flatten().as_deref())?,
                    },
                    prices: patch.prices.unwrap_or(old.prices),
                };
                save(tx, &tenant, &id, &draft).map(Some)
            })
            .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            require_unused(tx, &tenant, &PROVIDERS.get(tx, &tenant, &id)?.name, "The provider is still used by")?;
            PROVIDERS.delete(tx, &tenant, &id)
        })
        .await
    }
}

pub fn open_key(tx: &Tx, tenant: &str, sealed: Option<String>) -> Result<String> {
    sealed.map_or(Ok(String::new()), |sealed| PROVIDER_KEY.open(tx, tenant, &sealed))
}

fn api_key(stored: Stored, sent: Option<&str>) -> Result<String> {
    stored.resolve("api_key", sent).map_err(|error| StoreError::Invalid(vec![error]))
}

fn save(tx: &Tx, tenant: &str, id: &str, draft: &ProviderDraft) -> Result<Provider> {
    PROVIDERS.require_unique_name(tx, tenant, id, &draft.name)?;
    let sealed = (!draft.api_key.is_empty()).then(|| PROVIDER_KEY.seal(tx, tenant, &draft.api_key)).transpose()?;
    tx.run(
        "INSERT INTO llm_providers (id, tenant_id, name, kind, base_url, sealed_api_key, prices, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8)
         ON CONFLICT (id) DO UPDATE
         SET name = ?3, kind = ?4, base_url = ?5, sealed_api_key = ?6, prices = ?7, updated_at = ?8",
        params![id, tenant, draft.name, Name(draft.kind), draft.base_url, sealed, draft.prices, tx.now],
    )?;
    PROVIDERS.get(tx, tenant, id)
}

/// This holds for a provider named `openai` too, whose users would otherwise move to the operator's key unasked.
fn require_unused(tx: &Tx, tenant: &str, name: &str, refusal: &str) -> Result<()> {
    let users = "SELECT 'agent', id, name FROM agents WHERE tenant_id = ?1 AND provider = ?2
         UNION ALL SELECT 'version', v.id, a.name || ' v' || v.number
         FROM agent_versions v JOIN agents a ON a.id = v.agent_id
         WHERE v.tenant_id = ?1 AND ?2 IN (v.provider, v.fallback_provider)
         UNION ALL SELECT 'binding', id, name FROM agent_bindings WHERE tenant_id = ?1 AND transcription_provider = ?2
         UNION ALL SELECT 'knowledge base', id, name FROM knowledge_bases
         WHERE tenant_id = ?1 AND ?2 IN (embedding_provider, pdf_provider)";
    require_unreferenced(tx, refusal, users, params![tenant, name])
}
