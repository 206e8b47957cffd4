/** Symlink manifests: lists of a table's data files, for engines that cannot read its log. */
package dev.flinkdelta.core.internal.manifest;
