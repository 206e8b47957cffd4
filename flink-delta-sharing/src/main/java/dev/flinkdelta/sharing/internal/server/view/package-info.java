/** Shares some rows and columns of a table, by keeping a filtered copy in step with it. */
package dev.flinkdelta.sharing.internal.server.view;
