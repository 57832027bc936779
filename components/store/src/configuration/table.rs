//! What every kind of a tenant's record does alike. There is no way here to reach a record without its tenant.

use recado_types::common::{Page, RecordInTheWay, StoreError, Timestamp};

use crate::db::{self, Result, Row, Tx, Value, bind};
use crate::params;

pub struct Table<T> {
    /// As errors name it.
    pub kind: &'static str,
    pub name: &'static str,
    /// Up to the `WHERE`, with the table as `r`.
    pub select: &'static str,
    pub read: fn(&mut Row) -> Result<T>,
    pub id: fn(&T) -> &String,
}

/// Runs a change to a tenant's configuration. They take turns, so what one has checked still holds when it commits.
pub async fn edit<T>(tenant: &str, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    db::write(tenant, |tx| require_tenant(tx, tenant).and_then(|()| work(tx))).await
}

/// As `edit`, for taking access away. A tenant that has been exported allows it, since it can still be read.
pub async fn withdraw(tenant: &str, work: impl FnOnce(&Tx) -> Result<()>) -> Result<()> {
    let work = |tx: &Tx| require_tenant(tx, tenant).and_then(|()| work(tx));
    db::write_despite_pause(&[tenant], |tx| match db::pauses::is_exported(tx, tenant)? {
        true => work(tx).map(Ok),
        false => db::pauses::unless_paused(tx, tenant, false, work),
    })
    .await?
}

pub fn require_tenant(tx: &Tx, tenant: &str) -> Result<()> {
    let exists = tx.any("SELECT 1 FROM tenants WHERE id = ?1 AND is_whole = 1", params![tenant])?;
    exists.then_some(()).ok_or_else(|| StoreError::not_found("tenant"))
}

impl<T> Table<T> {
    pub fn missing(&self) -> StoreError {
        StoreError::not_found(self.kind)
    }

    /// As `edit`, for a record that must be as its editor saw it.
    pub async fn edit<R>(
        &self,
        tenant: &str,
        id: &str,
        if_match: &[Timestamp],
        work: impl FnOnce(&Tx) -> Result<R>,
    ) -> Result<R> {
        edit(tenant, |tx| self.require_match(tx, tenant, id, if_match).and_then(|()| work(tx))).await
    }

    pub fn require_match(&self, tx: &Tx, tenant: &str, id: &str, if_match: &[Timestamp]) -> Result<()> {
        if if_match.is_empty() {
            return Ok(());
        }
        let sql = format!("SELECT updated_at FROM {} WHERE tenant_id = ?1 AND id = ?2", self.name);
        StoreError::require_match(if_match, tx.value(&sql, params![tenant, id])?.ok_or_else(|| self.missing())?)
    }

    pub fn get(&self, tx: &Tx, tenant: &str, id: &str) -> Result<T> {
        self.find(tx, tenant, "r.id", id)?.ok_or_else(|| self.missing())
    }

    pub fn find(&self, tx: &Tx, tenant: &str, column: &'static str, value: &str) -> Result<Option<T>> {
        tx.first(
            &format!("{} WHERE r.tenant_id = ?1 AND {column} = ?2", self.select),
            params![tenant, value],
            self.read,
        )
    }

    pub fn require(&self, tx: &Tx, tenant: &str, id: &str) -> Result<()> {
        let sql = format!("SELECT 1 FROM {} WHERE tenant_id = ?1 AND id = ?2", self.name);
        if tx.any(&sql, params![tenant, id])? { Ok(()) } else { Err(self.missing()) }
    }

    pub fn require_room(&self, tx: &Tx, tenant: &str, most: usize) -> Result<()> {
        let count =
            tx.value::<u32>(&format!("SELECT COUNT(*) FROM {} WHERE tenant_id = ?1", self.name), params![tenant])?;
        if count.unwrap_or(0) as usize >= most {
            return Err(StoreError::conflict(
                "full",
                format!("A tenant can have {most} {}s. Delete one first.", self.kind),
            ));
        }
        Ok(())
    }

    /// One page, oldest first, and the next cursor. A filter is a column and the value that it must have, if any.
    pub fn page(
        &self,
        tx: &Tx,
        tenant: &str,
        filters: &[(&'static str, Option<String>)],
        page: &Page,
    ) -> Result<(Vec<T>, Option<String>)> {
        let mut sql = format!("{} WHERE r.tenant_id = ?1 AND r.id > ?2", self.select);
        let mut params = params![tenant, id_cursor(page)?, u64::from(page.limit) + 1];
        for (column, value) in filters.iter().filter(|(_, value)| value.is_some()) {
            sql += &format!(" AND {column} = {}", bind(&mut params, value));
        }
        let rows = tx.all(&(sql + " ORDER BY r.id LIMIT ?3"), params, self.read)?;
        Ok(db::cut_page(rows, page, |row| (self.id)(row).clone()))
    }

    pub fn delete(&self, tx: &Tx, tenant: &str, id: &str) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE tenant_id = ?1 AND id = ?2 RETURNING 1", self.name);
        if tx.any(&sql, params![tenant, id])? { Ok(()) } else { Err(self.missing()) }
    }

    /// Fails if a record other than `id` has `value` in `column`, which the API calls `field`.
    pub fn require_unique(
        &self,
        tx: &Tx,
        tenant: &str,
        id: &str,
        (field, column): (&str, &'static str),
        value: &str,
    ) -> Result<()> {
        let sql = format!("SELECT id FROM {} WHERE tenant_id = ?1 AND {column} = ?2 AND id <> ?3", self.name);
        match tx.value::<String>(&sql, params![tenant, value, id])? {
            Some(other) => Err(self.duplicate(tx, other, &format!("already has the {field} `{value}`."))?),
            None => Ok(()),
        }
    }

    /// The refusal that names the record `id`, of which it says `fault`.
    pub fn duplicate(&self, tx: &Tx, id: String, fault: &str) -> Result<StoreError> {
        let label = match self.name {
            "tools" => "slug",
            "phone_numbers" => "number",
            _ => "name",
        };
        let name = tx.value(&format!("SELECT {label} FROM {} WHERE id = ?1", self.name), params![id])?;
        let message = format!("The {} {id} {fault}", self.kind);
        let record = in_the_way(tx, [self.kind.to_owned(), id, name.unwrap_or_default()])?;
        Ok(StoreError::conflict_with("duplicate", message, vec![record]))
    }

    pub fn require_unique_name(&self, tx: &Tx, tenant: &str, id: &str, name: &str) -> Result<()> {
        self.require_unique(tx, tenant, id, ("name", "name"), name)
    }
}

/// Before a deletion, for reports. `named` selects the id, the tenant and the name of what goes with the record `?1`.
pub fn keep_names(tx: &Tx, named: &str, id: &str) -> Result<()> {
    tx.run(&format!("INSERT INTO former_names (id, tenant_id, name) {named}"), params![id])
}

pub fn duplicate(message: String) -> StoreError {
    StoreError::conflict("duplicate", message)
}

/// Fails with `refusal` if `referrers` selects any row. Each row is a kind, an id and a name.
pub fn require_unreferenced(tx: &Tx, refusal: &str, referrers: &str, params: Vec<Value>) -> Result<()> {
    const NAMED: usize = 10;
    let sql = format!("WITH referrers (kind, id, name) AS ({referrers}) SELECT * FROM referrers LIMIT {}", NAMED + 1);
    let mut referrers =
        tx.all(&sql, params, |row| Ok([row.get::<String>("kind")?, row.get("id")?, row.get("name")?]))?;
    if referrers.is_empty() {
        return Ok(());
    }
    let more = if referrers.len() > NAMED { ", and more" } else { "" };
    referrers.truncate(NAMED);
    let named = Vec::from_iter(referrers.iter().map(|[kind, id, name]| format!("{kind} {id} ({name})"))).join(", ");
    let records = referrers.into_iter().map(|referrer| in_the_way(tx, referrer)).collect::<Result<_>>()?;
    Err(StoreError::conflict_with("still_referenced", format!("{refusal}: {named}{more}."), records))
}

fn in_the_way(tx: &Tx, [kind, id, name]: [String; 3]) -> Result<RecordInTheWay> {
    let agent = || tx.value("SELECT agent_id FROM agent_versions WHERE id = ?1", params![id]);
    let agent_id = if kind == "version" { agent()? } else { None };
    Ok(RecordInTheWay { kind: kind.replace(' ', "_"), id, name, agent_id })
}

/// The id that a page starts after. A mangled cursor would otherwise end a list early and say nothing.
pub fn id_cursor(page: &Page) -> Result<&str> {
    match page.cursor.as_deref() {
        None => Ok(""),
        Some(id) if id.split_once('_').is_some_and(|(_, uuid)| uuid::Uuid::try_parse(uuid).is_ok()) => Ok(id),
        Some(_) => Err(StoreError::invalid("cursor", "is not a next_cursor of this list")),
    }
}
