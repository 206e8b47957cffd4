/** Applies a table's defaults, generated columns and constraints to each row that is written. */
package dev.flinkdelta.rows.internal.enforce;
