-- A trace that is made of spans has a claim: how firmly they have named its scope. A later span finds it by name.
ALTER TABLE traces ADD COLUMN claim BIGINT;
CREATE INDEX traces_of_spans ON traces (name) WHERE claim IS NOT NULL;
