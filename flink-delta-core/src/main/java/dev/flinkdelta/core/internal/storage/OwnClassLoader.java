package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Makes our own class loader the thread's during each call to a store.
 *
 * <p>A store's client outlives the job that first used it, and starts pooled threads during any
 * call. They inherit the caller's class loader, and a job's is closed when the job ends.
 */
public final class OwnClassLoader implements AutoCloseable {
  private static final @Nullable ClassLoader OURS = OwnClassLoader.class.getClassLoader();

  private final @Nullable ClassLoader callers = Thread.currentThread().getContextClassLoader();

  public OwnClassLoader() {
    Thread.currentThread().setContextClassLoader(OURS);
  }

  @Override
  public void close() {
    Thread.currentThread().setContextClassLoader(callers);
  }

  static Storage around(Storage storage) {
    return around(Storage.class, storage);
  }

  private static <T> T around(Class<T> type, T target) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          OwnClassLoader scope = new OwnClassLoader();
          try (scope) {
            Object result = method.invoke(target, arguments);
            if (result instanceof ReadableFile file) {
              return around(ReadableFile.class, file);
            }
            return result instanceof OutputStream out ? new Output(out) : result;
          } catch (InvocationTargetException e) {
            throw e.getTargetException();
          }
        };
    return type.cast(Proxy.newProxyInstance(OURS, new Class<?>[] {type}, handler));
  }

  private static final class Output extends OutputStream {
    private final OutputStream out;

    Output(OutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
      run(() -> out.write(value));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      run(() -> out.write(bytes, offset, length));
    }

    @Override
    public void flush() throws IOException {
      run(out::flush);
    }

    @Override
    public void close() throws IOException {
      run(out::close);
    }

    private static void run(Step step) throws IOException {
      OwnClassLoader scope = new OwnClassLoader();
      try (scope) {
        step.run();
      }
    }
  }

  private interface Step {
    void run() throws IOException;
  }
}
