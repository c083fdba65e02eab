package io.millrace.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.JobOptions;
import java.util.List;
import org.junit.jupiter.api.Test;

class W1BenchmarkTest {
    @Test
    void everyContenderDoesTheWholeWorkload() {
        W1Events events = new W1Events();
        W1Loop loop = new W1Loop();
        W1Job inline = new W1Job(JobOptions.inline());
        W1Job staged = new W1Job(JobOptions.staged());
        for (long startNs = 0; startNs <= W1Events.WINDOW_NS; startNs += W1Events.WINDOW_NS) {
            for (int i = 0; i < W1Events.PER_WINDOW; i++) {
                loop.onEvent(startNs + events.offsetsNs[i], events.keys[i], events.amounts[i]);
                inline.onEvent(startNs + events.offsetsNs[i], events.keys[i], events.amounts[i]);
                staged.onEventBatched(startNs + events.offsetsNs[i], events.keys[i], events.amounts[i]);
            }
        }
        long checksum = loop.finish();
        events.check(checksum, 2);
        assertThat(List.of(inline.finish(), staged.finish())).containsOnly(checksum);
        assertThatThrownBy(() -> events.check(checksum, 3)).hasMessageContaining("checksum of 3 windows");
    }
}
