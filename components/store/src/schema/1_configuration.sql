CREATE TABLE tenants (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    slug TEXT NOT NULL UNIQUE,
    -- Limits in force, in billionths of a dollar
    thread_limit BIGINT NOT NULL,
    day_limit BIGINT NOT NULL,
    month_limit BIGINT NOT NULL,
    concurrent_turns BIGINT NOT NULL,
    requests_per_minute BIGINT,
    retention_days BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);

CREATE TABLE phone_numbers (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    number TEXT NOT NULL,
    -- What all spellings of the number have in common
    number_key TEXT NOT NULL,
    -- Meta's phone_number_id
    channel_id TEXT NOT NULL,
    api_base_url TEXT NOT NULL,
    sealed_credentials TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (tenant_id, channel_id),
    UNIQUE (tenant_id, number_key)
);
CREATE INDEX phone_numbers_by_tenant ON phone_numbers (tenant_id, id);

CREATE TABLE webhook_endpoints (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    url TEXT NOT NULL,
    -- A JSON array of names, empty for every type
    event_types TEXT NOT NULL,
    sealed_secret TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX webhook_endpoints_by_tenant ON webhook_endpoints (tenant_id, id);

CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT,
    role TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    hint TEXT NOT NULL,
    -- When all of its rate limit is free again, in microseconds
    rate_full_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX api_keys_by_tenant ON api_keys (tenant_id, id);

CREATE TABLE idempotent_requests (
    -- A hash of the caller and its Idempotency-Key
    id TEXT PRIMARY KEY,
    -- NULL for the operator
    tenant_id TEXT REFERENCES tenants (id) ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    attempt TEXT NOT NULL,
    thread_id TEXT,
    expires_at BIGINT NOT NULL,
    -- NULL while the attempt is in progress
    sealed_response TEXT
);
CREATE INDEX idempotent_requests_by_thread ON idempotent_requests (tenant_id, thread_id);
CREATE INDEX idempotent_requests_by_expiry ON idempotent_requests (expires_at);

CREATE TABLE llm_providers (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    base_url TEXT NOT NULL,
    sealed_api_key TEXT,
    prices TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (tenant_id, name)
);
CREATE INDEX llm_providers_by_tenant ON llm_providers (tenant_id, id);

CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    base_url TEXT NOT NULL,
    masked_auth TEXT NOT NULL,
    masked_headers TEXT NOT NULL,
    sealed_credentials TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (tenant_id, name)
);
CREATE INDEX connections_by_tenant ON connections (tenant_id, id);

CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    sealed_tool_token TEXT NOT NULL,
    tool_token_hash TEXT NOT NULL UNIQUE,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    model_settings TEXT NOT NULL,
    client TEXT,
    last_version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    description TEXT,
    UNIQUE (tenant_id, name)
);
CREATE INDEX agents_by_tenant ON agents (tenant_id, id);

CREATE TABLE tools (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    slug TEXT NOT NULL,
    client TEXT,
    source_key TEXT,
    -- The latest
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (tenant_id, slug),
    UNIQUE (tenant_id, source_key)
);
CREATE INDEX tools_by_tenant ON tools (tenant_id, id);
CREATE INDEX tools_by_client ON tools (tenant_id, client, id);

CREATE TABLE tool_revisions (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    tool_id TEXT NOT NULL REFERENCES tools (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    name TEXT,
    format TEXT NOT NULL,
    -- Both JSON arrays
    connection_ids TEXT NOT NULL,
    secret_names TEXT NOT NULL,
    sealed_secrets TEXT,
    created_at BIGINT NOT NULL,
    description TEXT NOT NULL,
    declaration TEXT NOT NULL,
    written TEXT NOT NULL,
    UNIQUE (tool_id, revision)
);
CREATE INDEX tool_revisions_by_tenant ON tool_revisions (tenant_id);

CREATE TABLE agent_versions (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    guardrails_config TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    model_settings TEXT NOT NULL,
    fallback_provider TEXT,
    fallback_model TEXT,
    fallback_settings TEXT,
    created_at BIGINT NOT NULL,
    -- A JSON array of slugs and pins, built-in tools included
    tools TEXT NOT NULL,
    routing TEXT NOT NULL,
    system_prompt TEXT NOT NULL,
    UNIQUE (agent_id, number)
);
CREATE INDEX agent_versions_by_tenant ON agent_versions (tenant_id, id);

-- References that do not cascade are deferred, so that a tenant's rows can be deleted in any order.
CREATE TABLE version_tools (
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    version_id TEXT NOT NULL REFERENCES agent_versions (id) ON DELETE CASCADE,
    tool_id TEXT NOT NULL REFERENCES tools (id) DEFERRABLE INITIALLY DEFERRED,
    pinned_revision BIGINT,
    PRIMARY KEY (version_id, tool_id)
);
CREATE INDEX version_tools_by_tool ON version_tools (tool_id);
CREATE INDEX version_tools_by_tenant ON version_tools (tenant_id);

CREATE TABLE agent_bindings (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    version_id TEXT NOT NULL REFERENCES agent_versions (id) DEFERRABLE INITIALLY DEFERRED,
    previous_version_id TEXT REFERENCES agent_versions (id) ON DELETE SET NULL,
    scope TEXT NOT NULL,
    phone_number_id TEXT REFERENCES phone_numbers (id) DEFERRABLE INITIALLY DEFERRED,
    contact TEXT,
    -- Empty for the tenant, else the number's id, followed for a conversation by a slash and the contact's key
    target TEXT NOT NULL,
    active BIGINT NOT NULL,
    rollout_version_id TEXT REFERENCES agent_versions (id) DEFERRABLE INITIALLY DEFERRED,
    rollout_percent BIGINT,
    -- Copied from params, so that deleting the provider can find its users
    transcription_provider TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    params TEXT NOT NULL,
    -- A JSON array
    secret_names TEXT NOT NULL,
    sealed_secrets TEXT,
    reglas TEXT NOT NULL,
    UNIQUE (tenant_id, name)
);
CREATE UNIQUE INDEX agent_bindings_by_target ON agent_bindings (tenant_id, target) WHERE active = 1;
CREATE INDEX agent_bindings_by_tenant ON agent_bindings (tenant_id, id);
CREATE INDEX agent_bindings_by_number ON agent_bindings (phone_number_id, id);
CREATE INDEX agent_bindings_by_version ON agent_bindings (version_id);
CREATE INDEX agent_bindings_by_previous_version ON agent_bindings (previous_version_id);
CREATE INDEX agent_bindings_by_rollout_version ON agent_bindings (rollout_version_id);
