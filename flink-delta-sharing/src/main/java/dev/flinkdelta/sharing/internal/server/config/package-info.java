/** Reads and checks the server's YAML file. */
package dev.flinkdelta.sharing.internal.server.config;
