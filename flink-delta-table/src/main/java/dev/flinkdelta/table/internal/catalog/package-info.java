/**
 * The Flink catalog {@code 'type' = 'delta'}, on top of any metastore. Start at {@code
 * MetastoreCatalog}.
 */
package dev.flinkdelta.table.internal.catalog;
