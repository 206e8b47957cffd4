/**
 * Mirrors the tables of a database from a stream of its changes.
 *
 * <pre>
 * records ─► decode (N) ─► sequencer (1) ─► by key ─► late changes, writers (M) ─► gather
 * </pre>
 *
 * <p>The one sequencer decides all that the writers must agree on: which table a change goes to,
 * that table's schema, and whether the change's transaction is whole. It commits nothing but empty
 * new tables. Its decisions are in its state, and land with the rows of the same checkpoint, so a
 * replay makes them anew.
 */
package dev.flinkdelta.sink.internal.mirror;
