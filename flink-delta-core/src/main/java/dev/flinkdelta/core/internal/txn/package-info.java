/**
 * Commits a change to a table. A {@code Transaction} describes it, and {@code CommitLoop} checks it
 * against other writers' commits and retries.
 */
package dev.flinkdelta.core.internal.txn;
