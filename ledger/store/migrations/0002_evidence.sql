-- +goose Up
-- Every entry of every statement, whether or not it is about a payout yet.
CREATE TABLE tieout_entries (
    id      TEXT PRIMARY KEY,
    file    TEXT NOT NULL,
    account TEXT NOT NULL,
    day     TEXT NOT NULL,
    amount  TEXT NOT NULL,
    details TEXT NOT NULL -- JSON
);

-- The files that were imported, so that a folder's are not read again each night.
CREATE TABLE tieout_files (
    sha256      TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    imported_at BIGINT NOT NULL
);

CREATE TABLE tieout_attestations (
    subject     TEXT NOT NULL,
    recorded_at BIGINT NOT NULL,
    claim       TEXT NOT NULL, -- JSON
    PRIMARY KEY (subject, recorded_at)
);

-- What the entries and attestations said about each payout when they were last joined.
CREATE TABLE tieout_claims (
    subject TEXT NOT NULL,
    claims  TEXT NOT NULL -- JSON
);
