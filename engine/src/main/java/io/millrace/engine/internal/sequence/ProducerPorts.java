package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The channels by which producers send their entries, and where each leads in one version of the pipeline. A port keeps its number and its schema for
 * the job's life, so publishers and the rows that wait in a ring outlast an update. Immutable.
 */
public record ProducerPorts(List<Port> ports, List<Schema> inputs) {
    /** Stands for an input that has been removed. */
    public static final int GONE = -1;

    /** The rows of one schema for the input of this index. */
    public record Port(Schema schema, int input) {}

    /** At a start, each input has the port of its own index. */
    public static ProducerPorts of(Plan plan) {
        return new ProducerPorts(List.of(), List.of()).next(plan, new int[0]);
    }

    /** The ports in the next version. {@code newIndexes} has the place there of each of this one's inputs. */
    public ProducerPorts next(Plan plan, int[] newIndexes) {
        List<Schema> schemas = plan.inputs().stream().map(InputNode::schema).toList();
        List<Port> all = new ArrayList<>();
        ports.forEach(port -> all.add(new Port(port.schema, port.input == GONE ? GONE : newIndexes[port.input])));
        IntStream.range(0, schemas.size())
                .mapToObj(input -> new Port(schemas.get(input), input))
                .filter(port -> !all.contains(port))
                .forEach(all::add);
        return new ProducerPorts(List.copyOf(all), schemas);
    }

    /** The port for an input's new producers. */
    public int portOf(int input) {
        return ports.indexOf(new Port(inputs.get(input), input));
    }

    /** Whether no entry needs another channel or schema. */
    boolean areInputs() {
        return ports.size() == inputs.size()
                && IntStream.range(0, inputs.size()).allMatch(input -> portOf(input) == input);
    }
}
