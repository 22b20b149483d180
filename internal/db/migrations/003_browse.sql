CREATE INDEX traces_by_status ON traces (scope, status, num);

-- A row with no name is a link's code, which is deleted when it is traded for a session.
CREATE TABLE sign_ins (
    hash BLOB PRIMARY KEY,
    name TEXT,
    expires BIGINT NOT NULL
);
