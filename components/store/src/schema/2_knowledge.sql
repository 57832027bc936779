CREATE TABLE knowledge_bases (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    -- Stands for its id in the index, which has many rows
    number BIGINT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    client TEXT,
    embedding_provider TEXT,
    embedding_model TEXT,
    pdf_provider TEXT,
    pdf_model TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (tenant_id, name)
);

-- A JSON array
ALTER TABLE agent_bindings ADD COLUMN knowledge_base_ids TEXT NOT NULL DEFAULT '[]';

CREATE TABLE documents (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    base_id TEXT NOT NULL REFERENCES knowledge_bases (id) ON DELETE CASCADE,
    title TEXT NOT NULL,
    source TEXT NOT NULL,
    sha256 TEXT,
    status TEXT NOT NULL,
    error TEXT,
    -- A JSON array
    warnings TEXT NOT NULL DEFAULT '[]',
    -- Since it was last edited or read
    attempts BIGINT NOT NULL DEFAULT 0,
    read_at BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX documents_by_base ON documents (base_id, id);
CREATE INDEX documents_by_tenant ON documents (tenant_id);
CREATE INDEX timers_for_indexing ON timers (tenant_id, due_at) WHERE kind = 'index';

-- What a document was sent, or one whole reading of it with its index
CREATE TABLE editions (
    id BIGINT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    base_number BIGINT NOT NULL,
    document_id TEXT,
    -- `receiving` and then `upload`, or `building` and then `live`. At last `void`.
    stage TEXT NOT NULL,
    -- When it was last written to
    touched_at BIGINT NOT NULL,
    percent BIGINT NOT NULL DEFAULT 0,
    size BIGINT NOT NULL,
    -- Of its passages, vectors and postings
    index_size BIGINT NOT NULL DEFAULT 0,
    passages BIGINT NOT NULL DEFAULT 0,
    terms BIGINT NOT NULL DEFAULT 0,
    digest TEXT,
    embedded_by TEXT,
    unembedded TEXT
);
CREATE INDEX editions_by_base ON editions (base_number, stage);
CREATE INDEX editions_by_tenant ON editions (tenant_id, stage, size, index_size);
CREATE INDEX editions_by_document ON editions (document_id, stage);
CREATE INDEX editions_unkept ON editions (tenant_id) WHERE stage <> 'live' AND stage <> 'upload';

CREATE TABLE edition_parts (
    edition BIGINT NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    place BIGINT NOT NULL,
    -- In base64
    content TEXT NOT NULL,
    PRIMARY KEY (edition, place)
);

CREATE TABLE passages (
    edition BIGINT NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    place BIGINT NOT NULL,
    text TEXT NOT NULL,
    lead_bytes BIGINT NOT NULL,
    vector TEXT NOT NULL,
    vector_digest TEXT,
    PRIMARY KEY (edition, place)
);
CREATE INDEX passages_by_vector ON passages (edition, vector_digest) WHERE vector_digest IS NOT NULL;

CREATE TABLE postings (
    edition BIGINT NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    term BIGINT NOT NULL,
    base_number BIGINT NOT NULL,
    passages BIGINT NOT NULL,
    packed TEXT NOT NULL,
    PRIMARY KEY (edition, term)
);
CREATE INDEX postings_by_term ON postings (base_number, term, edition, passages);

CREATE TABLE gap_questions (
    id TEXT PRIMARY KEY,
    -- Shared by those that are alike
    gap_id TEXT NOT NULL,
    tenant_id TEXT NOT NULL,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    binding_id TEXT NOT NULL REFERENCES agent_bindings (id) ON DELETE CASCADE,
    question TEXT NOT NULL,
    was_put_to_staff BIGINT NOT NULL,
    -- Staff have yet to answer it
    is_open BIGINT NOT NULL,
    answer TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX gap_questions_by_gap ON gap_questions (tenant_id, gap_id, id);
CREATE INDEX gap_questions_by_binding ON gap_questions (binding_id, id);
CREATE INDEX gap_questions_by_thread ON gap_questions (thread_id);
CREATE INDEX gap_questions_by_age ON gap_questions (tenant_id, created_at);
