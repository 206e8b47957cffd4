/**
 * Decides whether an UPDATE, DELETE or MERGE may still commit after other writers' commits, and
 * finds its rows again if those commits moved them.
 */
package dev.flinkdelta.rows.internal.statement;
