CREATE TABLE sandboxes (
    tenant_id TEXT PRIMARY KEY REFERENCES tenants (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL
);

CREATE TABLE sandbox_entries (
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    customer TEXT NOT NULL,
    cancelled BIGINT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (tenant_id, number)
);

CREATE TABLE sandbox_replays (
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    idempotency_key TEXT NOT NULL,
    revision BIGINT NOT NULL,
    customer TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (tenant_id, idempotency_key)
);
