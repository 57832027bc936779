CREATE TABLE channels (
  id TEXT PRIMARY KEY,
  tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  -- With its secrets masked
  config TEXT NOT NULL,
  sealed_secrets TEXT NOT NULL,
  key_hash TEXT NOT NULL,
  -- These two are copied from its config, so that webhooks can find it
  external_id TEXT,
  verify_token_hash TEXT,
  paused_until BIGINT,
  -- Present if only a person can mend it
  hold_error TEXT,
  webhook_accepted_at BIGINT,
  webhook_refused_at BIGINT,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  UNIQUE (tenant_id, name)
);
CREATE INDEX channels_by_tenant ON channels (tenant_id, id);
CREATE INDEX channels_by_external_id ON channels (external_id) WHERE external_id IS NOT NULL;
CREATE INDEX channels_by_verify_token ON channels (verify_token_hash) WHERE verify_token_hash IS NOT NULL;

ALTER TABLE agent_bindings ADD COLUMN channel_id TEXT REFERENCES channels (id) DEFERRABLE INITIALLY DEFERRED;
CREATE INDEX agent_bindings_by_channel ON agent_bindings (channel_id) WHERE channel_id IS NOT NULL;

-- The part of a tenant's ledger that strangers have spent
CREATE TABLE stranger_ledgers (
  tenant_id TEXT PRIMARY KEY REFERENCES tenants (id) ON DELETE CASCADE,
  as_of BIGINT NOT NULL,
  day_spent BIGINT NOT NULL,
  month_spent BIGINT NOT NULL,
  reserved BIGINT NOT NULL
);

-- Rate limits on strangers' messages
CREATE TABLE allowances (
  channel_id TEXT NOT NULL REFERENCES channels (id) ON DELETE CASCADE,
  -- A hash of whose it is
  fingerprint TEXT NOT NULL,
  -- When all of it is free again, in microseconds
  full_at BIGINT NOT NULL,
  PRIMARY KEY (channel_id, fingerprint)
);
CREATE INDEX allowances_by_age ON allowances (full_at);

ALTER TABLE files ADD COLUMN is_strangers BIGINT NOT NULL DEFAULT 0;
ALTER TABLE alert_deliveries ADD COLUMN is_strangers BIGINT NOT NULL DEFAULT 0;
