package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Journals of format version 1, which summed text as DOUBLEs. Each has the row (a, p "2", d.q "0.25") at 1 s and at 13 s. */
class StoredSumsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"running", "tumbling", "sliding", "session", "frame", "products"})
    void aQueryGoesOnExactlyFromTheirTotals(String kind) throws IOException {
        Zips.unpack("sums-v1.zip", folder);
        List<String> results = ContinuedQuery.goOn(folder.resolve(kind), "2", "9000000000.1", "-9000000000", "0.15");
        String totals = kind.equals("products") ? "\"n\":5" : "\"volume\":0.75,\"mean\":2.0";
        assertThat(results).anySatisfy(result -> assertThat(result).endsWith(totals + ",\"worth\":1.5}"));
    }
}
