/// A prefix and a UUIDv7, so that ids sort by creation time.
pub fn new(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Uuid::now_v7())
}
