-- What version 5 added to a store. Never change this file.
ALTER TABLE regions ADD COLUMN tuned INTEGER NOT NULL DEFAULT 0;
