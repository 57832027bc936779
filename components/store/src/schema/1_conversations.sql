CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    -- A phone number's id, or for a chat its binding's
    line_id TEXT NOT NULL,
    -- What the lifecycle rules read and write, as JSON. The columns below repeat the parts that queries need.
    state TEXT NOT NULL,
    binding_id TEXT,
    muted_reason TEXT,
    attention TEXT,
    active_at BIGINT NOT NULL,
    wake_at BIGINT,
    leased_until BIGINT,
    -- When it began to wait for one of the tenant's concurrent turns, or for money that others reserved
    queued_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX threads_by_activity ON threads (tenant_id, active_at, id);
CREATE INDEX threads_by_binding ON threads (binding_id, active_at, id);
CREATE INDEX threads_muted ON threads (tenant_id, active_at, id) WHERE muted_reason IS NOT NULL;
CREATE INDEX threads_flagged ON threads (tenant_id, active_at, id) WHERE attention IS NOT NULL;
CREATE INDEX threads_by_attention ON threads (tenant_id, attention, active_at, id) WHERE attention IS NOT NULL;
CREATE INDEX threads_of_chats ON threads (tenant_id, active_at, id) WHERE line_id LIKE 'bnd%';
CREATE INDEX threads_to_wake ON threads (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX threads_leased ON threads (tenant_id, leased_until) WHERE leased_until IS NOT NULL;
CREATE INDEX threads_queued ON threads (tenant_id, queued_at) WHERE queued_at IS NOT NULL;

-- Each way that a contact is known: a phone's comparison key, a user id
CREATE TABLE thread_aliases (
    tenant_id TEXT NOT NULL,
    alias TEXT NOT NULL,
    line_id TEXT NOT NULL,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    PRIMARY KEY (tenant_id, alias, line_id)
);
CREATE INDEX thread_aliases_by_thread ON thread_aliases (thread_id);

-- Apart from threads because it is large and seldom written
CREATE TABLE thread_minds (
    thread_id TEXT PRIMARY KEY REFERENCES threads (id) ON DELETE CASCADE,
    knowledge TEXT NOT NULL,
    history TEXT NOT NULL
);

-- The transcript, which is also the outbox
CREATE TABLE entries (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    seq BIGINT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    aside TEXT,
    channel_id TEXT,
    media_id TEXT,
    choice TEXT,
    for_model BIGINT NOT NULL,
    run_id TEXT,
    rich TEXT,
    status TEXT,
    error TEXT,
    -- While a send is unsettled: where it stands, and when to look at it again
    stage TEXT,
    wake_at BIGINT,
    attempts BIGINT NOT NULL,
    written_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (thread_id, seq)
);
CREATE INDEX entries_by_channel_id ON entries (channel_id) WHERE channel_id IS NOT NULL;
CREATE INDEX entries_by_age ON entries (tenant_id, created_at);
CREATE INDEX entries_unsettled ON entries (thread_id, wake_at) WHERE wake_at IS NOT NULL;

-- Outlives erasure, since Meta redelivers for days
CREATE TABLE seen_messages (
    number_id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (number_id, fingerprint)
);
CREATE INDEX seen_messages_by_age ON seen_messages (seen_at);

CREATE TABLE number_pauses (
    number_id TEXT PRIMARY KEY REFERENCES phone_numbers (id) ON DELETE CASCADE,
    paused_until BIGINT NOT NULL
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    binding_id TEXT NOT NULL,
    version_id TEXT NOT NULL,
    version BIGINT NOT NULL,
    status TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    finished_at BIGINT,
    progress TEXT NOT NULL
);
CREATE INDEX runs_by_thread ON runs (thread_id, id);
CREATE INDEX runs_by_age ON runs (tenant_id, started_at);

CREATE TABLE events (
    -- Commit order, which ids from different instances do not give
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    thread_id TEXT,
    type TEXT NOT NULL,
    properties TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX events_by_tenant ON events (tenant_id, position);
CREATE INDEX events_by_type ON events (tenant_id, type, position);
CREATE INDEX events_by_thread ON events (thread_id, position);

CREATE TABLE event_deliveries (
    event_id TEXT NOT NULL REFERENCES events (id) ON DELETE CASCADE,
    endpoint_id TEXT NOT NULL REFERENCES webhook_endpoints (id) ON DELETE CASCADE,
    attempts BIGINT NOT NULL,
    wake_at BIGINT NOT NULL,
    PRIMARY KEY (event_id, endpoint_id)
);
CREATE INDEX event_deliveries_due ON event_deliveries (wake_at);

-- Money is in billionths of a dollar
CREATE TABLE ledgers (
    tenant_id TEXT PRIMARY KEY REFERENCES tenants (id) ON DELETE CASCADE,
    -- The moment whose UTC day and month the two sums belong to
    as_of BIGINT NOT NULL,
    day_spent BIGINT NOT NULL,
    month_spent BIGINT NOT NULL,
    reserved BIGINT NOT NULL
);

-- Ids are empty for spending outside any binding
CREATE TABLE daily_usage (
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    day TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    version_id TEXT NOT NULL,
    binding_id TEXT NOT NULL,
    conversations BIGINT NOT NULL,
    turns BIGINT NOT NULL,
    replies BIGINT NOT NULL,
    receipts BIGINT NOT NULL,
    handoffs BIGINT NOT NULL,
    blocked_replies BIGINT NOT NULL,
    failed_runs BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    cached_input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    failed_tools BIGINT NOT NULL,
    failed_sends BIGINT NOT NULL,
    turn_ms BIGINT NOT NULL,
    -- Turns that took up to so many milliseconds, and more than in the column before
    turns_to_500 BIGINT NOT NULL,
    turns_to_1000 BIGINT NOT NULL,
    turns_to_2500 BIGINT NOT NULL,
    turns_to_5000 BIGINT NOT NULL,
    turns_to_10000 BIGINT NOT NULL,
    turns_to_30000 BIGINT NOT NULL,
    turns_to_60000 BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, day, agent_id, version_id, binding_id)
);
CREATE INDEX daily_usage_by_day ON daily_usage (day);

CREATE TABLE metric_totals (
    since_day TEXT,
    -- Both JSON: the sums of daily_usage from that day on at the last reading, and all that they have ever gained
    seen TEXT NOT NULL,
    totals TEXT NOT NULL
);
INSERT INTO metric_totals (seen, totals) VALUES ('{}', '{}');

CREATE TABLE housekeeping (
    due_at BIGINT NOT NULL,
    ticked_at BIGINT
);
INSERT INTO housekeeping (due_at) VALUES (0);
