# firesteel run conf/public/california.yaml
#
# California housing, by Pace and Barry (1997) from the 1990 census, as modified by Aurélien Géron.
# Copy housing.csv from the GitHub repository ageron/data into datasets/. It states no licence.
title: House values in California, 1990
description: Districts of the 1990 census, from Pace and Barry (1997) as modified by Aurélien Géron.
steps:
  districts:
    job: sql
    table: {housing: datasets/housing.csv}
    # The totals mostly measure a district's size.
    query: >
      SELECT *, total_rooms / households AS rooms_per_home, population / households AS people_per_home
      FROM housing
  values:
    title: What a district's homes are worth
    job: regress
    input: districts
    label: median_house_value
    model: forest
