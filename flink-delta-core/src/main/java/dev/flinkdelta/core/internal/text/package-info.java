/** Reads sizes and intervals, and suggests the name that a mistyped one was meant to be. */
package dev.flinkdelta.core.internal.text;
