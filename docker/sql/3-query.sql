SET 'execution.runtime-mode' = 'batch';
SET 'sql-client.execution.result-mode' = 'tableau';

SELECT product, COUNT(*) AS orders, SUM(amount) AS amount FROM orders GROUP BY product ORDER BY product;
