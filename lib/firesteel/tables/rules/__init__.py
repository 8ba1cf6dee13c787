"""Rules for the rows of a table, and for the table as a whole."""
