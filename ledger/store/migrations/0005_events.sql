-- +goose Up
-- Each webhook that came with a good signature, as it came.
CREATE TABLE tieout_events (
    provider    TEXT NOT NULL,
    id          TEXT NOT NULL,
    type        TEXT NOT NULL,
    payment     TEXT NOT NULL,
    customer    TEXT NOT NULL, -- of an event that is about no payment
    account     TEXT NOT NULL,
    body        BYTEA NOT NULL,
    received_at BIGINT NOT NULL,
    due_at      BIGINT NOT NULL, -- when to read its payment; 0 once that is done
    PRIMARY KEY (provider, id)
);
CREATE INDEX tieout_events_payment ON tieout_events (payment);
CREATE INDEX tieout_events_due ON tieout_events (due_at) WHERE due_at > 0;
