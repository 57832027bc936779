use recado_config::mask::Stored;
use recado_config::{origin, slug};
use recado_types::common::{Page, StoreError};

use super::alerts::require_no_alert;
use super::connections::CONNECTIONS;
use super::sealed::TOOL_SECRETS;
use super::secrets::Secrets;
use super::table::{Table, edit, require_unreferenced};
use crate::db::{self, Json, Name, Result, Tx};
use crate::exports::tools::{Guest, ImportOutcome, Tool, ToolDraft, ToolFilter, ToolPage};
use crate::{Store, ids, params, record};

macro_rules! select_tools {
    ($revision:literal) => {
        concat!(
            "SELECT r.id, r.slug, v.name, v.description, r.client, v.revision, v.format, v.written, v.declaration,
                 v.secret_names, v.connection_ids, r.source_key, r.created_at, v.created_at AS updated_at
             FROM tools r JOIN tool_revisions v ON v.tool_id = r.id AND v.revision = ",
            $revision
        )
    };
}

pub const TOOLS: Table<Tool> = Table {
    kind: "tool",
    name: "tools",
    select: select_tools!("r.revision"),
    read: |row| {
        Ok(record!(
            row,
            Tool {
                id,
                slug,
                name,
                description,
                client,
                revision,
                format: row.name("format")?,
                written,
                declaration,
                secret_names: row.json("secret_names")?,
                connection_ids: row.json("connection_ids")?,
                source_key,
                created_at,
                updated_at,
            }
        ))
    },
    id: |tool| &tool.id,
};

const LISTING_VERSIONS: &str = "SELECT 'version', v.id, a.name || ' v' || v.number
    FROM version_tools l JOIN agent_versions v ON v.id = l.version_id JOIN agents a ON a.id = v.agent_id
    WHERE l.tenant_id = ?1 AND l.tool_id = ?2";

impl Guest for Store {
    async fn create(tenant: String, draft: ToolDraft) -> Result<Tool> {
        edit(&tenant, |tx| save(tx, &tenant, None, &draft)).await
    }

    async fn get(tenant: String, id: String, revision: Option<u32>) -> Result<Tool> {
        db::read(|tx| match revision {
            None => TOOLS.get(tx, &tenant, &id),
            Some(revision) => {
                let sql = select_tools!("?3 WHERE r.tenant_id = ?1 AND r.id = ?2");
                tx.first(sql, params![tenant, id, revision], TOOLS.read)?.ok_or_else(|| TOOLS.missing())
            }
        })
        .await
    }

    async fn list(tenant: String, filter: ToolFilter, page: Page) -> Result<ToolPage> {
        let filters = [("r.slug", filter.slug), ("r.client", filter.client)];
        let (items, next_cursor) = db::read(|tx| TOOLS.page(tx, &tenant, &filters, &page)).await?;
        Ok(ToolPage { items, next_cursor })
    }

    async fn revise(tenant: String, id: String, based_on: u32, draft: ToolDraft) -> Result<Tool> {
        edit(&tenant, |tx| {
            let old = TOOLS.get(tx, &tenant, &id)?;
            if old.revision != based_on {
                let message = format!("The tool was edited meanwhile, and is now at revision {}.", old.revision);
                return Err(StoreError::conflict("stale_revision", message));
            }
            save(tx, &tenant, Some(&old), &draft)
        })
        .await
    }

    async fn import_all(tenant: String, drafts: Vec<ToolDraft>, dry_run: bool) -> Result<Vec<ImportOutcome>> {
        edit(&tenant, |tx| {
            // A dry run does the same work, so that it foresees drafts that clash with each other.
            tx.run("SAVEPOINT before_import", params![])?;
            let outcomes = drafts.into_iter().map(|draft| import(tx, &tenant, draft).or_else(refusal));
            let outcomes = outcomes.collect::<Result<_>>()?;
            if dry_run {
                tx.run("ROLLBACK TO SAVEPOINT before_import", params![])?;
            }
            Ok(outcomes)
        })
        .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            require_unreferenced(tx, "The tool is still listed by", LISTING_VERSIONS, params![tenant, id])?;
            require_no_alert(tx, &tenant, &TOOLS.get(tx, &tenant, &id)?.slug)?;
            TOOLS.delete(tx, &tenant, &id)
        })
        .await
    }
}

fn import(tx: &Tx, tenant: &str, mut draft: ToolDraft) -> Result<ImportOutcome> {
    let old = draft.source_key.as_ref().map(|key| TOOLS.find(tx, tenant, "r.source_key", key)).transpose()?;
    let Some(old) = old.flatten() else { return save(tx, tenant, None, &draft).map(ImportOutcome::Created) };
    draft.slug.clone_from(&old.slug);
    draft.client = draft.client.or_else(|| old.client.clone());
    let unchanged = (&draft.name, &draft.description, &draft.client) == (&old.name, &old.description, &old.client)
        && (&draft.written, &draft.declaration) == (&old.written, &old.declaration)
        && secrets(tx, tenant, Some(&old), &draft)? == stored_secrets(tx, tenant, &old)?;
    if unchanged {
        return Ok(ImportOutcome::Unchanged(old));
    }
    save(tx, tenant, Some(&old), &draft).map(ImportOutcome::Updated)
}

/// One draft's fault leaves that draft out. Anything else fails the import.
fn refusal(error: StoreError) -> Result<ImportOutcome> {
    match error {
        StoreError::Conflict(conflict) => Ok(ImportOutcome::Refused(conflict.message)),
        StoreError::Invalid(errors) => {
            let reasons: Vec<_> = errors.iter().map(|error| format!("{} {}", error.field, error.message)).collect();
            Ok(ImportOutcome::Refused(reasons.join("; ")))
        }
        StoreError::NotFound(_) | StoreError::Unavailable(_) => Err(error),
    }
}

/// Every check comes before the first write, since an import goes on after a refusal.
fn save(tx: &Tx, tenant: &str, old: Option<&Tool>, draft: &ToolDraft) -> Result<Tool> {
    let (id, revision) = old.map_or_else(|| (ids::new("tool"), 1), |old| (old.id.clone(), old.revision + 1));
    slug::check_tool(&draft.slug).map_err(|message| StoreError::invalid("slug", message))?;
    for connection_id in &draft.connection_ids {
        CONNECTIONS.require(tx, tenant, connection_id)?;
    }
    TOOLS.require_unique(tx, tenant, &id, ("slug", "slug"), &draft.slug)?;
    if let Some(source_key) = &draft.source_key {
        TOOLS.require_unique(tx, tenant, &id, ("source", "source_key"), source_key)?;
    }
    if let Some(old) = old {
        require_versions_keep_working(tx, tenant, old, draft)?;
        if old.slug != draft.slug {
            require_no_alert(tx, tenant, &old.slug)?;
        }
    }
    let secrets = secrets(tx, tenant, old, draft)?;
    let sealed = secrets.seal(tx, tenant, TOOL_SECRETS)?;

    tx.run(
        "INSERT INTO tools (id, tenant_id, slug, client, source_key, revision, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT (id) DO UPDATE SET slug = ?3, client = ?4, source_key = COALESCE(?5, tools.source_key), revision = ?6",
        params![id, tenant, draft.slug, draft.client, draft.source_key, revision, tx.now],
    )?;
    tx.run(
        "INSERT INTO tool_revisions (id, tenant_id, tool_id, revision, name, description, format, written, declaration,
             connection_ids, secret_names, sealed_secrets, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)",
        params![
            revision_id(&id, revision),
            tenant,
            id,
            revision,
            draft.name,
            draft.description,
            Name(draft.format),
            draft.written,
            draft.declaration,
            Json(&draft.connection_ids),
            Json(secrets.names()),
            sealed,
            tx.now,
        ],
    )?;
    TOOLS.get(tx, tenant, &id)
}

fn require_versions_keep_working(tx: &Tx, tenant: &str, old: &Tool, draft: &ToolDraft) -> Result<()> {
    if draft.slug != old.slug {
        let refusal = "The slug cannot change while these list it";
        require_unreferenced(tx, refusal, LISTING_VERSIONS, params![tenant, old.id])?;
    }
    let Some(client) = &draft.client else { return Ok(()) };
    require_unreferenced(
        tx,
        &format!("The tool cannot belong to the client `{client}` while other agents list it"),
        &format!("{LISTING_VERSIONS} AND a.client IS DISTINCT FROM ?3"),
        params![tenant, old.id, client],
    )
}

/// The draft's secrets, with the last revision's in place of masks.
fn secrets(tx: &Tx, tenant: &str, old: Option<&Tool>, draft: &ToolDraft) -> Result<Secrets> {
    let stored = old.map(|old| stored_secrets(tx, tenant, old)).transpose()?.unwrap_or_default();
    let stays = old.is_none_or(|old| origin::stays_within(&old.declaration, &draft.declaration));
    let resolved = draft.secrets.iter().map(|secret| {
        let field = format!("secrets.{}", secret.name);
        let value = Stored::new(stored.get(&secret.name), stays).resolve(&field, Some(&secret.value));
        value.map(|value| (secret.name.clone(), value)).map_err(|error| StoreError::Invalid(vec![error]))
    });
    resolved.collect::<Result<_>>().map(Secrets)
}

fn stored_secrets(tx: &Tx, tenant: &str, tool: &Tool) -> Result<Secrets> {
    Secrets::open(tx, tenant, TOOL_SECRETS, TOOL_SECRETS.load(tx, tenant, &revision_id(&tool.id, tool.revision))?)
}

fn revision_id(tool_id: &str, revision: u32) -> String {
    format!("{tool_id}@{revision}")
}
