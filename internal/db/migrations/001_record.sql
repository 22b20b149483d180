-- Times are microseconds since the Unix epoch. A tenant table's key starts
-- with a scope's id, which stands for its app and its name.

-- An erased scope keeps its row, without name or key, so that its refs are never given again.
CREATE TABLE scopes (
    id BIGINT PRIMARY KEY,
    app TEXT,
    name TEXT,
    key BLOB,
    version BIGINT NOT NULL DEFAULT 0,
    erasures BIGINT NOT NULL DEFAULT 0,
    live_units BIGINT NOT NULL DEFAULT 0,
    last_unit BIGINT NOT NULL DEFAULT 0,
    last_fact BIGINT NOT NULL DEFAULT 0,
    last_trace BIGINT NOT NULL DEFAULT 0,
    last_card BIGINT NOT NULL DEFAULT 0,
    last_audit BIGINT NOT NULL DEFAULT 0,
    audit_head BLOB,
    UNIQUE (app, name)
) WITHOUT ROWID;

-- The trace with the empty name holds the facts of the whole scope.
CREATE TABLE traces (
    scope BIGINT NOT NULL,
    num BIGINT NOT NULL,
    name TEXT NOT NULL,
    campaign TEXT NOT NULL,
    cycle BIGINT NOT NULL,
    status TEXT NOT NULL,
    closed BOOLEAN NOT NULL,
    facts BIGINT NOT NULL,
    last_fact BIGINT NOT NULL,
    first_time BIGINT,
    last_time BIGINT,
    stale BOOLEAN NOT NULL, -- facts came after it was distilled
    due BIGINT, -- when the background next has to close or distil it
    head BLOB,
    -- A trace that is made of spans has a claim: how firmly they have named its scope. A later span finds it by name.
    claim BIGINT,
    PRIMARY KEY (scope, num),
    UNIQUE (scope, name)
) WITHOUT ROWID;
CREATE INDEX traces_by_time ON traces (scope, last_time, num);
CREATE INDEX traces_due ON traces (due) WHERE due IS NOT NULL;
CREATE INDEX traces_by_status ON traces (scope, status, num);
CREATE INDEX traces_of_spans ON traces (name) WHERE claim IS NOT NULL;

-- An erased fact keeps its digest, so that its trace's chain stays whole.
CREATE TABLE facts (
    scope BIGINT NOT NULL,
    num BIGINT NOT NULL,
    trace BIGINT NOT NULL,
    cycle BIGINT NOT NULL,
    id TEXT,
    digest BLOB NOT NULL,
    salt BLOB,
    body TEXT,
    PRIMARY KEY (scope, num)
);
CREATE INDEX facts_by_trace ON facts (scope, trace, num);
CREATE UNIQUE INDEX facts_by_id ON facts (scope, trace, cycle, id) WHERE id IS NOT NULL;

-- An erased unit keeps its key and takes a new revision, so that indexes learn of it.
CREATE TABLE units (
    scope BIGINT NOT NULL,
    num BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    id TEXT,
    time BIGINT,
    author TEXT,
    grp TEXT,
    seq BIGINT,
    trace TEXT,
    extra TEXT, -- the fields that few units have, as JSON
    title TEXT,
    text TEXT,
    PRIMARY KEY (scope, num)
);
CREATE UNIQUE INDEX units_by_id ON units (scope, id);
CREATE INDEX units_by_revision ON units (scope, revision);
CREATE INDEX units_by_trace ON units (scope, trace) WHERE trace IS NOT NULL;

-- The distilled units that were erased while their trace stayed.
CREATE TABLE withheld (
    scope BIGINT NOT NULL,
    trace TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (scope, trace, id)
) WITHOUT ROWID;

-- One model is active. A second is there while a reindex fills in its vectors.
CREATE TABLE models (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    spec TEXT NOT NULL,
    active BOOLEAN NOT NULL,
    baseline BIGINT -- in hundredths; measured before its first vector is stored
);

CREATE TABLE vectors (
    scope BIGINT NOT NULL,
    num BIGINT NOT NULL,
    model BIGINT NOT NULL,
    version BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    data BLOB,
    PRIMARY KEY (scope, num, model)
);
CREATE INDEX vectors_by_version ON vectors (scope, model, version);

-- A row says that the scope's units after a revision wait for a model's vectors.
CREATE TABLE backlog (
    scope BIGINT NOT NULL,
    model BIGINT NOT NULL,
    after BIGINT NOT NULL,
    PRIMARY KEY (scope, model)
) WITHOUT ROWID;

-- Cards are keyed by their app's shelf; home is the scope that they were proposed in.
CREATE TABLE cards (
    scope BIGINT NOT NULL,
    num BIGINT NOT NULL,
    home BIGINT NOT NULL,
    state TEXT NOT NULL,
    serving BOOLEAN NOT NULL,
    body TEXT NOT NULL,
    -- What lists and comparisons need of a card, so that they decode no body.
    key TEXT NOT NULL DEFAULT '', -- its name in a folder
    reach BIGINT NOT NULL DEFAULT 0, -- its home, or 0 for the whole app
    expires BIGINT, -- of the version that serves
    source_erased BOOLEAN NOT NULL DEFAULT false,
    situation BIGINT NOT NULL DEFAULT 0, -- a hash of its "when"
    sketch BLOB,
    served_sketch BLOB, -- of what other scopes see, if it serves the whole app
    PRIMARY KEY (scope, num)
);
CREATE INDEX cards_by_state ON cards (scope, state, num);
CREATE INDEX cards_by_home ON cards (scope, home, num);
CREATE INDEX cards_by_key ON cards (scope, key, home);
CREATE INDEX cards_by_situation ON cards (scope, situation, reach);

CREATE TABLE card_sources (
    scope BIGINT NOT NULL,
    source TEXT NOT NULL,
    shelf BIGINT NOT NULL,
    card BIGINT NOT NULL,
    PRIMARY KEY (scope, source, card)
) WITHOUT ROWID;
CREATE INDEX sources_by_card ON card_sources (shelf, card);

-- A bundle that used an erased record keeps its key, and loses its body.
CREATE TABLE bundles (
    scope BIGINT NOT NULL,
    num BIGINT NOT NULL,
    body TEXT,
    PRIMARY KEY (scope, num)
);

-- The refs in one scope that a bundle used, with spaces between and around them.
CREATE TABLE bundle_uses (
    scope BIGINT NOT NULL,
    bundle_scope BIGINT NOT NULL,
    bundle BIGINT NOT NULL,
    refs TEXT NOT NULL,
    PRIMARY KEY (scope, bundle_scope, bundle)
);
CREATE INDEX uses_by_bundle ON bundle_uses (bundle_scope, bundle);

-- Scope 0 holds the events of the service itself.
CREATE TABLE audit (
    scope BIGINT NOT NULL,
    num BIGINT NOT NULL,
    digest BLOB NOT NULL,
    salt BLOB,
    body TEXT,
    PRIMARY KEY (scope, num)
) WITHOUT ROWID;

CREATE TABLE tokens (
    hash BLOB PRIMARY KEY,
    body TEXT NOT NULL
) WITHOUT ROWID;

-- Apart from the card, so that counting a use rewrites no text.
CREATE TABLE card_usage (
    scope BIGINT NOT NULL,
    card BIGINT NOT NULL,
    bundles BIGINT NOT NULL,
    last_used BIGINT NOT NULL,
    traces BIGINT NOT NULL,
    ok BIGINT NOT NULL DEFAULT 0,
    failed BIGINT NOT NULL DEFAULT 0,
    reviewed_ok BIGINT NOT NULL DEFAULT 0, -- the two counts at its last approval
    reviewed_failed BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (scope, card)
) WITHOUT ROWID;

-- A trace that a card served, and the status that was counted for it. It goes by name, as a bundle may come before the first fact.
CREATE TABLE card_traces (
    scope BIGINT NOT NULL,
    trace TEXT NOT NULL,
    card BIGINT NOT NULL,
    shelf BIGINT NOT NULL,
    status TEXT NOT NULL,
    PRIMARY KEY (scope, trace, card)
) WITHOUT ROWID;

-- A family is failures that are nearly the same. It is numbered after its first lesson, and has at most one card.
CREATE TABLE families (
    scope BIGINT NOT NULL,
    num BIGINT NOT NULL,
    traces BIGINT NOT NULL,
    shelf BIGINT,
    card BIGINT, -- stays when a card that was judged is erased, so that no draft returns
    PRIMARY KEY (scope, num)
) WITHOUT ROWID;
CREATE INDEX families_by_card ON families (shelf, card) WHERE card IS NOT NULL;

-- A distinct failure. Only those of one kin may share a family.
CREATE TABLE failures (
    scope BIGINT NOT NULL,
    failure BIGINT NOT NULL,
    kin BIGINT NOT NULL,
    family BIGINT NOT NULL,
    sketch BLOB,
    PRIMARY KEY (scope, failure)
) WITHOUT ROWID;
CREATE INDEX failures_by_kin ON failures (scope, kin, family);

CREATE TABLE occurrences (
    scope BIGINT NOT NULL,
    trace BIGINT NOT NULL,
    failure BIGINT NOT NULL,
    family BIGINT NOT NULL,
    lesson BIGINT NOT NULL, -- the distilled unit
    headline BIGINT NOT NULL, -- how many of its bytes tell the failure
    remedy BIGINT NOT NULL,
    PRIMARY KEY (scope, trace, failure)
) WITHOUT ROWID;
CREATE INDEX occurrences_by_family ON occurrences (scope, family, remedy, trace);

CREATE TABLE selector_profiles (
    scope BIGINT PRIMARY KEY,
    body TEXT NOT NULL
);

-- A row with no name is a link's code, which is deleted when it is traded for a session.
CREATE TABLE sign_ins (
    hash BLOB PRIMARY KEY,
    name TEXT,
    expires BIGINT NOT NULL
);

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

INSERT INTO scopes (id) VALUES (0);
