package io.millrace.server.internal.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StateMemoryTest {
    /** An eighth is spare, and half of the rest is 700. */
    private static final long DIRECT_BYTES = 1600;

    @Test
    void whereAllLimitsFitEachJobIsPromisedItsOwn() {
        StateMemory memory = new StateMemory(DIRECT_BYTES, 350);
        StateMemory.Share first = memory.open();
        StateMemory.Share second = memory.open();

        assertThat(first.take(350)).isEmpty();
        assertThat(first.take(1)).as("as for a second version beside the first").isPresent();
        assertThat(second.promisedBytes()).isEqualTo(350);
        assertThat(second.take(350)).isEmpty();
    }

    @Test
    void aLaterJobIsPromisedOnlyWhatIsLeftAndGetsMoreOnceThatIsFree() {
        StateMemory memory = new StateMemory(DIRECT_BYTES, 1000);
        StateMemory.Share first = memory.open();
        assertThat(first.take(600)).isEmpty();

        StateMemory.Share second = memory.open();

        assertThat(second.promisedBytes()).isEqualTo(100);
        assertThat(first.take(1)).isPresent();
        assertThat(second.take(101)).isPresent();
        first.giveBack(600);
        assertThat(second.promisedBytes()).isEqualTo(175);
        assertThat(second.take(526)).isPresent();
        first.close();
        assertThat(second.take(700)).isEmpty();
    }
}
