CREATE TABLE alerts (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- A JSON array of names, empty for every reason
    reasons TEXT NOT NULL,
    after_minutes BIGINT NOT NULL,
    applies_when TEXT NOT NULL,
    destination TEXT NOT NULL,
    binding_id TEXT REFERENCES agent_bindings (id) ON DELETE CASCADE,
    last_delivered_at BIGINT,
    last_error TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (tenant_id, name)
);
CREATE INDEX alerts_by_binding ON alerts (binding_id);

-- It repeats its rule's name and destination, so that a thread still shows who was told once the rule has changed
CREATE TABLE alert_deliveries (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    alert_id TEXT NOT NULL,
    name TEXT NOT NULL,
    destination TEXT NOT NULL,
    reason TEXT NOT NULL,
    -- A JSON array of all that it was raised for and that still stand. Empty once staff have acted.
    open_reasons TEXT NOT NULL,
    -- The thread's, when it was raised
    revision BIGINT NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    error TEXT,
    attempts BIGINT NOT NULL,
    -- A JSON array of the push subscriptions that took it
    reached TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    delivered_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX alert_deliveries_by_thread ON alert_deliveries (thread_id, id);
CREATE INDEX alert_deliveries_by_age ON alert_deliveries (tenant_id, created_at);

-- A tenant's VAPID key. Its id is the tenant's.
CREATE TABLE push_keys (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    sealed_key TEXT NOT NULL
);

CREATE TABLE push_subscriptions (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    -- A key's id or a user's
    owner_id TEXT NOT NULL,
    -- Signing out of that session ends it. The session's expiry does not, or a phone in a pocket would fall silent.
    session_id TEXT,
    -- Of its endpoint
    fingerprint TEXT NOT NULL,
    service TEXT NOT NULL,
    language TEXT,
    sealed_target TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (tenant_id, fingerprint)
);

CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    status TEXT NOT NULL,
    -- It is pending, or its call has not ended
    is_open BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX approvals_by_tenant ON approvals (tenant_id, id);
CREATE INDEX approvals_by_status ON approvals (tenant_id, status, id);
CREATE INDEX approvals_by_thread ON approvals (thread_id, id);
CREATE INDEX approvals_by_age ON approvals (tenant_id, created_at);

ALTER TABLE entries ADD COLUMN attachment TEXT;
ALTER TABLE entries ADD COLUMN retry_id TEXT;
UPDATE entries SET attachment = CASE WHEN kind = 'image' THEN '{"kind":"image"}' ELSE '{"kind":"audio"}' END
    WHERE media_id IS NOT NULL;

-- The copy of an entry's file, under the entry's id
CREATE TABLE files (
    id TEXT PRIMARY KEY REFERENCES entries (id) ON DELETE CASCADE,
    tenant_id TEXT NOT NULL,
    mime TEXT NOT NULL,
    size BIGINT NOT NULL,
    is_whole BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX files_by_age ON files (tenant_id, created_at, size);

CREATE TABLE file_parts (
    id TEXT NOT NULL REFERENCES files (id) ON DELETE CASCADE,
    place BIGINT NOT NULL,
    -- In base64
    content TEXT NOT NULL,
    PRIMARY KEY (id, place)
);

-- What a search looks through. A commit only marks the row as stale.
CREATE TABLE thread_words (
    thread_id TEXT PRIMARY KEY REFERENCES threads (id) ON DELETE CASCADE,
    tenant_id TEXT NOT NULL,
    is_stale BIGINT NOT NULL,
    -- It has the words of the entries up to here
    seq BIGINT NOT NULL,
    -- When the first of them was written
    first_at BIGINT,
    active_at BIGINT NOT NULL DEFAULT 0,
    numbers TEXT NOT NULL DEFAULT '',
    names TEXT NOT NULL DEFAULT '',
    words TEXT NOT NULL DEFAULT ''
);
CREATE INDEX thread_words_by_activity ON thread_words (tenant_id, active_at, thread_id);
CREATE INDEX thread_words_stale ON thread_words (tenant_id) WHERE is_stale = 1;
INSERT INTO thread_words (thread_id, tenant_id, is_stale, seq) SELECT id, tenant_id, 1, 0 FROM threads;
