/** Encodes batches of Flink rows as one Parquet file, and gathers the file's statistics. */
package dev.flinkdelta.format.internal.encode;
