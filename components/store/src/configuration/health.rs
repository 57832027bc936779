use crate::db::{self, Result};
use crate::{Store, exports::health::Guest, params};

impl Guest for Store {
    async fn probe() -> Result<()> {
        db::write(db::OPERATOR, |tx| tx.run("UPDATE deployment SET probed_at = ?1", params![tx.now])).await
    }
}
