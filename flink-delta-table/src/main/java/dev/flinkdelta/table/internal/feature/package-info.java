/** Turns table features on and off where that takes more than one change of metadata. */
package dev.flinkdelta.table.internal.feature;
