/** The JSON mapper that all modules share. */
package dev.flinkdelta.core.internal.json;
