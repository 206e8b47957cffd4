/** Converts types and single values between Delta and Flink. */
package dev.flinkdelta.format.internal.types;
