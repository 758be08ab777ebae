package snowid;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** IDs that were drawn together. Each is handed out once, to any thread, and only while fresh. */
final class Block {
  /** What {@link #take} gives when it has no ID. IDs are never negative. */
  static final long NONE = -1;

  /** The size of a block when nothing is known of the demand. */
  static final int MIN_SIZE = 4;

  private static final int MAX_SIZE = 1024;
  private static final int GROWTH = 4;

  /** An ID holds the time at which it was drawn, so this bounds how early that time can be. */
  private static final long LIFETIME_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long[] ids;
  private final long drawnAt = System.nanoTime();
  private final AtomicLong requests = new AtomicLong(1);
  private final AtomicBoolean isBeingReplaced = new AtomicBoolean();

  private Block(long[] ids) {
    this.ids = ids;
  }

  /** A block of {@code ids}, whose first belongs to the caller who drew them. */
  static Block afterFirst(long[] ids) {
    return new Block(ids);
  }

  /** The next ID, or {@link #NONE} if the block is used up or too old. */
  long take() {
    if (isExpired()) {
      return NONE;
    }
    long index = requests.getAndIncrement();
    return index < ids.length ? ids[(int) index] : NONE;
  }

  /** The size for the next block: more if this one ran out, and else as many as were wanted. */
  int nextSize() {
    return sizeFor(isExpired() ? requests.get() : (long) ids.length * GROWTH);
  }

  /** The size of a block for about this many calls. */
  static int sizeFor(long demand) {
    return (int) Math.max(MIN_SIZE, Math.min(demand, MAX_SIZE));
  }

  /** Whether the caller is now the one thread that draws this block's successor. */
  boolean claimReplacement() {
    return isBeingReplaced.compareAndSet(false, true);
  }

  /** Lets another thread try, after a draw has failed. */
  void abandonReplacement() {
    isBeingReplaced.set(false);
  }

  private boolean isExpired() {
    return System.nanoTime() - drawnAt > LIFETIME_NANOS;
  }
}
