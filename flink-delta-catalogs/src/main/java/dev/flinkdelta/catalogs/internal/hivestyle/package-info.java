/**
 * What the Hive metastore and Glue share. Both keep Hive's records of databases and tables, and
 * neither takes part in a commit, so they differ only in their clients.
 */
package dev.flinkdelta.catalogs.internal.hivestyle;
