/** The AWS Glue Data Catalog, reached through the AWS SDK. */
package dev.flinkdelta.catalogs.internal.glue;
