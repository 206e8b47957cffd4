/**
 * Turns an UPDATE, DELETE or MERGE into a query that yields the changed rows, and runs it. The
 * package {@code change} writes and commits those rows.
 */
package dev.flinkdelta.table.internal.dml;
