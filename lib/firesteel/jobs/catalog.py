"""Every job, in the order of the help page."""

from firesteel.jobs.classify import classify
from firesteel.jobs.cluster import cluster
from firesteel.jobs.compare import compare
from firesteel.jobs.dedupe import dedupe
from firesteel.jobs.definition import Job
from firesteel.jobs.describe import describe
from firesteel.jobs.etl import etl
from firesteel.jobs.featurize import featurize
from firesteel.jobs.graph import graph
from firesteel.jobs.predict import predict
from firesteel.jobs.recommend import recommend
from firesteel.jobs.regress import regress
from firesteel.jobs.sql import sql

JOBS = {
    job.name: job
    for job in (
        Job(etl),
        Job(sql, prints_table=True),
        Job(describe),
        Job(compare),
        Job(featurize, fits_model=True),
        Job(classify, fits_model=True),
        Job(regress, fits_model=True),
        Job(cluster, fits_model=True),
        Job(recommend, fits_model=True),
        Job(graph),
        Job(dedupe),
        Job(predict),
    )
}
