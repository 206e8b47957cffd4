/** The row store: copies of a table's rows on local disk, found by their location. */
@NullMarked
package dev.flinkdelta.rows.internal.store;

import org.jspecify.annotations.NullMarked;
