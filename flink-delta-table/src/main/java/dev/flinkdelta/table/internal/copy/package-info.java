/** COPY INTO: finds the files that a table has not loaded yet, and reads them into its sink. */
@NullMarked
package dev.flinkdelta.table.internal.copy;

import org.jspecify.annotations.NullMarked;
