/** Recipients, their bearer tokens, and the signatures on what the server gives them. */
package dev.flinkdelta.sharing.internal.server.access;
