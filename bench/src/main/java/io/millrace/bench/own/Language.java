package io.millrace.bench.own;

/** What a pipeline is written in. */
public enum Language {
    JAVA("Java"),
    SQL("SQL");

    private final String label;

    Language(String label) {
        this.label = label;
    }

    @Override
    public String toString() {
        return label;
    }
}
