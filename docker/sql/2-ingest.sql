SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '2 s';

CREATE TABLE IF NOT EXISTS orders (id BIGINT, product STRING, amount BIGINT) PARTITIONED BY (product);

INSERT INTO orders SELECT * FROM topic;
