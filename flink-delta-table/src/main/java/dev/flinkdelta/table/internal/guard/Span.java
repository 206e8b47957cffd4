package dev.flinkdelta.table.internal.guard;

/** An expression, as the indexes of its first and last token. */
record Span(int first, int last, Form form) {

  /** What the text alone tells about an expression. */
  enum Form {
    /** A number, with or without a sign. */
    NUMBER,
    STRING,
    /** A column or a field of one. */
    NAME,
    /** A bare NULL, which Flink does not accept as the argument of a function. */
    NULL,
    /** Known to be neither a number nor a string, such as an interval or a row. */
    OPAQUE,
    OTHER
  }

  boolean is(Form other) {
    return form == other;
  }

  /** Tells whether only Flink knows the type. */
  boolean needsProbe() {
    return form == Form.NAME || form == Form.OTHER;
  }
}
