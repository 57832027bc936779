use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use recado_conversation::calendar::MINUTE;
use recado_types::common::{IfMatch, Page, StoreError, Timestamp};
use recado_types::conversation::LinkedFile;
use recado_types::plan::PlannedAsset;

use super::table::{Table, edit};
use super::tokens;
use crate::db::{self, Name, Result, Row, Tx};
use crate::exports::assets::{Asset, AssetPage, AssetPatch, Content, Guest};
use crate::{Store, ids, params, record};

const MOST_ASSETS: usize = 100;
const TENANT_BYTES: i64 = 100 << 20;
/// An upload that no asset has taken by then was cut off or refused.
const ABANDONED_AFTER: Timestamp = 10 * MINUTE;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
const PLANNED: &str = "name, description, file_id, filename, kind";

/// Its `url` is only the file's token, until `linked` has it.
const ASSETS: Table<Asset> = Table {
    kind: "asset",
    name: "assets",
    select: "SELECT r.*, f.filename, f.kind, f.mime, f.size, f.sha256 FROM assets r JOIN asset_files f ON f.id = r.file_id",
    read: |row| {
        let (content, url) = (content(row)?, row.get("file_id")?);
        Ok(record!(row, Asset { id, name, description, client, content: content, url: url, created_at, updated_at }))
    },
    id: |asset| &asset.id,
};

fn content(row: &mut Row) -> Result<Content> {
    Ok(record!(row, Content { filename, kind: row.name("kind")?, mime, size, sha256 }))
}

fn url(tx: &Tx, token: &str, filename: &str) -> String {
    format!("{}/v1/files/{token}/{}", tx.environment.public_url, utf8_percent_encode(filename, ESCAPED))
}

fn linked(tx: &Tx, asset: Asset) -> Asset {
    Asset { url: url(tx, &asset.url, &asset.content.filename), ..asset }
}

/// Those that `agents a` may send.
pub fn planned_column(tx: &Tx) -> String {
    let from = "(SELECT s.name, s.description, s.file_id, x.filename, x.kind FROM assets s JOIN asset_files x ON x.id = s.file_id
        WHERE s.tenant_id = a.tenant_id AND (s.client IS NULL OR s.client = a.client)) planned";
    format!("{} AS assets", tx.nested(PLANNED, from))
}

/// In one order, so that the prompt's prefix stays the same.
pub fn read_planned(tx: &Tx, row: &mut Row) -> Result<Vec<PlannedAsset>> {
    let mut assets = row.nested("assets", PLANNED, |row| {
        let [token, filename]: [String; 2] = [row.get("file_id")?, row.get("filename")?];
        let file = LinkedFile { kind: row.name("kind")?, url: url(tx, &token, &filename), filename, caption: None };
        Ok(record!(row, PlannedAsset { name, description, file: file }))
    })?;
    assets.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(assets)
}

/// One file is a whole step's work. False if there was none.
pub fn drop_an_asset(tx: &Tx, tenant: &str) -> Result<bool> {
    let one = "SELECT id FROM asset_files WHERE tenant_id = ?1 LIMIT 1";
    tx.any(&format!("DELETE FROM asset_files WHERE id = ({one}) RETURNING 1"), params![tenant])
}

fn save(tx: &Tx, tenant: &str, id: Option<String>, patch: AssetPatch) -> Result<Asset> {
    let old = id.as_ref().map(|id| ASSETS.get(tx, tenant, id)).transpose()?;
    if old.is_none() {
        ASSETS.require_room(tx, tenant, MOST_ASSETS)?;
    }
    let (id, old_token) = (id.unwrap_or_else(|| ids::new("ast")), old.as_ref().map(|old| old.url.clone()));
    let (name, description, client) = old.map(|old| (old.name, old.description, old.client)).unwrap_or_default();
    let (name, token) = (patch.name.unwrap_or(name), patch.token.or(old_token.clone()));
    ASSETS.require_unique_name(tx, tenant, &id, &name)?;
    if !tx.any("SELECT 1 FROM asset_files WHERE id = ?1 AND tenant_id = ?2", params![token, tenant])? {
        return Err(StoreError::Unavailable("an upload was swept before it ended".into()));
    }
    tx.run(
        "INSERT INTO assets (id, tenant_id, name, description, client, file_id, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7)
         ON CONFLICT (id) DO UPDATE SET name = ?3, description = ?4, client = ?5, file_id = ?6, updated_at = ?7",
        params![
            id,
            tenant,
            name,
            patch.description.unwrap_or(description),
            patch.client.unwrap_or(client),
            token,
            tx.now
        ],
    )?;
    if old_token != token {
        tx.run("DELETE FROM asset_files WHERE id = ?1", params![old_token])?;
    }
    Ok(linked(tx, ASSETS.get(tx, tenant, &id)?))
}

fn missing() -> StoreError {
    StoreError::not_found("file")
}

impl Guest for Store {
    async fn begin_upload(tenant: String, Content { filename, kind, mime, size, sha256 }: Content) -> Result<String> {
        edit(&tenant, |tx| {
            let unused =
                "tenant_id = ?1 AND created_at < ?2 AND id NOT IN (SELECT file_id FROM assets WHERE tenant_id = ?1)";
            tx.run(&format!("DELETE FROM asset_files WHERE {unused}"), params![tenant, tx.now - ABANDONED_AFTER])?;
            let used = "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM asset_files WHERE tenant_id = ?1";
            if tx.value::<i64>(used, params![tenant])?.unwrap_or(0) + i64::from(size) > TENANT_BYTES {
                let detail = format!("A tenant's assets can have {} MiB in all. Delete one first.", TENANT_BYTES >> 20);
                return Err(StoreError::conflict("full", detail));
            }
            let token = hex::encode(&tokens::random_bytes()?[..16]);
            tx.run(
                "INSERT INTO asset_files (id, tenant_id, filename, kind, mime, size, sha256, created_at)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                params![token, tenant, filename, Name(kind), mime, size, sha256, tx.now],
            )?;
            Ok(token)
        })
        .await
    }

    async fn write_part(tenant: String, token: String, place: u32, bytes: Vec<u8>) -> Result<()> {
        let sql = "INSERT INTO asset_parts (file_id, place, content) SELECT id, ?3, ?4 FROM asset_files WHERE id = ?1 AND tenant_id = ?2";
        db::write(&tenant, |tx| tx.run(sql, params![token, tenant, place, BASE64_STANDARD.encode(bytes)])).await
    }

    async fn save(tenant: String, id: Option<String>, patch: AssetPatch, if_match: IfMatch) -> Result<Asset> {
        let token = patch.token.clone();
        let saved = edit(&tenant, |tx| {
            id.iter().try_for_each(|id| ASSETS.require_match(tx, &tenant, id, &if_match))?;
            save(tx, &tenant, id, patch)
        })
        .await;
        if token.is_some() && matches!(saved, Err(StoreError::Conflict(_) | StoreError::NotFound(_))) {
            let sql = "DELETE FROM asset_files WHERE id = ?1 AND tenant_id = ?2";
            db::write(&tenant, |tx| tx.run(sql, params![token, tenant])).await?;
        }
        saved
    }

    async fn get(tenant: String, id: String) -> Result<Asset> {
        db::read(|tx| Ok(linked(tx, ASSETS.get(tx, &tenant, &id)?))).await
    }

    async fn list(tenant: String, page: Page) -> Result<AssetPage> {
        db::read(|tx| {
            let (items, next_cursor) = ASSETS.page(tx, &tenant, &[], &page)?;
            Ok(AssetPage { items: items.into_iter().map(|asset| linked(tx, asset)).collect(), next_cursor })
        })
        .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| tx.run("DELETE FROM asset_files WHERE id = ?1", params![ASSETS.get(tx, &tenant, &id)?.url]))
            .await
    }

    async fn open_file(token: String) -> Result<(String, Content)> {
        let sql = "SELECT f.* FROM asset_files f JOIN assets s ON s.file_id = f.id WHERE f.id = ?1";
        db::read(|tx| tx.first(sql, params![token], |row| Ok((row.get("tenant_id")?, content(row)?))))
            .await?
            .ok_or_else(missing)
    }

    async fn read_part(token: String, place: u32) -> Result<Vec<u8>> {
        let sql = "SELECT content FROM asset_parts WHERE file_id = ?1 AND place = ?2";
        let content = db::read(|tx| tx.value::<String>(sql, params![token, place])).await?.ok_or_else(missing)?;
        BASE64_STANDARD.decode(content).map_err(|error| StoreError::Unavailable(format!("an asset's part: {error}")))
    }
}
