/**
 * What a statement needs of the user's session: its settings, the table behind a name, and a way to
 * run a batch job.
 */
package dev.flinkdelta.table.internal.session;
