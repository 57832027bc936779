-- NULL for a tenant that runs here
ALTER TABLE tenants ADD COLUMN move_stage TEXT;
-- The export or import that is under way, and as JSON how far an import has got
ALTER TABLE tenants ADD COLUMN move_id TEXT;
ALTER TABLE tenants ADD COLUMN move_progress TEXT;
ALTER TABLE tenants ADD COLUMN paused_at BIGINT;
-- Nothing shows a tenant whose import has not ended
ALTER TABLE tenants ADD COLUMN is_whole BIGINT NOT NULL DEFAULT 1;
CREATE INDEX tenants_moving ON tenants (move_id) WHERE move_stage IS NOT NULL;

-- Its claim to a page dates from then
ALTER TABLE channels ADD COLUMN imported_at BIGINT;

-- An export walks these by id
CREATE INDEX threads_by_tenant ON threads (tenant_id, id);
CREATE INDEX files_by_tenant ON files (tenant_id, id);
CREATE INDEX editions_in_order ON editions (tenant_id, id);
