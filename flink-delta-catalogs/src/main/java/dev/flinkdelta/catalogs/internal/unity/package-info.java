/**
 * Unity Catalog: the names of its tables, the commits that it ratifies, and the storage credentials
 * that it vends.
 */
package dev.flinkdelta.catalogs.internal.unity;
