-- +goose Up

-- The audit trail. Rows are only ever added; the setting 'trail' holds the last one's number and hash.
CREATE TABLE tieout_trail (
    number  INTEGER PRIMARY KEY,
    made_at BIGINT NOT NULL,
    made_by TEXT NOT NULL,
    act     TEXT NOT NULL,
    on_id   TEXT NOT NULL,
    value   TEXT NOT NULL,
    reason  TEXT NOT NULL,
    until   TEXT NOT NULL,
    hash    TEXT NOT NULL
);
CREATE INDEX tieout_trail_act ON tieout_trail (act);
CREATE INDEX tieout_trail_on ON tieout_trail (on_id);
INSERT INTO tieout_settings (name, value) VALUES ('trail', '{}');

-- Each export, with its files as they were written.
CREATE TABLE tieout_batches (
    number  INTEGER PRIMARY KEY,
    made_at BIGINT NOT NULL,
    format  TEXT NOT NULL,
    body    BYTEA NOT NULL -- compressed JSON
);
