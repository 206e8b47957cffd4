/**
 * Presents the source to Flink's planner, and takes the filters, columns and aggregates that it
 * pushes down.
 */
package dev.flinkdelta.table.internal.source;
