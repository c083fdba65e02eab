package io.millrace.testservers;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** A {@link Broker}'s process. Its arguments are its settings, and whether to format its folder. It ends with its parent. */
public final class BrokerMain {
    static final String READY = "the broker is ready";

    private BrokerMain() {}

    public static void main(String[] args) throws IOException {
        if (Boolean.parseBoolean(args[1])) {
            StorageTool.execute(
                    new String[] {"format", "--cluster-id=" + Uuid.randomUuid(), "--config", args[0]}, System.err);
        }
        Properties settings = Utils.loadProps(args[0]);
        new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM).startup();
        System.out.println(READY);
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }
}
