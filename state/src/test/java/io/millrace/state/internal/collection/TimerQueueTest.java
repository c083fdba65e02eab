package io.millrace.state.internal.collection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.millrace.state.internal.StoreFixture;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimerQueueTest extends StoreFixture {
    private record Timer(long timeNs, long order, int id, long handle) {}

    private final TimerQueue timers = new TimerQueue(store);
    private final TreeSet<Timer> model = new TreeSet<>(Comparator.comparingLong(Timer::timeNs)
            .thenComparingLong(Timer::order)
            .thenComparingInt(Timer::id));

    @ParameterizedTest(name = "seed {0}, {1} steps, {2} times, moving on by {3}")
    @CsvSource({
        "1, 20, 3, 0",
        "2, 300, 2, 0",
        "3, 30000, 50, 0",
        "4, 30000, 1000000000, 0",
        "5, 10000, 1, 1",
        "6, 10000, 8, 1"
    })
    void behavesLikeATreeSet(long seed, int steps, int times, int drift) {
        Random random = new Random(seed);
        Map<Integer, Timer> waiting = new HashMap<>();
        List<Integer> ids = new ArrayList<>();
        for (int addPercent : new int[] {90, 40, 10, 70, 5, 60}) {
            for (int step = 0; step < steps; step++) {
                if (model.isEmpty() || random.nextInt(100) < addPercent) {
                    long timeNs = drift == 0 ? pick(random, times) : ids.size() / 3 + random.nextInt(times);
                    long order = pick(random, 3);
                    Timer timer = new Timer(timeNs, order, ids.size(), timers.add(timeNs, order, -ids.size()));
                    ids.add(timer.id);
                    waiting.put(timer.id, timer);
                    model.add(timer);
                } else {
                    Timer timer = waiting.remove(ids.get(random.nextInt(ids.size())));
                    if (timer == null) {
                        waiting.remove(removeNext().id);
                    } else if (random.nextBoolean()) {
                        timers.cancel(timer.handle);
                        model.remove(timer);
                    } else {
                        assertEquals(timer.timeNs, timers.timeNs(timer.handle));
                        Timer moved = new Timer(pick(random, times), timer.order, timer.id, timer.handle);
                        timers.reschedule(timer.handle, moved.timeNs);
                        model.remove(timer);
                        model.add(moved);
                        waiting.put(moved.id, moved);
                    }
                }
                assertEquals(model.isEmpty(), timers.isEmpty());
                assertEquals(model.isEmpty() ? Long.MAX_VALUE : model.first().timeNs, timers.nextTimeNs());
            }
            Set<Long> handles = new HashSet<>();
            timers.forEach((handle, payload) -> handles.add(handle));
            assertEquals(model.stream().map(Timer::handle).collect(Collectors.toSet()), handles);
        }
        while (!model.isEmpty()) {
            removeNext();
        }
        assertThat(timers.isEmpty()).isTrue();
        assertThat(store.liveBytes()).isZero();
    }

    @Test
    void anEmptyQueueHasNoNextTimer() {
        assertThat(timers.nextTimeNs()).isEqualTo(Long.MAX_VALUE);
        assertThatThrownBy(timers::removeNext).isInstanceOf(NoSuchElementException.class);
        assertThatThrownBy(timers::nextPayload).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void aTimerCannotBeCancelledTwice() {
        long handle = timers.add(1, 0, 0);
        timers.add(2, 0, 0);
        timers.cancel(handle);
        assertThatThrownBy(() -> timers.cancel(handle)).hasMessageContaining("no waiting timer");
        assertThat(timers.nextTimeNs()).isEqualTo(2);
    }

    private Timer removeNext() {
        Timer first = model.pollFirst();
        assertEquals(
                first,
                new Timer(timers.nextTimeNs(), timers.nextOrder(), (int) -timers.nextPayload(), timers.nextHandle()));
        timers.removeNext();
        return first;
    }

    private static long pick(Random random, int choices) {
        return switch (random.nextInt(40)) {
            case 0 -> Long.MIN_VALUE;
            case 1 -> Long.MAX_VALUE;
            default -> random.nextInt(choices) - choices / 2;
        };
    }
}
