-- One job writes a table. Another reads its snapshot and then follows its changelog.
-- Run it with:  bin/fluss-lite sql -f examples/quickstart.sql

-- 1. A table with a primary key keeps the latest row of each key, and a log of every change.
CREATE TABLE orders (
  id     INT,
  status STRING,
  amount DECIMAL(10, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH ('bucket.num' = '2');

CREATE TABLE revenue (
  status STRING,
  orders BIGINT,
  total  DECIMAL(38, 2),
  PRIMARY KEY (status) NOT ENFORCED
);

-- 2. A Flink job writes it. Order 1 comes twice, so its second row replaces the first.
INSERT INTO orders VALUES
  (1, 'placed', 20.00), (2, 'placed', 35.50), (3, 'placed', 12.25), (1, 'paid', 20.00);

-- 3. In batch mode a query reads the rows as they are now, and ends.
SET 'execution.runtime-mode' = 'batch';
SELECT * FROM orders ORDER BY id;

-- The server takes a snapshot every ten minutes. This takes one now.
CALL sys.snapshot('fluss.orders');

-- 4. In streaming mode a job reads the table's snapshot, under a lease that keeps it from being
-- deleted, and then its changelog. This one runs in the background, keeps `revenue` up to date,
-- and prints what it reads: first +I for each row of the snapshot, where order 1 is paid already.
SET 'execution.runtime-mode' = 'streaming';
SET 'table.dml-sync' = 'false';
CREATE TEMPORARY TABLE screen (id INT, status STRING, amount DECIMAL(10, 2))
  WITH ('connector' = 'print');
EXECUTE STATEMENT SET BEGIN
  INSERT INTO revenue SELECT status, COUNT(*), SUM(amount) FROM orders GROUP BY status;
  INSERT INTO screen SELECT * FROM orders;
END;

-- 5. More writes. The running job sees each update as the old row (-U) and the new one (+U).
SET 'table.dml-sync' = 'true';
INSERT INTO orders VALUES (2, 'paid', 35.50), (1, 'shipped', 20.00), (4, 'paid', 99.00);

-- 6. The table now, and what the background job has made of it.
SET 'execution.runtime-mode' = 'batch';
SELECT * FROM orders ORDER BY id;
SELECT * FROM revenue ORDER BY status;

-- Next: docs/shell.md stops such a job with a savepoint and restores it.
