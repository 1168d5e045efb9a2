-- What version 6 added to a store. Never change this file.
ALTER TABLE profiles ADD COLUMN lineage TEXT;
ALTER TABLE profiled_loops ADD COLUMN marks TEXT;
