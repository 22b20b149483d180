-- What lists and comparisons need of a card, so that they decode no body.
ALTER TABLE cards ADD COLUMN key TEXT NOT NULL DEFAULT ''; -- its name in a folder
ALTER TABLE cards ADD COLUMN reach BIGINT NOT NULL DEFAULT 0; -- its home, or 0 for the whole app
ALTER TABLE cards ADD COLUMN expires BIGINT; -- of the version that serves
ALTER TABLE cards ADD COLUMN source_erased BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE cards ADD COLUMN situation BIGINT NOT NULL DEFAULT 0; -- a hash of its "when"
ALTER TABLE cards ADD COLUMN sketch BLOB;
ALTER TABLE cards ADD COLUMN served_sketch BLOB; -- of what other scopes see, if it serves the whole app
CREATE INDEX cards_by_key ON cards (scope, key, home);
CREATE INDEX cards_by_situation ON cards (scope, situation, reach);
CREATE INDEX sources_by_card ON card_sources (shelf, card);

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
