"""One result type, and its terminal, JSON, JUnit, Markdown and HTML views."""
