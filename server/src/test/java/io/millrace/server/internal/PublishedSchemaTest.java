package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.pipelines.internal.file.PipelineSchema;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PublishedSchemaTest {
    @Test
    void theSchemaInTheDocsIsTheOneThatAServerGives() {
        assertThat(Path.of("../docs/millrace.schema.json"))
                .as("save a server's /millrace.schema.json there")
                .content(StandardCharsets.UTF_8)
                .isEqualTo(PipelineSchema.text());
    }
}
