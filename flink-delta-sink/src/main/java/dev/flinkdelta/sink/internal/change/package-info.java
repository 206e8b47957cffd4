/**
 * What a database's change log says, in one form for all its formats: rows, changes of schema and
 * the bounds of transactions. A {@link dev.flinkdelta.sink.internal.change.ChangeDecoder} maps a
 * format onto it, and the mirroring sink applies it.
 */
package dev.flinkdelta.sink.internal.change;
