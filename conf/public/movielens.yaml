# firesteel run conf/public/movielens.yaml
#
# MovieLens latest-small, by GroupLens at the University of Minnesota, as rated by MovieLens's users.
# Download ml-latest-small.zip from http://grouplens.org/datasets/ and unzip it in datasets/.
# Its README.txt has the terms: research use, and no commercial use without permission. Cite
# F. Maxwell Harper and Joseph A. Konstan, "The MovieLens Datasets: History and Context", 2015.
title: What to watch next
description: Films for each user of MovieLens latest-small (GroupLens, University of Minnesota).
steps:
  rated:
    job: sql
    table:
      ratings: datasets/ml-latest-small/ratings.csv
      movies: datasets/ml-latest-small/movies.csv
    # A few films share a title, so the id stays in the name.
    query: >
      SELECT userId AS viewer, concat(title, ' #', movieId) AS film, rating
      FROM ratings JOIN movies USING (movieId)
  picks:
    title: Ten films for each viewer
    job: recommend
    input: rated
    user: viewer
    item: film
    rating: rating
