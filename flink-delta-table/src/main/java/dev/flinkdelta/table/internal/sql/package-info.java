/**
 * Tools for SQL text: tokens, quoting, and the positions in errors. No statement is defined here.
 */
package dev.flinkdelta.table.internal.sql;
