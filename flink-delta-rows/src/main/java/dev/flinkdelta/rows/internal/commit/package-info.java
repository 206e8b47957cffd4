/**
 * Turns a change to single rows into file actions, anew for each commit attempt. Upserts,
 * statements and compactions all commit through {@code RowCommit}.
 */
package dev.flinkdelta.rows.internal.commit;
