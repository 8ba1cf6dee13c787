# Rules for data/orders.csv. docs/checking.md explains them.
max_rejected: 5%
rules:
  - {column: [day, customer, book], required: true}
  - {column: copies, type: int, min: 1, max: 100}
  - {column: book, pattern: "B[0-9]{2}", references: data/books.csv, max_failed: 0}
  - {name: a discount on one copy, condition: percent_off <= 20 OR copies > 1, action: warn}
  - {min_rows: 1000}
