-- Why its last delivery failed, until one succeeds
ALTER TABLE webhook_endpoints ADD COLUMN last_error TEXT;
