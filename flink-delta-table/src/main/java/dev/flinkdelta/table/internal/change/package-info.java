/**
 * The batch job that writes and commits the rows that an UPDATE, DELETE or MERGE changes. The
 * package {@code dml} makes the query that finds those rows.
 */
package dev.flinkdelta.table.internal.change;
