package dev.flinkdelta.sharing.internal.client;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an answer, read as they arrive. The JDK's own stream would wait for ever on a server
 * that falls silent after the headers.
 */
final class ResponseBody implements HttpResponse.BodySubscriber<ResponseBody>, AutoCloseable {
  private static final int MAX_LINE_BYTES = 32 << 20;
  private static final int DELIVERIES_AHEAD = 8;

  private record Delivery(List<ByteBuffer> buffers, boolean last, boolean broken) {}

  private final Duration timeout;
  private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
  private volatile Flow.@Nullable Subscription subscription;
  private volatile boolean closed;
  private Iterator<ByteBuffer> buffers = Collections.emptyIterator();
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private boolean ended;

  ResponseBody(Duration timeout) {
    this.timeout = timeout;
  }

  /** Returns the next line, which need not end with a line break, or null after the last. */
  byte @Nullable [] line() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    boolean whole = false;
    while (!whole && hasMore()) {
      int end = buffer.position();
      while (!whole && end < buffer.limit()) {
        whole = buffer.get(end++) == '\n';
      }
      take(end - buffer.position(), line);
    }
    return line.size() == 0 ? null : line.toByteArray();
  }

  /** Returns all that is left, which must be no longer than a line may be. */
  byte[] rest() throws IOException {
    ByteArrayOutputStream rest = new ByteArrayOutputStream();
    while (hasMore()) {
      take(buffer.remaining(), rest);
    }
    return rest.toByteArray();
  }

  /** Reads exactly {@code length} bytes, after passing over {@code skipped}. */
  void readFully(long skipped, byte[] target, int offset, int length) throws IOException {
    for (long at = -skipped; at < length; ) {
      if (!hasMore()) {
        throw new TransientException("the answer was cut short");
      }
      int count = (int) Math.min(buffer.remaining(), at < 0 ? -at : length - at);
      if (at < 0) {
        buffer.position(buffer.position() + count);
      } else {
        buffer.get(target, offset + (int) at, count);
      }
      at += count;
    }
  }

  /** Waits for more bytes or the end. Only a connection that was read to its end is used again. */
  boolean hasMore() throws IOException {
    while (!buffer.hasRemaining()) {
      if (buffers.hasNext()) {
        buffer = buffers.next();
      } else if (ended) {
        return false;
      } else {
        receive();
      }
    }
    return true;
  }

  private void take(int count, ByteArrayOutputStream target) throws IOException {
    if (target.size() + count > MAX_LINE_BYTES) {
      throw new IOException("its answer has a line or a page of more than 32 MB");
    }
    byte[] bytes = new byte[count];
    buffer.get(bytes);
    target.writeBytes(bytes);
  }

  private void receive() throws IOException {
    Delivery delivery;
    try {
      delivery = deliveries.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw Http.interrupted();
    }
    if (delivery == null) {
      throw new TransientException("the answer stalled for longer than 'sharing.timeout'");
    } else if (delivery.broken()) {
      throw new TransientException("the answer was cut short");
    }
    buffers = delivery.buffers().iterator();
    ended = delivery.last();
    if (!ended) {
      Objects.requireNonNull(subscription).request(1);
    }
  }

  @Override
  public void close() {
    closed = true;
    Flow.Subscription open = subscription;
    if (open != null && !ended) {
      open.cancel();
    }
  }

  @Override
  public CompletionStage<ResponseBody> getBody() {
    return CompletableFuture.completedFuture(this);
  }

  @Override
  public void onSubscribe(Flow.Subscription started) {
    subscription = started;
    if (closed) {
      started.cancel();
    } else {
      started.request(DELIVERIES_AHEAD);
    }
  }

  @Override
  public void onNext(List<ByteBuffer> arrived) {
    deliveries.add(new Delivery(arrived, false, false));
  }

  @Override
  public void onError(Throwable error) {
    deliveries.add(new Delivery(List.of(), true, true));
  }

  @Override
  public void onComplete() {
    deliveries.add(new Delivery(List.of(), true, false));
  }
}
