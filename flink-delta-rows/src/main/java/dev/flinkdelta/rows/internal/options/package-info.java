/** Declares the connector's options, and checks what users set. */
package dev.flinkdelta.rows.internal.options;
