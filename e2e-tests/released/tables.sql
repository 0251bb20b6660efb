-- What Freeze stores. Each SELECT is on one line, and is kept with its answer.
-- TIER is no SQL: it moves a table's log to the remote tier.

CREATE TABLE keyed (
  id BIGINT, word STRING, `day` DATE,
  flag BOOLEAN, tiny TINYINT, small SMALLINT, whole INT, single FLOAT, wide DOUBLE,
  price DECIMAL(12, 2), huge DECIMAL(30, 4), code CHAR(3), digest BYTES,
  clock TIME(0), moment TIMESTAMP(3), fine TIMESTAMP(9), instant TIMESTAMP_LTZ(3),
  list ARRAY<INT>, pairs MAP<STRING, INT>, nested ROW<a INT, b STRING>,
  doubled AS whole * 2,
  WATERMARK FOR moment AS moment - INTERVAL '1' SECOND,
  PRIMARY KEY (id, word, `day`) NOT ENFORCED
) COMMENT 'every type' PARTITIONED BY (`day`)
  WITH ('bucket.num' = '2', 'bucket.key' = 'id', 'table.log.ttl' = '36500d');

CREATE TEMPORARY TABLE numbers (n INT) WITH (
  'connector' = 'datagen', 'number-of-rows' = '201',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '-100', 'fields.n.end' = '100');

CREATE TEMPORARY VIEW made AS SELECT
  CAST(n AS BIGINT) * 1000000007 AS id, 'größe-' || CAST(MOD(n, 5) AS STRING) AS word,
  IF(n < 0, DATE '1969-12-31', DATE '2030-01-02') AS `day`,
  n > 0 AS flag, CAST(n AS TINYINT) AS tiny, CAST(n * 300 AS SMALLINT) AS small, NULLIF(MOD(n * n, 7), 2) AS whole,
  CAST(n AS FLOAT) / 4 AS single, CAST(n AS DOUBLE) / 8 AS wide,
  CAST(n * 1.25 AS DECIMAL(12, 2)) AS price, CAST(CAST(n AS STRING) || '123456789012345678901.5' AS DECIMAL(30, 4)) AS huge,
  'abc' AS code, CAST(MD5(CAST(n AS STRING)) AS BYTES) AS digest, TIME '10:11:12' AS clock,
  TIMESTAMPADD(SECOND, n, TIMESTAMP '2030-01-02 03:04:05.678') AS moment,
  TIMESTAMP '2030-01-02 03:04:05.123456789' AS fine, TO_TIMESTAMP_LTZ(n * 1000, 3) AS instant,
  ARRAY[n, NULLIF(n, 3)] AS list, MAP['k', n] AS pairs, ROW(n, REPEAT('long text ', 9) || CAST(n AS STRING)) AS nested
FROM numbers;

-- Rows in a snapshot, and after it changes under a newer schema.
INSERT INTO keyed SELECT * FROM made;
CALL sys.snapshot('fluss.keyed');
ALTER TABLE keyed ADD note STRING;
ALTER TABLE keyed MODIFY small INT;
INSERT INTO keyed (id, word, `day`, note) SELECT id, word, `day`, 'noted' FROM made WHERE tiny > 90;
DELETE FROM keyed WHERE tiny < -90;

-- A log of which the first part is only in the remote tier, in each compression.
CREATE TABLE logged WITH ('table.log.ttl' = '36500d', 'table.log.tiered.local-segments' = '1') AS SELECT * FROM made;
TIER logged;
ALTER TABLE logged SET ('table.log.compression' = 'ZSTD');
INSERT INTO logged SELECT * FROM made WHERE tiny > 50;
TIER logged;
ALTER TABLE logged SET ('table.log.compression' = 'LZ4_FRAME');
INSERT INTO logged SELECT * FROM made WHERE tiny < -50;
ALTER TABLE logged RENAME wide TO wider;
ALTER TABLE logged DROP code;

CREATE TABLE totals (word STRING, total BIGINT, PRIMARY KEY (word) NOT ENFORCED) WITH (
  'table.merge-engine' = 'aggregation', 'fields.total.agg' = 'sum', 'table.log.ttl' = '36500d');
INSERT INTO totals SELECT word, small FROM made;

-- For the SQL job.
CREATE TABLE members (id INT, team STRING, PRIMARY KEY (id) NOT ENFORCED) WITH (
  'scan.startup.mode' = 'earliest', 'table.log.ttl' = '36500d');
CREATE TABLE newest (team STRING, id INT, PRIMARY KEY (team) NOT ENFORCED) WITH (
  'sink.update-before.timeout' = '1d', 'table.log.ttl' = '36500d');
INSERT INTO members VALUES (1, 'a'), (2, 'a'), (3, 'b');
INSERT INTO members VALUES (3, 'c');

CREATE DATABASE reports;
CREATE VIEW reports.noted AS SELECT id, note FROM fluss.keyed WHERE note IS NOT NULL;

SELECT * FROM keyed;
SELECT * FROM keyed WHERE id = 7000000049 AND word = 'größe-2' AND `day` = DATE '2030-01-02';
SELECT COUNT(*) FROM keyed;
SELECT _change_type, _log_offset, id, small, note FROM `keyed$changelog`;
SELECT * FROM logged;
SELECT id FROM logged WHERE tiny < -95;
SELECT * FROM totals;
SELECT * FROM reports.noted;
