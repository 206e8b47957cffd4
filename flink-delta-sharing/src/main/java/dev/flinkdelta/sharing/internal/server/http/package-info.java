/** HTTP and TLS on Jetty, the protocol's error answers, and the audit log. */
package dev.flinkdelta.sharing.internal.server.http;
