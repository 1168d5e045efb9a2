-- What version 4 added to a store. Its row is made up. Never change this file.
CREATE TABLE compilations (text_hash TEXT PRIMARY KEY, output TEXT);
INSERT INTO compilations VALUES ('0', 'made up');
