/** The factory through which Flink finds the connector {@code 'connector' = 'delta'}. */
package dev.flinkdelta.table.internal.factory;
