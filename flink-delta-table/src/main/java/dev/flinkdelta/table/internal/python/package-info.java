/**
 * The Java half of the Python package, which calls these classes by name. PyFlink's functions take
 * and give {@code Row}, while our source and sink work on {@code RowData}.
 */
package dev.flinkdelta.table.internal.python;
