# scripts/demo runs this from the repository's root. data/README.md says what is there to find.
title: A year at the bookshop
description: >
  Who buys, who leaves, what readers think and what to offer them next, from seven untidy files.
  The shop is invented and its data is generated.

steps:
  baskets:
    title: What is in the orders?
    job: describe
    input: data/orders.csv

  # No schema is given: the reader works out separators, title rows, decimal marks and types.
  customers: {job: etl, input: data/customers.csv}
  books:     {job: etl, input: data/books.csv}
  reviews:   {job: etl, input: data/reviews.jsonl}

  orders:
    title: Do the orders keep to the rules?
    job: etl
    input: data/orders.csv
    rules: conf/rules/orders.yaml

  sales:
    title: What sells?
    job: sql
    table: [orders, books]
    query: >
      SELECT genre,
             CAST(sum(copies * price * (1 - percent_off / 100)) AS DECIMAL(9, 0)) AS revenue,
             sum(copies) AS copies
      FROM orders JOIN books USING (book)
      GROUP BY genre
      ORDER BY revenue DESC

  habits:
    job: sql
    table: [orders]
    query: >
      SELECT customer, count(*) AS orders, avg(copies) AS copies, avg(percent_off) AS percent_off
      FROM orders
      GROUP BY customer
      ORDER BY customer

  segments:
    title: Who are the customers?
    job: cluster
    input: habits
    exclude: customer

  halves:
    job: sql
    table: [orders]
    query: >
      SELECT count_if(month(day) <= 6) AS early_orders,
             sum(if(month(day) <= 6, copies, 0)) AS early_copies,
             avg(if(month(day) <= 6, percent_off, NULL)) AS early_percent_off,
             sum(copies) AS copies_in_year
      FROM orders
      GROUP BY customer
      ORDER BY customer

  demand:
    title: By June, can we tell how much they will buy?
    job: regress
    input: halves
    label: copies_in_year
    model: linear

  visits:
    title: Do those who leave visit less?
    job: compare
    input: customers
    value: monthly_visits
    by: churned

  churn-linear:
    title: Who leaves? A straight line cannot tell
    job: classify
    input: customers
    label: churned
    features: [age, plan, monthly_visits]
    model: logistic

  churn:
    title: Who leaves? A forest can
    job: classify
    input: customers
    label: churned
    features: [age, plan, monthly_visits]
    model: forest

  opinions:
    job: sql
    table: [reviews]
    query: SELECT body, liked FROM reviews WHERE NOT spam

  terms:
    title: The reviews as numbers
    job: featurize
    input: opinions
    text: body
    exclude: liked
    ngrams: [1, 2]

  sentiment:
    title: Did the reader like it?
    job: classify
    input: opinions
    label: liked
    text: body

  new-reviews:
    title: How are the new reviews?
    job: predict
    model: sentiment
    input: data/new_reviews.csv

  next-reads:
    title: What should they read next?
    job: recommend
    input: data/ratings.csv
    user: customer
    item: book
    rating: stars
    top: 5

  influence:
    title: Whom do readers follow?
    job: graph
    input: data/follows.csv
    src: follower
    dst: followed
