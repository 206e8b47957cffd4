package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.parquet.JsonConverters;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Builds a checkpoint's actions. All but adds pass through JSON, to share the commits' parser. */
final class CheckpointRows extends RecordMaterializer<Action> {
  private final Converter[] kinds;
  private @Nullable Action action;

  CheckpointRows(MessageType schema) {
    kinds = schema.getFields().stream().map(this::converter).toArray(Converter[]::new);
  }

  private Converter converter(Type kind) {
    return kind.getName().equals("add")
        ? new AddConverter(kind.asGroupType(), add -> action = add)
        : JsonConverters.of(
            kind, body -> action = ActionJson.fromNode(Json.object().set(kind.getName(), body)));
  }

  /** Returns the row's action, or null if it is of a kind that was not asked for. */
  @Override
  public @Nullable Action getCurrentRecord() {
    return action;
  }

  @Override
  public GroupConverter getRootConverter() {
    return new GroupConverter() {
      @Override
      public Converter getConverter(int index) {
        return kinds[index];
      }

      @Override
      public void start() {
        action = null;
      }

      @Override
      public void end() {}
    };
  }
}
