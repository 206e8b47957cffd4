/**
 * Reads and writes the log's Parquet checkpoints as JSON records. Data files are handled by the
 * format module.
 */
package dev.flinkdelta.core.internal.parquet;
