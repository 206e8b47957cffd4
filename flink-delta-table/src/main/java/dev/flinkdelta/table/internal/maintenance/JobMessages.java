package dev.flinkdelta.table.internal.maintenance;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;

/** Carries plans and reports through a batch job as bytes. They never reach state or a file. */
public final class JobMessages {
  static final TypeInformation<byte[]> TYPE = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  private JobMessages() {}

  /** Deals pieces of work out to the tasks in turn. */
  public static DataStream<byte[]> deal(
      StreamExecutionEnvironment env, List<? extends Serializable> work) {
    return env.fromData(work.stream().map(JobMessages::pack).toList(), TYPE).rebalance();
  }

  /**
   * Returns the session's parallelism. Left to itself, Flink would judge by the few bytes that
   * describe the work, and choose one task.
   */
  static int parallelism(DataStream<?> stream) {
    return Math.max(1, stream.getExecutionEnvironment().getParallelism());
  }

  static byte[] pack(Serializable value) {
    try {
      return InstantiationUtil.serializeObject(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("TypeParameterUnusedInFormals")
  public static <T> T unpack(byte[] bytes) {
    try {
      return InstantiationUtil.deserializeObject(bytes, JobMessages.class.getClassLoader());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The job's tasks run another version of the connector", e);
    }
  }
}
