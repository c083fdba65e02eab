/** What the console says of each kind of connection. */
export const KINDS = {
  DATABASE: {
    title: "Database",
    address: "jdbc:postgresql://HOST:5432/DATABASE",
    use: () => "Pick it as a source's or a sink's connection.",
    usualSettings: ["user", "password"],
    otherSetting: "sslmode",
  },
  KAFKA: {
    title: "Kafka",
    address: "HOST:9092,HOST:9092",
    use: (name: string) => `Its topics are /dev/kafka/${name || "NAME"}/topics/TOPIC.`,
    usualSettings: [],
    otherSetting: "security.protocol",
  },
};
