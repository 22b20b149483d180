-- A trace that the engines run. Its state is in its facts; this row says who may add to them.
CREATE TABLE runs (
    scope BIGINT NOT NULL,
    trace BIGINT NOT NULL,
    holder TEXT NOT NULL, -- empty while no process holds it
    lapses BIGINT NOT NULL, -- on the database's clock
    cancelled BOOLEAN NOT NULL, -- the holder is asked to stop
    gateway BOOLEAN NOT NULL, -- it is one call of an outside agent, and has no steps
    PRIMARY KEY (scope, trace)
) WITHOUT ROWID;

-- A diagnosis may quote values of these records, and is erased with any of them.
CREATE TABLE quotes (
    scope BIGINT NOT NULL,
    source TEXT NOT NULL,
    fact BIGINT NOT NULL,
    PRIMARY KEY (scope, source, fact)
) WITHOUT ROWID;

-- The latest fact of each action, question and turn of a run. It holds nothing that a caller wrote.
-- Only the engines write it, and a row outlives its fact: an action that was erased is not taken for one that never began.
CREATE TABLE entries (
    scope BIGINT NOT NULL,
    trace BIGINT NOT NULL,
    name TEXT NOT NULL,
    fact BIGINT NOT NULL,
    waits BOOLEAN NOT NULL, -- for a human
    PRIMARY KEY (scope, trace, name)
) WITHOUT ROWID;
CREATE INDEX entries_waiting ON entries (scope, fact) WHERE waits;

-- The one key that signs evidence packages.
CREATE TABLE signing_keys (
    id BIGINT PRIMARY KEY,
    key BLOB NOT NULL
);
