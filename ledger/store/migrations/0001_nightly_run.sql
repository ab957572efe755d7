-- One schema serves SQLite and PostgreSQL. Times are microseconds since 1970, with 0 for
-- "none"; amounts are exact text such as '10.50 BRL'; flags are 0 or 1.

-- +goose Up
CREATE TABLE tieout_settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE tieout_runs (
    number           INTEGER PRIMARY KEY,
    started_at       BIGINT NOT NULL,
    finished_at      BIGINT NOT NULL DEFAULT 0,
    verdict          TEXT NOT NULL DEFAULT '',
    provider_records INTEGER NOT NULL DEFAULT 0,
    new_versions     INTEGER NOT NULL DEFAULT 0,
    books_rows       INTEGER NOT NULL DEFAULT 0,
    books_lines      INTEGER NOT NULL DEFAULT 0,
    books_short      BOOLEAN NOT NULL DEFAULT FALSE,
    statuses_only    BOOLEAN NOT NULL DEFAULT FALSE,
    open_findings    INTEGER NOT NULL DEFAULT 0,
    accepted_findings INTEGER NOT NULL DEFAULT 0,
    new_findings     INTEGER NOT NULL DEFAULT 0,
    cleared_findings INTEGER NOT NULL DEFAULT 0,
    timing           INTEGER NOT NULL DEFAULT 0,
    corrections      INTEGER NOT NULL DEFAULT 0,
    new_corrections  INTEGER NOT NULL DEFAULT 0,
    in_transit       INTEGER NOT NULL DEFAULT 0,
    requests         INTEGER NOT NULL DEFAULT 0,
    workbook         TEXT NOT NULL DEFAULT '',
    problem          TEXT NOT NULL DEFAULT ''
);

-- Every version of every payment. Its indexes are built after the first sweep: see IndexVersions.
CREATE TABLE tieout_versions (
    version      INTEGER PRIMARY KEY,
    latest       SMALLINT NOT NULL,
    provider     TEXT NOT NULL,
    place        INTEGER NOT NULL, -- the payment's number within its provider
    id           TEXT NOT NULL,
    reference    TEXT NOT NULL,
    facts        BYTEA NOT NULL,    -- the rest of what tieout reads from it: see packFacts
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    hash         TEXT NOT NULL,
    seen_at      BIGINT NOT NULL,
    document     INTEGER NOT NULL,  -- the provider's JSON is at this place in this document
    json_start   INTEGER NOT NULL,
    json_end     INTEGER NOT NULL
);

-- The provider's own JSON, many versions to a Zstandard frame.
CREATE TABLE tieout_documents (
    document INTEGER PRIMARY KEY,
    body     BYTEA NOT NULL
);

-- The list rows that the last sweep met, each as a digest with the version that it was read as.
CREATE TABLE tieout_sightings (
    provider TEXT PRIMARY KEY,
    body     BYTEA NOT NULL
);

-- An unfinished sweep: for each commit, the cursors reached and the payments met.
CREATE TABLE tieout_progress (
    provider   TEXT NOT NULL,
    step       INTEGER NOT NULL,
    started_at BIGINT NOT NULL,
    body       BYTEA NOT NULL,
    PRIMARY KEY (provider, step)
);

-- What the last run made of each payment, as compressed CSV in the order of their places.
CREATE TABLE tieout_bookings (
    provider TEXT NOT NULL,
    block    INTEGER NOT NULL,
    body     BYTEA NOT NULL,
    PRIMARY KEY (provider, block)
);

-- A finding has a row for each time that it was open.
CREATE TABLE tieout_findings (
    id          TEXT NOT NULL,
    first_seen  BIGINT NOT NULL,
    closed_at   BIGINT NOT NULL,
    closed_as   TEXT NOT NULL,
    kind        TEXT NOT NULL,
    severity    TEXT NOT NULL,
    subject     TEXT NOT NULL,
    provider    TEXT NOT NULL,
    reference   TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    books_id    TEXT NOT NULL,
    customer_id TEXT NOT NULL,
    message     TEXT NOT NULL,
    action      TEXT NOT NULL,
    at_stake    TEXT NOT NULL,
    at_provider TEXT NOT NULL, -- JSON
    in_books    TEXT NOT NULL, -- JSON
    PRIMARY KEY (id, closed_at, first_seen)
);

CREATE TABLE tieout_corrections (
    id          TEXT PRIMARY KEY,
    status      TEXT NOT NULL,
    subject     TEXT NOT NULL,
    provider    TEXT NOT NULL,
    reference   TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    books_id    TEXT NOT NULL,
    customer_id TEXT NOT NULL,
    finding     TEXT NOT NULL,
    movement    TEXT NOT NULL,
    sequence    INTEGER NOT NULL,
    date        TEXT NOT NULL,
    memo        TEXT NOT NULL,
    lines       TEXT NOT NULL, -- JSON
    basis       TEXT NOT NULL, -- JSON
    approver    TEXT NOT NULL,
    via         TEXT NOT NULL,
    sent_at     BIGINT NOT NULL,
    showing     TEXT NOT NULL
);
CREATE INDEX tieout_corrections_status ON tieout_corrections (status);
CREATE INDEX tieout_corrections_finding ON tieout_corrections (finding);

-- The payouts that were in transit at the last run.
CREATE TABLE tieout_transit (
    subject     TEXT NOT NULL,
    provider    TEXT NOT NULL,
    reference   TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    books_id    TEXT NOT NULL,
    customer_id TEXT NOT NULL,
    amount      TEXT NOT NULL,
    rail        TEXT NOT NULL,
    sent_at     BIGINT NOT NULL,
    due_at      BIGINT NOT NULL
);
