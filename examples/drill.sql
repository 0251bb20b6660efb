-- Would this job restore? The drill stops, rescales, fails and restores it, and compares the results.
-- Run it with:  bin/fluss-lite drill examples/drill.sql

-- 1. The tables that the job reads and writes.
CREATE TABLE customers (id INT, country STRING, PRIMARY KEY (id) NOT ENFORCED);

CREATE TABLE orders (
  id       INT,
  customer INT,
  status   STRING,
  amount   DECIMAL(10, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH ('bucket.num' = '4');

CREATE TABLE revenue (
  country STRING,
  orders  BIGINT,
  total   DECIMAL(38, 2),
  PRIMARY KEY (country) NOT ENFORCED
);

-- 2. Their history. The drill starts each run with about half of it, and feeds in the rest.
INSERT INTO customers VALUES
  (0, 'NO'), (1, 'KE'), (2, 'BR'), (3, 'JP'), (4, 'KE'), (5, 'NO'), (6, 'IN'), (7, 'BR'),
  (2, 'PT'), (5, 'JP');  -- Two of them move.

CREATE TEMPORARY TABLE numbers (n INT) WITH (
  'connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '1999'
);

-- 500 orders, each written four times.
INSERT INTO orders
SELECT MOD(n, 500), MOD(n, 500) / 63,
       CASE WHEN n < 500 THEN 'placed' WHEN MOD(n, 7) = 0 THEN 'returned' ELSE 'paid' END,
       CAST(MOD(n * 37, 9000) / 100.0 AS DECIMAL(10, 2))
FROM numbers;

-- 3. The last statement is the job under test.
INSERT INTO revenue
SELECT c.country, COUNT(*), SUM(o.amount)
FROM orders o JOIN customers c ON o.customer = c.id
WHERE o.status = 'paid'
GROUP BY c.country;
