package dev.flinkdelta.stores;

import dev.flinkdelta.core.internal.log.TableRef;
import java.util.Map;

/** A running store on loopback, with one empty bucket, container or folder. */
public interface Store extends AutoCloseable {
  /** Returns the URI under which tables can be made. */
  String root();

  /** Returns the {@code fs.*} options that reach it. */
  Map<String, String> options();

  default TableRef table(String name) {
    return TableRef.of(root() + "/" + name, options());
  }

  @Override
  void close();
}
