package io.millrace.pipelines.internal.file;

import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Wording;
import java.util.Optional;

/** Names what a pipeline file can set by its key there, and all else as the program that runs the file does. */
public record PipelineFileWording(Wording host) implements Wording {
    @Override
    public Optional<String> spell(Setting setting, String value) {
        String entry = SourcedJson.quote(setting.name()) + (value.isEmpty() ? "" : ": " + SourcedJson.quote(value));
        return switch (setting.scope()) {
            case SOURCE -> Optional.of("the source's " + entry);
            case SINK -> Optional.of("the sink's " + entry);
            case PIPELINE -> Optional.of("the file's " + entry);
            case CONNECTION, START, HOST, CODE -> host.spell(setting, value);
        };
    }
}
