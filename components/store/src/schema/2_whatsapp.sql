ALTER TABLE phone_numbers ADD COLUMN account_id TEXT;
ALTER TABLE phone_numbers ADD COLUMN messaging_account_id TEXT;
ALTER TABLE phone_numbers ADD COLUMN messages_per_second BIGINT;
ALTER TABLE phone_numbers ADD COLUMN on_business_app BIGINT NOT NULL DEFAULT 0;
-- Meta has shown that it is this tenant's, in a signup to the operator's app
ALTER TABLE phone_numbers ADD COLUMN by_signup BIGINT NOT NULL DEFAULT 0;
-- When its external id came with an app secret. Without that, the shared address does not route to it.
ALTER TABLE phone_numbers ADD COLUMN claimed_at BIGINT;
UPDATE phone_numbers SET claimed_at = created_at;
ALTER TABLE phone_numbers ADD COLUMN verify_token_hash TEXT;
ALTER TABLE phone_numbers ADD COLUMN webhook_accepted_at BIGINT;
ALTER TABLE phone_numbers ADD COLUMN webhook_refused_at BIGINT;
-- When scheduled messages last had them read
ALTER TABLE phone_numbers ADD COLUMN templates_read_at BIGINT;
CREATE INDEX phone_numbers_by_external_id ON phone_numbers (external_id);
CREATE INDEX phone_numbers_by_account ON phone_numbers (account_id) WHERE account_id IS NOT NULL;
CREATE INDEX phone_numbers_by_verify_token ON phone_numbers (verify_token_hash);

-- Present if only a person can mend it
ALTER TABLE number_pauses ADD COLUMN hold_error TEXT;

CREATE TABLE number_rates (
    number_id TEXT NOT NULL REFERENCES phone_numbers (id) ON DELETE CASCADE,
    category TEXT NOT NULL,
    rate BIGINT NOT NULL,
    PRIMARY KEY (number_id, category)
);

-- Delivered messages
CREATE TABLE channel_usage (
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    day TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    version_id TEXT NOT NULL,
    binding_id TEXT NOT NULL,
    number_id TEXT NOT NULL,
    category TEXT NOT NULL,
    -- Those that count against the number's free messages
    allowance BIGINT NOT NULL,
    billable BIGINT NOT NULL,
    -- Billable, and waiting for a rate
    unpriced BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, day, agent_id, version_id, binding_id, number_id, category)
);
CREATE INDEX channel_usage_by_day ON channel_usage (day);

-- A copy of what Meta has
CREATE TABLE templates (
    number_id TEXT NOT NULL REFERENCES phone_numbers (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    language TEXT NOT NULL,
    id TEXT NOT NULL,
    status TEXT NOT NULL,
    category TEXT NOT NULL,
    components TEXT NOT NULL,
    reason TEXT,
    read_at BIGINT NOT NULL,
    PRIMARY KEY (number_id, name, language)
);

CREATE TABLE signup_links (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT,
    token_hash TEXT NOT NULL UNIQUE,
    phone_number_id TEXT,
    is_used BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX signup_links_by_tenant ON signup_links (tenant_id, id);

-- Its id is the token in its URL
CREATE TABLE asset_files (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    filename TEXT NOT NULL,
    kind TEXT NOT NULL,
    mime TEXT NOT NULL,
    size BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX asset_files_by_tenant ON asset_files (tenant_id, id);

CREATE TABLE asset_parts (
    file_id TEXT NOT NULL REFERENCES asset_files (id) ON DELETE CASCADE,
    place BIGINT NOT NULL,
    -- In base64
    content TEXT NOT NULL,
    PRIMARY KEY (file_id, place)
);

CREATE TABLE assets (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    description TEXT,
    client TEXT,
    file_id TEXT NOT NULL UNIQUE REFERENCES asset_files (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (tenant_id, name)
);

-- A number has one timer for all of these
CREATE TABLE scheduled_messages (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    number_id TEXT NOT NULL,
    binding_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    own_key TEXT,
    content TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    message_id TEXT,
    send_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX scheduled_due ON scheduled_messages (number_id, send_at, id) WHERE status = 'scheduled';
CREATE INDEX scheduled_by_tenant ON scheduled_messages (tenant_id, status, send_at, id);
CREATE INDEX scheduled_by_thread ON scheduled_messages (thread_id, status, send_at, id);
CREATE INDEX scheduled_by_key ON scheduled_messages (own_key, binding_id, status) WHERE own_key IS NOT NULL;
CREATE INDEX scheduled_ended ON scheduled_messages (tenant_id, created_at) WHERE status <> 'scheduled';

ALTER TABLE entries ADD COLUMN booking TEXT;
ALTER TABLE entries ADD COLUMN consent TEXT;
ALTER TABLE entries ADD COLUMN expires_at BIGINT;

CREATE TABLE opt_outs (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    -- Erasure leaves only its keys
    contact TEXT,
    scope TEXT NOT NULL,
    source TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX opt_outs_by_tenant ON opt_outs (tenant_id, id);
CREATE INDEX opt_outs_named ON opt_outs (tenant_id, created_at) WHERE contact IS NOT NULL;

-- A hash of each way that the contact is known
CREATE TABLE opt_out_keys (
    fingerprint TEXT NOT NULL,
    opt_out_id TEXT NOT NULL REFERENCES opt_outs (id) ON DELETE CASCADE,
    PRIMARY KEY (fingerprint, opt_out_id)
);
CREATE INDEX opt_out_keys_by_opt_out ON opt_out_keys (opt_out_id);
