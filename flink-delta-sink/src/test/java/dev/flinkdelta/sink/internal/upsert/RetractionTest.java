package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class RetractionTest {
  private static final RowType TYPE = RowType.of(new IntType(), VarCharType.STRING_TYPE);
  private static final String VERSION_1 =
      "1b594cbc000000020102000000000000000007000000000000006f70656e00000084";

  @Test
  void theBytesOfVersion1AreRead() {
    byte[] stored = HexFormat.of().parseHex(VERSION_1);
    Retraction read = new Retraction.Codec(TYPE).read(stored);

    assertThat(read.order()).containsExactly(1, 2);
    assertThat(read.row().getInt(0)).isEqualTo(7);
    assertThat(read.row().getString(1)).hasToString("open");
    assertThat(new Retraction.Codec(TYPE).write(read.order(), read.row())).isEqualTo(stored);
  }

  @Test
  void aRowOfOtherColumnsKeepsOnlyItsOrderingValue() {
    Retraction read =
        new Retraction.Codec(RowType.of(new IntType())).read(HexFormat.of().parseHex(VERSION_1));

    assertThat(read.order()).containsExactly(1, 2);
    assertThat(read.row()).isNull();
  }
}
