package io.millrace.connectors.jdbc;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.testservers.Database;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** Gives a test class a PostgreSQL server, which is empty for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithDatabase {
    static final ClientSettings LOGIN = ClientSettings.of(Map.of("user", Database.USER, "password", Database.PASSWORD));

    Database database;

    @BeforeAll
    void startDatabase() throws Exception {
        assumeTrue(Database.isInstalled(), Database.MISSING);
        database = Database.start();
    }

    @BeforeEach
    void emptyDatabase() throws Exception {
        database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    }

    @AfterAll
    void stopDatabase() throws Exception {
        if (database != null) {
            database.close();
        }
    }

    JdbcOutput into(String table) {
        return JdbcOutput.of(database.url(), table).settings(LOGIN);
    }

    static Job start(JdbcOutput output, Schema schema, JobOptions options) {
        Pipeline pipeline = Pipeline.named("writer");
        pipeline.input("in", schema).to("out", output.sink());
        return pipeline.start(options);
    }

    /** The values of one row after another. */
    static void write(JdbcOutput output, Schema schema, Object... values) {
        try (Job job = start(output, schema, JobOptions.staged())) {
            Publisher publisher = job.publisher("in");
            for (int at = 0; at < values.length; ) {
                RowWriter row = publisher.row();
                for (int i = 0; i < schema.fields().size(); i++) {
                    row.setValue(schema.fields().get(i), values[at++]);
                }
                publisher.publish();
            }
        }
    }
}
