/** The Hive metastore, reached through its Thrift interface. */
package dev.flinkdelta.catalogs.internal.hive;
