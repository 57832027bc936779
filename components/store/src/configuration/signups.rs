use recado_conversation::calendar::DAY;
use recado_types::common::{Page, StoreError, Timestamp};

use super::table::{Table, edit};
use super::{phone_numbers, tokens};
use crate::db::{self, Result, Tx};
use crate::exports::phone_numbers::{PhoneNumberDraft, PhoneNumberPatch};
use crate::exports::signups::{Guest, Invitation, Link, LinkPage};
use crate::{Store, ids, params, record};

const LASTS: Timestamp = 7 * DAY;
const MOST_LINKS: usize = 100;

const LINKS: Table<Link> = Table {
    kind: "signup link",
    name: "signup_links",
    select: "SELECT id, name, phone_number_id, expires_at, created_at FROM signup_links r",
    read: |row| Ok(record!(row, Link { id, name, phone_number_id, expires_at, created_at })),
    id: |link| &link.id,
};

fn save_number(tx: &Tx, invitation: &Invitation, mut draft: PhoneNumberDraft, on_business_app: bool) -> Result<()> {
    let (tenant, link) = (&invitation.tenant, LINKS.get(tx, &invitation.tenant, &invitation.link_id)?);
    let sql = "SELECT id FROM phone_numbers WHERE tenant_id = ?1 AND (external_id = ?2 OR number_key = ?3)";
    let known: Option<String> =
        tx.value(sql, params![tenant, draft.external_id, phone_numbers::key_of(&draft.number)?])?;
    if link.phone_number_id.is_some() && link.phone_number_id != known {
        return Err(StoreError::conflict(
            "already_used",
            "This link has been used for another number. Ask for a new one.",
        ));
    }
    draft.verify_token = tokens::new("verify")?;
    let id = match known {
        None => phone_numbers::create(tx, tenant, draft)?,
        Some(id) => phone_numbers::update(tx, tenant, &id, renewal(draft)).map(|()| id)?,
    };
    let sql = "UPDATE phone_numbers SET by_signup = 1, claimed_at = ?2, on_business_app = ?3 WHERE id = ?1";
    tx.run(sql, params![id, tx.now, on_business_app])?;
    tx.run("UPDATE signup_links SET phone_number_id = ?2 WHERE id = ?1", params![link.id, id])
}

/// What the tenant has set stays.
fn renewal(draft: PhoneNumberDraft) -> PhoneNumberPatch {
    PhoneNumberPatch {
        number: Some(draft.number),
        external_id: Some(draft.external_id),
        api_base_url: Some(draft.api_base_url),
        access_token: Some(draft.access_token),
        app_secret: Some(draft.app_secret),
        verify_token: Some(draft.verify_token),
        account_id: Some(draft.extras.account_id),
        messaging_account_id: Some(draft.extras.messaging_account_id),
        rates: None,
        messages_per_second: None,
    }
}

impl Guest for Store {
    async fn create(tenant: String, name: Option<String>) -> Result<(Link, String)> {
        let (id, token) = (ids::new("sgn"), tokens::new("signup")?);
        edit(&tenant, |tx| {
            tx.run("DELETE FROM signup_links WHERE tenant_id = ?1 AND expires_at <= ?2", params![tenant, tx.now])?;
            LINKS.require_room(tx, &tenant, MOST_LINKS)?;
            tx.run(
                "INSERT INTO signup_links (id, tenant_id, name, token_hash, is_used, expires_at, created_at)
                 VALUES (?1, ?2, ?3, ?4, 0, ?5, ?6)",
                params![id, tenant, name, tokens::hash(&token), tx.now + LASTS, tx.now],
            )?;
            Ok((LINKS.get(tx, &tenant, &id)?, token))
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<Link> {
        db::read(|tx| LINKS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<LinkPage> {
        let (items, next_cursor) = db::read(|tx| LINKS.page(tx, &tenant, &[], &page)).await?;
        Ok(LinkPage { items, next_cursor })
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| LINKS.delete(tx, &tenant, &id)).await
    }

    async fn open(token: String) -> Result<Invitation> {
        let sql = "SELECT l.tenant_id AS tenant, l.id AS link_id, COALESCE(l.name, n.name) AS name
            FROM signup_links l JOIN tenants n ON n.id = l.tenant_id WHERE l.token_hash = ?1 AND l.is_used = 0 AND l.expires_at > ?2";
        let found = db::read(|tx| {
            tx.first(sql, params![tokens::hash(&token), tx.now], |row| {
                Ok(record!(row, Invitation { tenant, link_id, name }))
            })
        });
        found.await?.ok_or_else(|| LINKS.missing())
    }

    async fn save_number(invitation: Invitation, draft: PhoneNumberDraft, on_business_app: bool) -> Result<()> {
        edit(&invitation.tenant, |tx| save_number(tx, &invitation, draft, on_business_app)).await
    }

    async fn use_up(Invitation { tenant, link_id, .. }: Invitation) -> Result<()> {
        let sql = "UPDATE signup_links SET is_used = 1 WHERE tenant_id = ?1 AND id = ?2";
        db::write(&tenant, |tx| tx.run(sql, params![tenant, link_id])).await
    }
}
