-- A trace that the engines run. Its state is in its facts; this row says who may add to them.
CREATE TABLE runs (
    scope BIGINT NOT NULL,
    trace BIGINT NOT NULL,
    holder TEXT NOT NULL, -- empty while no process holds it
    lapses BIGINT NOT NULL, -- on the database's clock
    cancelled BOOLEAN NOT NULL, -- the holder is asked to stop
    PRIMARY KEY (scope, trace)
) WITHOUT ROWID;

-- A diagnosis may quote values of these records, and is erased with any of them.
CREATE TABLE quotes (
    scope BIGINT NOT NULL,
    source TEXT NOT NULL,
    fact BIGINT NOT NULL,
    PRIMARY KEY (scope, source, fact)
) WITHOUT ROWID;
