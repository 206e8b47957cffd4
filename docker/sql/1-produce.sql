SET 'table.dml-sync' = 'true';

CREATE TEMPORARY TABLE numbers (n BIGINT) WITH (
  'connector' = 'datagen',
  'number-of-rows' = '1000',
  'fields.n.kind' = 'sequence',
  'fields.n.start' = '1',
  'fields.n.end' = '1000'
);

INSERT INTO topic SELECT n, CASE MOD(n, 2) WHEN 0 THEN 'coffee' ELSE 'tea' END, n FROM numbers;
