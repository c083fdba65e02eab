package io.millrace.ringbuffer.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "the test reads the kernel's masks from /proc")
class CpusTest {
    @Test
    void pinsAThreadAndFreesItsChildren() {
        String all = Cpus.allowedToCurrentThread().orElseThrow();
        int cpu = Integer.parseInt(all.split("[-,]", -1)[0]);
        List<String> masks = new CopyOnWriteArrayList<>();
        inThread(() -> {
            Cpus.pinCurrentThread(cpu);
            inThread(() -> {
                masks.add(Cpus.allowedToCurrentThread().orElseThrow());
                Cpus.unpinCurrentThread();
                masks.add(Cpus.allowedToCurrentThread().orElseThrow());
            });
        });
        assertThat(masks).containsExactly(String.valueOf(cpu), all);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1023, 5000})
    void namesTheCpusThatAreThere(int cpu) {
        assertThatThrownBy(() -> inThread(() -> Cpus.pinCurrentThread(cpu)))
                .hasMessageContaining("CPU " + cpu + ", which is not there")
                .hasMessageEndingWith(Cpus.allowedToCurrentThread().orElseThrow());
    }

    private static void inThread(Runnable work) {
        CompletableFuture.runAsync(work, task -> new Thread(task).start()).join();
    }
}
