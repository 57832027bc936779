use crate::db::{self, Result};
use crate::{Store, exports::health::Guest, params};

impl Guest for Store {
    async fn probe() -> Result<Vec<String>> {
        let sql = "UPDATE deployment SET probed_at = ?1 RETURNING (SELECT COUNT(*) FROM webhook_endpoints WHERE unreadable = 1)";
        let unreadable = db::write(db::OPERATOR, |tx| tx.value::<u32>(sql, params![tx.now])).await?;
        let warn = |count| {
            format!("No encryption_key opens the secret of {count} webhook endpoint(s), so their events are held.")
        };
        Ok(unreadable.filter(|count| *count > 0).map(warn).into_iter().collect())
    }
}
