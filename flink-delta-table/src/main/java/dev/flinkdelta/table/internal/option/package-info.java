/** Checks the WITH clause of a table's declaration, and finds the table that it points to. */
package dev.flinkdelta.table.internal.option;
