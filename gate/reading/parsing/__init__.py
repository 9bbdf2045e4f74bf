"""Tools that the readers share: text, documents, tables and numerals."""
