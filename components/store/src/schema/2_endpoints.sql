-- Why its last delivery failed, until one succeeds
ALTER TABLE webhook_endpoints ADD COLUMN last_error TEXT;
ALTER TABLE webhook_endpoints ADD COLUMN last_delivered_at BIGINT;
ALTER TABLE webhook_endpoints ADD COLUMN last_failed_at BIGINT;

-- 1 if a rollback made the last change of its version
ALTER TABLE agent_bindings ADD COLUMN rolled_back BIGINT NOT NULL DEFAULT 0;
