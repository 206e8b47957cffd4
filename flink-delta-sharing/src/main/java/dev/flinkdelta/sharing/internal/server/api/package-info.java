/** The routes of the Delta Sharing protocol, and the answers that they write. */
package dev.flinkdelta.sharing.internal.server.api;
