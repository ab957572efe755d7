-- +goose Up

-- Every reading of a customer's wallets: the provider gives only today's.
CREATE TABLE tieout_readings (
    customer TEXT NOT NULL,
    read_at  BIGINT NOT NULL,
    balances TEXT NOT NULL, -- JSON
    PRIMARY KEY (customer, read_at)
);

-- Each time that a month was locked, from version 1. Version 0 is its latest draft.
CREATE TABLE tieout_closes (
    month   TEXT NOT NULL,
    version INTEGER NOT NULL,
    figures TEXT NOT NULL,  -- JSON
    changes BYTEA NOT NULL, -- compressed CSV: what each payment did to a wallet since the month locked before
    pack    BYTEA NOT NULL,
    PRIMARY KEY (month, version)
);
