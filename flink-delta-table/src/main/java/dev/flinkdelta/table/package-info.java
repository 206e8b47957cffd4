/**
 * Delta's statements and table operations for Flink's Table API. {@link
 * dev.flinkdelta.table.DeltaSql} runs SQL text, and {@link dev.flinkdelta.table.DeltaTable} offers
 * the operations as methods.
 */
package dev.flinkdelta.table;
