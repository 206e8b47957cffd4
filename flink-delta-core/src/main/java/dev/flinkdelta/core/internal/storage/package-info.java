/**
 * Files on a local disk or a remote store, behind {@code Storage}. All that differs between stores
 * belongs here, above all how each creates a file only if it is absent.
 */
package dev.flinkdelta.core.internal.storage;
