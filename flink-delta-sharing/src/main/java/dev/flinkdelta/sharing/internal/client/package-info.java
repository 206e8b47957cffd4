/**
 * The {@code delta-sharing} connector and catalog, which read tables from a Delta Sharing server.
 */
package dev.flinkdelta.sharing.internal.client;
