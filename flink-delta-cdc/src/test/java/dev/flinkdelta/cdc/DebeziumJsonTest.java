package dev.flinkdelta.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

class DebeziumJsonTest {
  private static final Schema KEY = SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).build();
  private static final Schema ROW =
      SchemaBuilder.struct()
          .field("rank", SchemaBuilder.int32().optional().defaultValue(7).build())
          .field("tags", SchemaBuilder.array(Schema.STRING_SCHEMA).optional().build())
          .optional()
          .build();
  private static final Schema VALUE =
      SchemaBuilder.struct()
          .field("before", ROW)
          .field("after", ROW)
          .field("op", Schema.OPTIONAL_STRING_SCHEMA)
          .build();
  private static final Schema MARK =
      SchemaBuilder.struct().field("event_count", Schema.OPTIONAL_INT64_SCHEMA).build();

  private final DebeziumJson deserializer = new DebeziumJson();

  private Tuple2<String, String> deserialize(Struct key, Struct value) {
    List<Tuple2<String, String>> out = new ArrayList<>();
    deserializer.deserialize(
        new SourceRecord(
            Map.of(), Map.of(), "topic", KEY, key, value == null ? null : value.schema(), value),
        new ListCollector<>(out));
    assertThat(out).hasSize(1);
    return out.get(0);
  }

  private static String payload(String json) throws IOException {
    return new ObjectMapper().readTree(json).get("payload").toString().replace('"', '\'');
  }

  @Test
  void aChangeKeepsItsKeyAndANullWhereTheColumnHasADefault() throws IOException {
    Struct value =
        new Struct(VALUE)
            .put("before", new Struct(ROW).put("rank", 7))
            .put("after", new Struct(ROW).put("tags", List.of("Zoë")));
    Tuple2<String, String> change = deserialize(new Struct(KEY).put("id", 1), value);

    assertThat(payload(change.f0)).isEqualTo("{'id':1}");
    assertThat(payload(change.f1))
        .isEqualTo(
            "{'before':{'rank':7,'tags':null},'after':{'rank':null,'tags':['Zoë']},'op':null}");
  }

  @Test
  void theEndOfATransactionCountsOnlyTheChangesThatCame() throws IOException {
    deserialize(null, new Struct(VALUE).put("op", "r"));
    assertThat(payload(deserialize(null, new Struct(MARK)).f1)).isEqualTo("{'event_count':null}");
    deserialize(null, new Struct(VALUE).put("op", "u"));
    assertThat(payload(deserialize(null, new Struct(MARK).put("event_count", 3L)).f1))
        .isEqualTo("{'event_count':1}");
  }

  @Test
  void aMissingKeyOrValueIsNull() {
    assertThat(deserialize(null, new Struct(VALUE)).f0).isNull();
    assertThat(deserialize(new Struct(KEY).put("id", 1), null).f1).isNull();
  }
}
