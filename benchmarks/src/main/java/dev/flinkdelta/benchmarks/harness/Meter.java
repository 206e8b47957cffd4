package dev.flinkdelta.benchmarks.harness;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.apache.flink.util.function.RunnableWithException;

/** Measures what the whole JVM spends on some work. */
public final class Meter implements NotificationListener {
  private static final List<String> HEAP_POOLS =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .map(MemoryPoolMXBean::getName)
          .toList();

  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final AtomicLong freed = new AtomicLong();
  private final AtomicLong peak = new AtomicLong();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile long endId = Long.MAX_VALUE;
  private final long startId;

  /**
   * What was spent.
   *
   * @param peakHeapBytes the most that a collection left, which includes old garbage
   */
  record Usage(double seconds, double cpuSeconds, long allocatedBytes, long peakHeapBytes) {}

  private Meter() {
    startId = fullCollections();
  }

  /** Returns the bytes of the heap that are reachable. */
  public static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Waits, for at most 10 s, until the compiler's backlog no longer takes a core from anyone. */
  public static void awaitIdle() throws InterruptedException {
    for (int i = 0; i < 100; i++) {
      long before = SYSTEM.getProcessCpuTime();
      Thread.sleep(100);
      if (SYSTEM.getProcessCpuTime() - before <= 20_000_000) {
        return;
      }
    }
  }

  static Usage measure(RunnableWithException work) throws Exception {
    awaitIdle();
    long heapBefore = liveHeap();
    Meter meter = new Meter();
    List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
    collectors.forEach(gc -> ((NotificationEmitter) gc).addNotificationListener(meter, null, null));
    try {
      long cpuStart = SYSTEM.getProcessCpuTime();
      double seconds = Trial.millis(work) / 1e3;
      double cpuSeconds = (SYSTEM.getProcessCpuTime() - cpuStart) / 1e9;
      // Notifications come late but in order, so that of one more collection marks their end.
      meter.endId = fullCollections() + 1;
      long heapAfter = liveHeap();
      for (int tries = 0; !meter.ended.await(100, TimeUnit.MILLISECONDS); tries++) {
        if (tries == 100) {
          throw new IllegalStateException("The JVM does not report its collections");
        }
        heapAfter = liveHeap();
      }
      return new Usage(
          seconds, cpuSeconds, heapAfter - heapBefore + meter.freed.get(), meter.peak.get());
    } finally {
      for (GarbageCollectorMXBean gc : collectors) {
        ((NotificationEmitter) gc).removeNotificationListener(meter);
      }
    }
  }

  @Override
  public void handleNotification(Notification notification, Object handback) {
    GarbageCollectionNotificationInfo info =
        GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
    GcInfo collection = info.getGcInfo();
    boolean isFull = isFull(info.getGcName());
    if (isFull && collection.getId() <= startId) {
      return;
    }
    long left = heap(collection.getMemoryUsageAfterGc());
    freed.addAndGet(heap(collection.getMemoryUsageBeforeGc()) - left);
    peak.accumulateAndGet(left, Math::max);
    if (isFull && collection.getId() >= endId) {
      ended.countDown();
    }
  }

  private static long fullCollections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(gc -> isFull(gc.getName()))
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  private static boolean isFull(String collector) {
    return collector.equals("G1 Old Generation");
  }

  private static long heap(Map<String, MemoryUsage> pools) {
    return pools.entrySet().stream()
        .filter(pool -> HEAP_POOLS.contains(pool.getKey()))
        .mapToLong(pool -> pool.getValue().getUsed())
        .sum();
  }
}
