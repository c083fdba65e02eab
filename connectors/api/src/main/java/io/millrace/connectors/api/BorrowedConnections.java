package io.millrace.connectors.api;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * How a connector uses another's named connections, and its client's settings. The path {@code /dev/SCHEME/NAME/FOLDER/ITEM} then names an item on
 * that one's server NAME. One instance serves all threads, and its methods throw as those of {@link ConnectorFactory} do.
 */
public interface BorrowedConnections {
    /** The scheme of the connector whose connections these are. */
    String lender();

    /** The word in the paths: {@code tables}. */
    String folder();

    /** What a path stands for. The item may end in parameters, which the users of a Millrace server choose freely. */
    Endpoint endpointOf(Endpoint connection, String item);

    /** The names of the items in a connection's folder, in order. */
    List<String> list(Endpoint connection, Duration timeout) throws IOException;
}
