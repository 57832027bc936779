use recado_conversation::calendar::DAY;
use recado_types::common::{IfMatch, Page, StoreError, Timestamp};

use crate::configuration::{Table, edit, forget_subscriptions_of, require_tenant, tokens, withdraw, withdraw_links_of};
use crate::db::{self, Name, Result, Tx};
use crate::exports::access::UserRole;
use crate::exports::users::{Guest, InvitedUser, User, UserPage};
use crate::{Store, ids, params, record};

const MOST_USERS: usize = 500;
const INVITATION_LIFE: Timestamp = 7 * DAY;
/// This link opens an account that is in use.
const RESET_LIFE: Timestamp = DAY;

pub const USERS: Table<User> = Table {
    kind: "user",
    name: "users",
    select: "SELECT id, email, name, role, CASE WHEN password_hash IS NULL THEN 0 ELSE 1 END AS has_password,
        invite_expires_at, created_at, updated_at FROM users r",
    read: |row| {
        let role = row.name("role")?;
        Ok(record!(row, User { id, email, name, role: role, has_password, invite_expires_at, created_at, updated_at }))
    },
    id: |user| &user.id,
};

fn invite(tx: &Tx, tenant: &str, id: &str, actor_id: &str) -> Result<InvitedUser> {
    let (user, token) = (USERS.get(tx, tenant, id)?, tokens::new("ri")?);
    let invite_expires_at = Some(tx.now + if user.has_password { RESET_LIFE } else { INVITATION_LIFE });
    let sql = "UPDATE users SET invite_hash = ?2, invite_expires_at = ?3, invited_by = ?4 WHERE id = ?1";
    tx.run(sql, params![id, tokens::hash(&token), invite_expires_at, actor_id])?;
    Ok(InvitedUser { user: User { invite_expires_at, ..user }, token })
}

/// A key or the operator can leave a tenant with no owner, since they can also give it one.
fn require_an_owner(tx: &Tx, tenant: &str, changed_id: &str, actor_id: &str) -> Result<()> {
    let sql = "SELECT 1 FROM users WHERE tenant_id = ?1 AND role = ?2 AND password_hash IS NOT NULL LIMIT 1";
    if changed_id == actor_id && !tx.any(sql, params![tenant, Name(UserRole::Owner)])? {
        return Err(StoreError::conflict("last_owner", "You are the only owner. Make someone else one first."));
    }
    Ok(())
}

impl Guest for Store {
    async fn create(
        tenant: String,
        email: String,
        name: String,
        role: UserRole,
        actor_id: String,
    ) -> Result<InvitedUser> {
        edit(&tenant, |tx| {
            let id = ids::new("usr");
            USERS.require_room(tx, &tenant, MOST_USERS)?;
            USERS.require_unique(tx, &tenant, &id, ("email", "email"), &email)?;
            tx.run(
                "INSERT INTO users (id, tenant_id, email, name, role, created_at, updated_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)",
                params![id, tenant, email, name, Name(role), tx.now],
            )?;
            invite(tx, &tenant, &id, &actor_id)
        })
        .await
    }

    async fn invite_again(tenant: String, id: String, actor_id: String) -> Result<InvitedUser> {
        edit(&tenant, |tx| invite(tx, &tenant, &id, &actor_id)).await
    }

    async fn get(tenant: String, id: String) -> Result<User> {
        db::read(|tx| USERS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<UserPage> {
        db::read(|tx| {
            require_tenant(tx, &tenant)?;
            let (items, next_cursor) = USERS.page(tx, &tenant, &[], &page)?;
            Ok(UserPage { items, next_cursor })
        })
        .await
    }

    async fn update(
        tenant: String,
        id: String,
        name: Option<String>,
        role: Option<UserRole>,
        actor_id: String,
        if_match: IfMatch,
    ) -> Result<User> {
        USERS
            .edit(&tenant, &id, &if_match, |tx| {
                tx.run(
                    "UPDATE users SET name = COALESCE(?3, name), role = COALESCE(?4, role), updated_at = ?5
                 WHERE tenant_id = ?1 AND id = ?2",
                    params![tenant, id, name, role.map(Name), tx.now],
                )?;
                require_an_owner(tx, &tenant, &id, &actor_id)?;
                if role.is_some_and(|role| role != UserRole::Owner) {
                    withdraw_links_of(tx, &tenant, &id)?;
                }
                USERS.get(tx, &tenant, &id)
            })
            .await
    }

    async fn delete(tenant: String, id: String, actor_id: String) -> Result<()> {
        withdraw(&tenant, |tx| {
            USERS.delete(tx, &tenant, &id)?;
            require_an_owner(tx, &tenant, &id, &actor_id)?;
            withdraw_links_of(tx, &tenant, &id)?;
            forget_subscriptions_of(tx, &tenant, &id, None)
        })
        .await
    }
}
