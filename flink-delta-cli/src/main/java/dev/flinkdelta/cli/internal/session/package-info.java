/** The state that statements share: settings, catalogs and temporary objects. */
package dev.flinkdelta.cli.internal.session;
