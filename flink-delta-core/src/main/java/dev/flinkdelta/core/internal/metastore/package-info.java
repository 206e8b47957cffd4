/**
 * Maps the names of databases, tables and views to what they stand for. {@link
 * dev.flinkdelta.core.internal.metastore.Metastore} is the contract, and the warehouse folder its
 * default implementation.
 */
package dev.flinkdelta.core.internal.metastore;
