/**
 * Follows a table's data files from version to version, reads chosen rows of them, and updates
 * their deletion vectors.
 */
package dev.flinkdelta.rows.internal.files;
