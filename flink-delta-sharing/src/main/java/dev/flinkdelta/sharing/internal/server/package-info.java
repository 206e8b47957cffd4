/** The Delta Sharing server. {@code SharingServer} puts the parts in the subpackages together. */
package dev.flinkdelta.sharing.internal.server;
