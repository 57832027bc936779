//! The copy of each number's templates.

use recado_channels::Kind;
use recado_types::common::{Page, StoreError, Timestamp};
use recado_types::incoming::TemplateChange;
use recado_types::sending::Template;
use serde_json::json;

use super::phone_numbers::NUMBERS;
use super::table::edit;
use super::{channel_access, number_to_write_from};
use crate::db::{self, Filter, Result, Row, Tx};
use crate::exports::templates::{Catalogue, Guest, Sender, TemplatePage};
use crate::{Store, events, params, record};

fn read(row: &mut Row) -> Result<Template> {
    Ok(record!(row, Template { id, name, language, status, category, components, reason }))
}

fn find(tx: &Tx, number_id: &str, name: &str, language: &str) -> Result<Option<Template>> {
    tx.first(
        "SELECT * FROM templates WHERE number_id = ?1 AND name = ?2 AND language = ?3",
        params![number_id, name, language],
        read,
    )
}

/// A template that cannot be read counts as unknown, and then the channel judges it.
pub fn catalogue<'a>(tx: &'a Tx, number_id: &'a str) -> impl Fn(&str, &str) -> Option<Template> + 'a {
    move |name, language| find(tx, number_id, name, language).ok().flatten()
}

fn save(tx: &Tx, tenant: &str, number_id: &str, new: &Template) -> Result<()> {
    let Template { id, name, language, status, category, components, reason } = new;
    let sql = "SELECT status FROM templates WHERE number_id = ?1 AND name = ?2 AND language = ?3";
    if let Some(previous) = tx.value::<String>(sql, params![number_id, name, language])?.filter(|old| old != status) {
        let properties = json!({
            "phone_number_id": number_id, "template_id": id, "name": name, "language": language,
            "status": status, "previous_status": previous, "reason": reason,
        });
        events::emit(tx, tenant, None, None, "template.status_changed", properties)?;
    }
    tx.run(
        "INSERT INTO templates (number_id, name, language, id, status, category, components, reason, read_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (number_id, name, language)
         DO UPDATE SET id = ?4, status = ?5, category = ?6, components = ?7, reason = ?8, read_at = ?9",
        params![number_id, name, language, id, status, category, components, reason, tx.now],
    )
}

/// Only of one that the number's own token has read: anyone can claim an account's id.
pub fn note_template_change(tx: &Tx, tenant: &str, number_id: &str, change: &TemplateChange) -> Result<()> {
    let Some(old) = find(tx, number_id, &change.name, &change.language)?.filter(|old| old.id == change.id) else {
        return Ok(());
    };
    let TemplateChange { status, category, reason, .. } = change.clone();
    let reason = if status.is_some() { reason } else { old.reason };
    let (status, category) = (status.unwrap_or(old.status), category.unwrap_or(old.category));
    save(tx, tenant, number_id, &Template { status, category, reason, ..old })
}

fn number_of(tx: &Tx, tenant: &str, sender: Sender) -> Result<Option<String>> {
    match sender {
        Sender::Number(id) => Ok(Some(id)),
        Sender::Binding(id) => number_to_write_from(tx, tenant, &id).map(Some),
        Sender::Thread(id) => {
            let sql = "SELECT CASE WHEN channel = ?3 THEN channel_id END FROM threads WHERE id = ?1 AND tenant_id = ?2";
            tx.value(sql, params![id, tenant, Kind::WhatsApp.name()])?.ok_or_else(|| StoreError::not_found("thread"))
        }
    }
}

impl Guest for Store {
    async fn open(tenant: String, sender: Sender, name: Option<String>) -> Result<Option<Catalogue>> {
        db::read(|tx| {
            let Some(number_id) = number_of(tx, &tenant, sender)? else { return Ok(None) };
            let access = channel_access(tx, &tenant, &number_id)?;
            let sql = "SELECT * FROM templates WHERE number_id = ?1 AND name = ?2";
            let named = tx.all(sql, params![number_id, name], |row| Ok((read(row)?, row.get("read_at")?)))?;
            Ok(Some(Catalogue { number_id, access, named }))
        })
        .await
    }

    async fn save(tenant: String, number_id: String, found: Vec<Template>) -> Result<()> {
        edit(&tenant, |tx| {
            NUMBERS.require(tx, &tenant, &number_id)?;
            found.iter().try_for_each(|template| save(tx, &tenant, &number_id, template))
        })
        .await
    }

    async fn prune(tenant: String, number_id: String, name: Option<String>, began_at: Timestamp) -> Result<()> {
        let filter = Filter::new("number_id = ?", &number_id).and("name = ?", name).and("read_at < ?", Some(began_at));
        edit(&tenant, |tx| {
            NUMBERS.require(tx, &tenant, &number_id)?;
            tx.run(&format!("DELETE FROM templates WHERE {}", filter.sql), filter.values)
        })
        .await
    }

    async fn list(
        tenant: String,
        number_id: String,
        status: Option<String>,
        name: Option<String>,
        page: Page,
    ) -> Result<TemplatePage> {
        let mut filter = Filter::new("number_id = ?", &number_id).and("status = ?", status).and("name = ?", name);
        if let Some(cursor) = &page.cursor {
            let after = cursor
                .rsplit_once('.')
                .ok_or_else(|| StoreError::invalid("cursor", "is not a next_cursor of this list"))?;
            filter = filter.and_pair("(name, language) >", after.0, after.1);
        }
        let sql =
            format!("SELECT * FROM templates WHERE {} ORDER BY name, language LIMIT {}", filter.sql, page.limit + 1);
        let found =
            db::read(|tx| NUMBERS.require(tx, &tenant, &number_id).and_then(|()| tx.all(&sql, filter.values, read)))
                .await?;
        let (items, next_cursor) = db::cut_page(found, &page, |last| format!("{}.{}", last.name, last.language));
        Ok(TemplatePage { items, next_cursor })
    }
}
