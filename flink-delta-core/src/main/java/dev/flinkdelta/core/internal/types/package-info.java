/** Delta's types, schemas and single values, independent of any engine. */
package dev.flinkdelta.core.internal.types;
