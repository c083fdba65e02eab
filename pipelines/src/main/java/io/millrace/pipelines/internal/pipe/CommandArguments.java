package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Argument;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Word;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A command's flags, and the arguments that are left. */
record CommandArguments(SourcedText command, NodeSettings flags, List<Argument> rest) {
    /** Those of a command that names a source. Each is a source's setting, written as a flag. */
    static final List<String> OF_SOURCES = Stream.concat(
                    Stream.of(
                            "--time=",
                            "--time-unit=",
                            "--time-zone=",
                            "--max-out-of-orderness=",
                            "--max-skew=",
                            "--idle-timeout=",
                            "--schema=",
                            "--follow"),
                    Connectors.FILES.sourceOptions().stream()
                            .map(option -> option.flag().orElseThrow().name() + "="))
            .toList();

    /**
     * @param known each flag's names with bars between, and then = if it takes a value. The last name, in camel case, is its setting.
     */
    static CommandArguments of(PipeSyntax.Stage stage, Variables variables, List<String> known) {
        Map<String, String> byName = new TreeMap<>();
        known.forEach(
                flag -> Stream.of(flag.replace("=", "").split("\\|", -1)).forEach(name -> byName.put(name, flag)));
        NodeSettings flags = NodeSettings.NONE;
        List<Argument> rest = new ArrayList<>();
        for (Iterator<Argument> each = stage.arguments().iterator(); each.hasNext(); ) {
            Argument argument = each.next();
            if (!(argument instanceof Word word) || !word.text().value().matches("(?s)--?[A-Za-z].*")) {
                rest.add(argument);
                continue;
            }
            SourcedText written = variables.text(word);
            String name = written.value().replaceFirst("(?s)=.*", "");
            for (String single : name.matches("-[a-z]{2,}")
                    ? name.substring(1).chars().mapToObj(c -> "-" + (char) c).toList()
                    : List.of(name)) {
                String flag = byName.get(single);
                if (flag == null) {
                    throw new ValidationException(
                            written,
                            stage.command() + " has no flag " + single + ". "
                                    + (known.isEmpty()
                                            ? "It has none."
                                            : Suggestions.hint(single, byName.keySet(), "flags")));
                }
                SourcedText value = written.with("true");
                if (flag.endsWith("=") && written.length() > name.length()) {
                    value = written.slice(name.length() + 1, written.length());
                } else if (flag.endsWith("=")) {
                    value = variables.text(
                            each.hasNext() && each.next() instanceof Word next ? next : missing(written));
                }
                flags = flags.with(
                        settingOf(flag),
                        Stream.concat(flags.list(settingOf(flag)).stream(), Stream.of(value))
                                .toList());
            }
        }
        return new CommandArguments(stage.command(), flags, rest);
    }

    static List<String> withThoseOfSources(String... own) {
        return Stream.concat(Stream.of(own), OF_SOURCES.stream()).toList();
    }

    /** The flags that are about its source. */
    NodeSettings ofSource() {
        Map<String, List<SourcedText>> own = new TreeMap<>(flags.values());
        own.keySet()
                .retainAll(OF_SOURCES.stream().map(CommandArguments::settingOf).toList());
        return new NodeSettings(own);
    }

    /** The rest, which have to be words. */
    List<Word> words(int least, int most, String usage) {
        for (int i = 0; i < rest.size(); i++) {
            if (i == most || !(rest.get(i) instanceof Word)) {
                throw new ValidationException(rest.get(i).text(), command + " doesn't take this: write " + usage);
            }
        }
        if (rest.size() < least) {
            throw new ValidationException(command, command + " needs more: write " + usage);
        }
        return rest.stream().map(Word.class::cast).toList();
    }

    /** The fields of a flag that may be given several times, or with commas between. */
    List<SourcedText> fields(String flag) {
        return flags.list(flag).stream().flatMap(CommandArguments::split).toList();
    }

    static Stream<SourcedText> split(SourcedText fields) {
        List<SourcedText> parts = new ArrayList<>();
        for (int start = 0; start < fields.length(); ) {
            int comma = fields.value().indexOf(',', FieldNames.endOfPath(fields.value(), start));
            int end = comma < 0 ? fields.length() : comma;
            parts.add(fields.slice(start, end));
            start = end + 1;
        }
        return parts.stream().filter(part -> part.length() > 0);
    }

    private static Word missing(SourcedText flag) {
        throw new ValidationException(flag, flag + " needs a value after it");
    }

    private static String settingOf(String flag) {
        String name = flag.replace("=", "").replaceFirst(".*--", "");
        return Pattern.compile("-(.)")
                .matcher(name)
                .replaceAll(dash -> dash.group(1).toUpperCase(Locale.ROOT));
    }
}
