/** Decides which versions and files of a shared table a recipient may see. */
package dev.flinkdelta.sharing.internal.server.table;
