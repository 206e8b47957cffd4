/** Puts the changes that parallel readers emit back into version order for each key. */
package dev.flinkdelta.source.internal.changelog;
