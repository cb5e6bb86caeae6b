package org.tailfold.gpu.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.gpu.driver.Checks.refused;

import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.error.Problem;

final class MemoryPoolTest {
    private static final long MIB = 1 << 20;

    /** Less than the card claims, as when another process holds the rest. */
    private static final long ROOM = 40 * MIB;

    private final Map<Long, Long> allocated = new HashMap<>();
    private final MemoryPool pool = new MemoryPool(card(), 64 * MIB, 64 * MIB);
    private long lastHandle;

    @Test
    void aNearSizeReusesABlock() {
        MemoryPool.Block block = pool.take(1_000_000);
        pool.giveBack(block);
        assertThat(pool.take(1_000_100)).isEqualTo(block);
        assertThat(pool.take(1_000_100)).isNotEqualTo(block);
    }

    @Test
    void anEighthOfTheDeviceIsKeptAtMost() {
        List<MemoryPool.Block> blocks =
                Stream.generate(() -> pool.take(MIB)).limit(30).toList();
        blocks.forEach(pool::giveBack);
        assertThat(allocatedBytes()).isEqualTo(8 * MIB);
    }

    @Test
    void idleBlocksAreFreedBeforeGivingUp() {
        pool.giveBack(pool.take(8 * MIB));
        pool.take(ROOM);
        assertThat(allocatedBytes()).isEqualTo(ROOM);
        assertThat(refused(Problem.Kind.MEMORY, () -> pool.take(MIB))).hasMessageContaining("holds 40");
    }

    @Test
    void drainingFreesLentBlocksToo() {
        pool.take(MIB);
        pool.giveBack(pool.take(2 * MIB));
        try (Cleanup cleanup = new Cleanup()) {
            pool.drainInto(cleanup);
        }
        assertThat(allocated).isEmpty();
    }

    private long allocatedBytes() {
        return allocated.values().stream().mapToLong(Long::longValue).sum();
    }

    private long allocate(long bytes) {
        if (allocatedBytes() + bytes > ROOM) {
            throw new Problem(Problem.Kind.MEMORY, "full");
        }
        allocated.put(++lastHandle, bytes);
        return lastHandle;
    }

    /** A card that only keeps the books. */
    private Card card() {
        return (Card) Proxy.newProxyInstance(
                Card.class.getClassLoader(),
                new Class<?>[] {Card.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "allocate" -> allocate((Long) arguments[0]);
                    case "free" -> allocated.remove((Long) arguments[0]);
                    default -> 0L;
                });
    }
}
