package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.FieldDemand;
import io.millrace.query.internal.script.FieldsInUse;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.LookupUse;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What later nodes need of one node's rows. It is worked out from the sinks back, before any source is opened. */
final class SourceRequirements {
    private static final Set<List<String>> ENVELOPE = Set.of(List.of(FieldNames.KEY), List.of(FieldNames.TIMESTAMP));

    final Set<List<String>> paths = new LinkedHashSet<>();

    /** All that later nodes may read, where the paths have only what they surely name. */
    FieldsInUse read = FieldsInUse.NONE;

    /** The options of time that a later query gives, which only a source can carry out. */
    final Map<String, SourcedText> time = new TreeMap<>();

    Optional<Schema> declared = Optional.empty();

    /** A later query that may compute these rows' time, if only filters lie between. */
    Optional<TimingQuery> timedBy = Optional.empty();

    /** The names in joins that may be of these rows or of others. */
    final Set<String> unqualified = new LinkedHashSet<>();

    /** What a query that reads these rows only unnests. It holds only if that is their one reader. */
    private List<String> unnested = List.of();

    private int readers;

    LookupUse lookups = LookupUse.UNREAD;

    /** Whether some node does more than look rows up in it. */
    boolean isStream;

    boolean isDeclaredTable;

    /** Whether its messages' keys go on to a topic. */
    boolean carriesKey;

    /** Whether some node goes by time. */
    boolean usesTime;

    /** Whether that time is the messages' own, if it is a topic that names none. */
    boolean usesMessageTime;

    /** A query, and the index of one of its inputs. */
    record TimingQuery(SourcedText sql, int index) {
        InputDeclaration read() {
            return sql.script().reads().get(index);
        }
    }

    /** The requirements of every node. A node whose own text is wrong gets a problem instead. */
    static Map<String, SourceRequirements> of(Flow flow, ProblemCollector problems) {
        Map<String, SourceRequirements> all = new HashMap<>();
        for (int i = flow.nodes().size() - 1; i >= 0; i--) {
            FlowNode node = flow.nodes().get(i);
            SourceRequirements own = all.computeIfAbsent(node.name(), unused -> new SourceRequirements());
            own.isStream |= flow.isLeaf(node);
            own.lookups = flow.isLeaf(node) ? LookupUse.AS_STREAM : own.lookups;
            own.read = flow.isLeaf(node) ? FieldsInUse.ALL : own.read;
            try {
                own.passBack(
                        node,
                        node.inputs().stream()
                                .map(id -> all.computeIfAbsent(id, unused -> new SourceRequirements()))
                                .toList());
            } catch (ValidationException fault) {
                problems.add(node, fault);
                all.remove(node.name());
            }
        }
        return all;
    }

    /** Whether a source is a table. A file that is only looked up in is a table, unless it is followed. */
    boolean isTable(NodeSettings source) {
        return source.flag("table") || source.has("connection") || isDeclaredTable || (!isStream && !source.isLive());
    }

    /** The index among a query node's inputs of what the query reads by a name. */
    static int inputOf(FlowNode node, InputDeclaration read, SourcedText sql, int reads) {
        List<String> names = node.settings().has("reads") ? node.settings().strings("reads") : node.inputs();
        return IntStream.range(0, names.size())
                .filter(i -> names.get(i).equalsIgnoreCase(read.name()) || (names.size() == 1 && reads == 1))
                .findFirst()
                .orElseThrow(() -> new ValidationException(
                        sql.at(read.span()),
                        "no edge leads here from " + Span.quote(read.name()) + ". "
                                + Suggestions.hint(read.name(), names, "nodes that lead here")));
    }

    /** The keys that lead to an array whose elements may come in rows of their own; empty if there is none. */
    List<String> onlyUnnested() {
        return readers == 1 ? unnested : List.of();
    }

    private void passBack(FlowNode node, List<SourceRequirements> inputs) {
        inputs.forEach(input -> input.readers++);
        if (node.kind() == FlowNode.Kind.SQL) {
            ofQuery(node, inputs);
        } else if (node.kind() == FlowNode.Kind.JOIN || (node.kind() == FlowNode.Kind.ENRICH && inputs.size() == 2)) {
            ofJoin(node, inputs.get(0), inputs.get(1));
        } else if (!inputs.isEmpty()) {
            ofOneStream(node, inputs);
        }
    }

    private void ofOneStream(FlowNode node, List<SourceRequirements> inputs) {
        NodeSettings settings = node.settings();
        boolean counts = node.kind() == FlowNode.Kind.VIEW && settings.is("aggregationType", "count");
        boolean groups = counts || node.kind() == FlowNode.Kind.WINDOW || node.kind() == FlowNode.Kind.AGGREGATE;
        InputDeclaration read =
                node.sql().script().wanting(counts ? Set.of() : paths).reads().get(0);
        boolean usesWholeRows = node.kind() == FlowNode.Kind.INSPECTOR
                || node.kind() == FlowNode.Kind.SINK
                || (node.kind() == FlowNode.Kind.VIEW && !counts)
                || (node.kind() == FlowNode.Kind.FILTER && settings.has("text"));
        FieldsInUse fields = usesWholeRows ? FieldsInUse.ALL : readBy(node, 0, counts ? FieldsInUse.NONE : this.read);
        boolean matches = node.kind() == FlowNode.Kind.MATCH;
        boolean countsInWindow = counts && settings.flag("enableWindowing");
        for (SourceRequirements input : inputs) {
            input.paths.addAll(read.paths());
            input.read = input.read.and(fields);
            input.take(this, !groups && (!matches || MatchSql.givesAllRows(node)));
            boolean passesRows = node.kind() == FlowNode.Kind.FILTER || node.kind() == FlowNode.Kind.PROJECT;
            input.lookups = input.lookups.and(passesRows ? lookups : LookupUse.AS_STREAM);
            input.timedBy = node.kind() == FlowNode.Kind.FILTER ? input.timedBy.or(() -> timedBy) : input.timedBy;
            input.isStream |= isStream || groups || matches || node.kind() == FlowNode.Kind.VIEW;
            input.carriesKey |= node.kind() == FlowNode.Kind.SINK && settings.hasMessages() && !settings.has("key");
            input.usesTime |= countsInWindow || (node.kind() == FlowNode.Kind.WINDOW && !settings.is("type", "count"));
            input.usesTime |= matches && settings.has("within");
            input.usesMessageTime |= countsInWindow;
        }
    }

    private void ofJoin(FlowNode node, SourceRequirements left, SourceRequirements right) {
        JoinSql join = new JoinSql(node);
        List<InputDeclaration> reads = node.sql().script().reads();
        left.paths.addAll(reads.get(0).paths());
        right.paths.addAll(reads.get(1).paths());
        left.read = left.read.and(passedBy(node, 0)).and(readBy(node, 0, FieldsInUse.ALL));
        right.read = right.read
                .and(node.settings().has("values") ? FieldsInUse.NONE : passedBy(node, 1))
                .and(readBy(node, 1, FieldsInUse.ALL));
        left.take(this, true);
        left.isStream = true;
        left.lookups = LookupUse.AS_STREAM;
        right.lookups = right.lookups.and(
                join.looksUp() ? new LookupUse(false, false, join.rightKeyNames()) : LookupUse.AS_STREAM);
        right.isStream |= !join.looksUp();
        right.isDeclaredTable |= node.kind() == FlowNode.Kind.ENRICH;
        left.usesMessageTime |= !join.looksUp();
        right.usesMessageTime |= !join.looksUp();
    }

    private void ofQuery(FlowNode node, List<SourceRequirements> inputs) {
        SourcedText sql = node.sql();
        CheckedScript script = sql.script().wanting(paths);
        List<InputDeclaration> reads = script.reads();
        Set<Integer> unread = IntStream.range(0, inputs.size()).boxed().collect(Collectors.toCollection(TreeSet::new));
        for (InputDeclaration read : reads) {
            int index = inputOf(node, read, sql, reads.size());
            unread.remove(index);
            SourceRequirements input = inputs.get(index);
            input.read = input.read.and(readBy(node, reads.indexOf(read), this.read));
            input.unnested = read.onlyUnnested();
            input.unqualified.addAll(read.unqualified());
            input.paths.addAll(read.paths());
            Map<String, SourcedText> own = new TreeMap<>();
            read.timeOptions()
                    .forEach((name, word) -> own.put(name, sql.at(word.span()).with(word.text())));
            input.takeTime(own.containsKey("TIMESTAMP") || read.canBeTable() ? own : merged(own));
            if (read.mayComputeTime()) {
                input.timedBy = Optional.of(new TimingQuery(sql, reads.indexOf(read)));
            }
            input.declared = read.columns().or(() -> input.declared);
            input.isStream |= !read.isDeclaredTable();
            input.lookups = input.lookups.and(lookups.through(script, read));
            input.isDeclaredTable |= read.isDeclaredTable();
        }
        for (int index : unread) {
            throw new ValidationException(
                    sql,
                    "the query doesn't read " + Span.quote(node.inputs().get(index))
                            + ", which leads here: name it after FROM or JOIN, or remove the edge");
        }
    }

    /** What later nodes may read of one side of this join, whose fields may have another name by then. */
    private FieldsInUse passedBy(FlowNode join, int side) {
        List<String> nests = join.settings().strings("nests");
        return read.beforeJoin().and(nests.isEmpty() ? FieldsInUse.NONE : read.under(nests.get(side)));
    }

    /** What a node's query may read of one of its inputs. */
    private static FieldsInUse readBy(FlowNode node, int index, FieldsInUse ofResults) {
        CheckedScript script = node.sql().script();
        return new FieldDemand(script, ofResults).of(script.reads().get(index));
    }

    private Map<String, SourcedText> merged(Map<String, SourcedText> own) {
        Map<String, SourcedText> both = new TreeMap<>(time);
        both.putAll(own);
        return both;
    }

    /** Takes over what passes through a node whatever it selects. */
    private void take(SourceRequirements later, boolean keepsMessages) {
        takeTime(later.time);
        usesTime |= later.usesTime;
        usesMessageTime |= later.usesMessageTime;
        if (keepsMessages) {
            carriesKey |= later.carriesKey;
            later.paths.stream().filter(ENVELOPE::contains).forEach(paths::add);
        }
    }

    /** Where two disagree, the query whose options were not carried out is refused as it is compiled. */
    private void takeTime(Map<String, SourcedText> options) {
        options.forEach(time::putIfAbsent);
    }
}
