package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangesInPipesTest {
    @TempDir
    Path folder;

    private Path orders;

    @BeforeEach
    void writeChanges() throws IOException {
        orders = Files.writeString(folder.resolve("orders.jsonl"), """
                {"$change":"insert","$key":"1","id":1,"amount":10}
                {"$change":"insert","$key":"2","id":2,"amount":5}
                {"$change":"update","$key":"1","id":1,"amount":11}
                {"$change":"delete","$key":"2"}
                """);
    }

    @Test
    void aCountGoesDown() {
        assertThat(csv("cat " + orders + " | grep [.amount < 11] | wc")).isEqualTo("count\n1\n2\n1\n0\n");
    }

    @Test
    void enrichAndJoinLookUpTheCurrentRows() throws IOException {
        Path ids = Files.writeString(folder.resolve("ids.csv"), "id\n1\n2\n");
        assertThat(csv("cat " + ids + " | enrich { r -> grep " + orders + " [.id == $r.id] | cut .amount }"))
                .isEqualTo("id,amount\n1,11\n2,\n");
        assertThat(csv("cat " + ids + " | join " + orders + " -b .id --lookup | cut .orders.amount"))
                .isEqualTo("orders.amount\n11\n");
    }

    @Test
    void aJournalShowsTheCurrentRowsAndVerifies() {
        Path journal = folder.resolve("journal");
        assertThat(Ran.command("run", "cat " + orders + " | cut .amount", "--journal", journal)
                        .exit())
                .isZero();
        assertThat(Ran.command("journal", "state", journal).out().lines())
                .singleElement()
                .asString()
                .doesNotContain("$key")
                .endsWith("\"value\":{\"id\":1,\"amount\":11}}");
        assertThat(Ran.command("replay", journal, "--verify").err()).contains("4 rows match");
    }

    private static String csv(String pipe) {
        Ran ran = Ran.command("run", pipe, "--output-format", "csv");
        assertThat(ran.exit()).as(ran.err()).isZero();
        return ran.out();
    }
}
