/** What the catalog and the connector's factory hand to a table's source and sink. */
package dev.flinkdelta.table.internal;
