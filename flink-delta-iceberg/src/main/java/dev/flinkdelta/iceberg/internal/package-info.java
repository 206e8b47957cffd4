/**
 * Keeps Iceberg's metadata beside a Delta log, over the same data files, which Delta calls UniForm.
 * The log stays the truth: everything here can be written again from it.
 */
@NullMarked
package dev.flinkdelta.iceberg.internal;

import org.jspecify.annotations.NullMarked;
