package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.sink.internal.SinkTopology;
import dev.flinkdelta.sink.internal.change.ChangeDecoder;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.WriteModes;
import dev.flinkdelta.sink.internal.write.SinkInput;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Makes mirroring sinks, for the builder, for SQL and for Flink CDC's pipelines. */
public final class MirrorSinks {
  /** With a catalog, the path that keeps the names of the source's databases. */
  private static final String ALL_DATABASES = "*";

  private MirrorSinks() {}

  /** What a {@link SinkTopology} is made of. */
  public record Parts<T>(SinkSpec spec, SinkInput<T> input) {}

  /**
   * Checks the options, and makes a sink. This changes no table.
   *
   * @param path a warehouse. With a catalog it is the database of all tables, or {@code *}.
   * @param catalog the options of CREATE CATALOG
   * @param options the connector's options, {@code fs.*} options, and properties of new tables
   */
  public static <T> Sink<T> create(
      String path,
      @Nullable Map<String, String> catalog,
      Map<String, String> options,
      ChangeDecoder<T> decoder) {
    ValidatedOptions checked = ValidatedOptions.of(options);
    TableRef root = TableRef.of(path, checked.fsOptions());
    SinkSpec spec =
        new SinkSpec(
            root,
            checked.config(),
            Metadata.create(StructType.of(), List.of(), checked.tableProperties()),
            WriteModes.append(root, checked.config()),
            ZoneId.systemDefault());
    Parts<T> parts = plan(spec, path, catalog, decoder);
    return new SinkTopology<>(parts.spec(), parts.input());
  }

  /** Turns what a user has asked of a sink at a path into the parts of a mirroring one. */
  public static <T> Parts<T> plan(
      SinkSpec asked,
      String path,
      @Nullable Map<String, String> catalog,
      ChangeDecoder<T> decoder) {
    if (!asked.mode().appends() || asked.options().contains(DeltaOptions.SINK_ORDERING_COLUMN)) {
      throw new DeltaException(
          "Cannot mirror into %s: a mirroring sink neither overwrites nor takes '%s', because it follows the database's own order."
              .formatted(path, DeltaOptions.SINK_ORDERING_COLUMN.key()));
    }
    Configuration options = new Configuration(asked.options());
    options.set(MirrorOptions.CUTS, options.get(MirrorOptions.CUTS));
    // A watermark would have to be committed to idle tables too.
    options.set(
        TimeOptions.WATERMARK_ENABLED,
        options.getOptional(TimeOptions.WATERMARK_ENABLED).orElse(false));
    SinkSpec spec =
        new SinkSpec(asked.table(), options, asked.definition(), asked.mode(), asked.zone());
    boolean oneDatabase = catalog != null && !path.equals(ALL_DATABASES);
    spec =
        catalog == null ? spec.inWarehouse() : spec.inCatalog(catalog, oneDatabase ? path : null);
    return new Parts<>(spec, new MirrorInput<>(spec, decoder, oneDatabase ? path : null));
  }
}
