/** Makes the signed URLs of data files, and serves the files that S3 does not serve itself. */
package dev.flinkdelta.sharing.internal.server.files;
