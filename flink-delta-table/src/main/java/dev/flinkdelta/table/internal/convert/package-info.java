/** CONVERT TO DELTA, which writes a log for a folder of Parquet files. */
package dev.flinkdelta.table.internal.convert;
