CREATE TABLE IF NOT EXISTS tieout_journal (
    correction_id text NOT NULL,
    line          integer NOT NULL,
    date          date NOT NULL,
    account       text NOT NULL,
    role          text NOT NULL,
    currency      text NOT NULL,
    amount        numeric NOT NULL, -- a debit is positive
    customer_id   text,
    books_id      text,
    provider      text NOT NULL,
    provider_id   text,
    reference     text,
    movement      text NOT NULL,
    memo          text NOT NULL,
    approved_by   text NOT NULL,
    posted_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (correction_id, line)
)
