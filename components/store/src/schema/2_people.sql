CREATE TABLE users (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    -- In lower case
    email TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    -- A PHC string. NULL until the invitation is accepted.
    password_hash TEXT,
    invite_hash TEXT UNIQUE,
    invite_expires_at BIGINT,
    -- The user or key that made the link
    invited_by TEXT,
    -- When all of their rate limit is free again, in microseconds
    rate_full_at BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (email, tenant_id)
);
CREATE INDEX users_by_tenant ON users (tenant_id, id);

-- One with neither a user nor a key is the operator's, and with no tenant it is the console's
CREATE TABLE sessions (
    -- The hash of its token
    id TEXT PRIMARY KEY,
    tenant_id TEXT REFERENCES tenants (id) ON DELETE CASCADE,
    user_id TEXT REFERENCES users (id) ON DELETE CASCADE,
    key_id TEXT REFERENCES api_keys (id) ON DELETE CASCADE,
    -- The console's session that it was entered from
    parent_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
    -- A hash of the token with the operator's key, so that changing that key ends it
    operator_proof TEXT,
    expires_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_tenant ON sessions (tenant_id);
CREATE INDEX sessions_by_user ON sessions (user_id, expires_at);
CREATE INDEX sessions_by_key ON sessions (key_id, expires_at);
CREATE INDEX sessions_by_parent ON sessions (parent_id);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE password_attempts (
    -- A hash of the e-mail address, which need not be a user's
    fingerprint TEXT PRIMARY KEY,
    -- When all its tries are free again, in microseconds
    full_at BIGINT NOT NULL
);
CREATE INDEX password_attempts_by_age ON password_attempts (full_at);

CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    author TEXT NOT NULL,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX notes_by_thread ON notes (thread_id, id);
CREATE INDEX notes_by_age ON notes (tenant_id, created_at);

ALTER TABLE threads ADD COLUMN assignee_id TEXT REFERENCES users (id) ON DELETE SET NULL;
CREATE INDEX threads_by_assignee ON threads (assignee_id, active_at, id) WHERE assignee_id IS NOT NULL;
-- Both JSON: an id, and the name that it had then
ALTER TABLE entries ADD COLUMN author TEXT;
ALTER TABLE events ADD COLUMN actor TEXT;

-- In hundredths of a percent
ALTER TABLE tenants ADD COLUMN markup BIGINT NOT NULL DEFAULT 0;

-- Reports name agents, versions and bindings that have been deleted
CREATE TABLE former_names (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT NOT NULL
);
CREATE INDEX former_names_by_tenant ON former_names (tenant_id);

ALTER TABLE daily_usage ADD COLUMN customer_conversations BIGINT NOT NULL DEFAULT 0;
ALTER TABLE daily_usage ADD COLUMN bookings BIGINT NOT NULL DEFAULT 0;
ALTER TABLE daily_usage ADD COLUMN needed_person BIGINT NOT NULL DEFAULT 0;
ALTER TABLE daily_usage ADD COLUMN staff_answers BIGINT NOT NULL DEFAULT 0;
ALTER TABLE daily_usage ADD COLUMN staff_wait_ms BIGINT NOT NULL DEFAULT 0;
UPDATE daily_usage SET customer_conversations = conversations,
    needed_person = CASE WHEN handoffs < conversations THEN handoffs ELSE conversations END;
