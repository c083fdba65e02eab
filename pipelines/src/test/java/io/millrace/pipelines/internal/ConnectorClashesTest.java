package io.millrace.pipelines.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.file.PipelineSchema;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ConnectorClashesTest {
    @Test
    void everyBuiltInSettingOfTheSchemaIsReserved() {
        assertThat(ConnectorClashes.OF_SOURCES).containsAll(builtIn("source", ConnectorFactory::sourceOptions));
        assertThat(ConnectorClashes.OF_SINKS).containsAll(builtIn("sink", ConnectorFactory::sinkOptions));
    }

    private static List<String> builtIn(String kind, Function<ConnectorFactory, List<ConnectorOption<?>>> side) {
        List<String> names = SourcedJson.parse(SourcedText.whole(PipelineSchema.text()))
                .get("$defs")
                .flatMap(all -> all.get(kind))
                .flatMap(definition -> definition.get("properties"))
                .orElseThrow()
                .members()
                .stream()
                .map(member -> member.key().value())
                .filter(name -> !Connectors.options(side).containsKey(name))
                .toList();
        assertThat(names).contains("path");
        return names;
    }
}
