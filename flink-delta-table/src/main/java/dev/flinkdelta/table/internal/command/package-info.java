/** CREATE, REPLACE, RESTORE and TRUNCATE, which change only the log and run no job. */
package dev.flinkdelta.table.internal.command;
