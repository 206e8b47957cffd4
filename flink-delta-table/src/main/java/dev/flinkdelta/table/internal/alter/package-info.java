/** ALTER TABLE: changes to columns, constraints and properties, none of which rewrites data. */
package dev.flinkdelta.table.internal.alter;
