"""Store what this version writes in tests/released/, so that later versions prove they open it."""

import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from pyspark.ml import Pipeline

import firesteel as fs
from firesteel.ml import KMeans
from firesteel.text import TfIdf

REPOSITORY = Path(__file__).parents[1]
ROWS_KEPT = 150

PIPELINE = """\
steps:
  customers: {job: etl, input: data/customers.csv}
  reviews:   {job: etl, input: data/reviews.jsonl}
  ratings:   {job: etl, input: data/ratings.csv, format: csv}
  linear:    {job: classify, input: customers, label: churned, exclude: customer, model: logistic}
  forest:    {job: classify, input: customers, label: plan, features: [age], model: forest}
  sentiment: {job: classify, input: reviews, label: liked, text: body, features: [body]}
  segments:  {job: cluster, input: customers, features: [age, plan, monthly_visits], k: 3}
  terms:     {job: featurize, input: reviews, text: body, features: [body]}
  reads:     {job: recommend, input: ratings, user: customer, item: book, rating: stars, top: 2}
  linear-scores:    {job: predict, model: linear, input: customers}
  forest-scores:    {job: predict, model: forest, input: customers}
  sentiment-scores: {job: predict, model: sentiment, input: reviews}
  segments-scores:  {job: predict, model: segments, input: customers}
  terms-scores:     {job: predict, model: terms, input: reviews}
  reads-scores:     {job: predict, model: reads, input: ratings}
"""


def run_pipeline(folder: Path) -> None:
    (folder / "data").mkdir()
    for name in ("customers.csv", "reviews.jsonl", "ratings.csv"):
        lines = (REPOSITORY / "data" / name).read_bytes().splitlines(keepends=True)
        (folder / "data" / name).write_bytes(b"".join(lines[:ROWS_KEPT]))
    (folder / "pipeline.yaml").write_text(PIPELINE)
    command = [sys.executable, str(REPOSITORY / "jobs/run.py"), "pipeline.yaml", "--out", "out"]
    subprocess.run(command, cwd=folder, check=True)
    for report in folder.rglob("report.html"):  # large, and opened by a browser alone
        report.unlink()


def save_estimators(folder: Path) -> None:
    fs.session()
    reviews = fs.read(folder / "out/reviews")
    stages = [TfIdf(inputCol="body", ngrams=(1, 2), numFeatures=256), KMeans(k=2, restarts=2)]
    stages[1].save(str(folder / "kmeans"))
    model = Pipeline(stages=stages).fit(reviews)
    model.save(str(folder / "pipeline-model"))
    model.transform(reviews).write.parquet(str(folder / "pipeline-model-scores"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_pipeline(Path(scratch))
        save_estimators(Path(scratch))
        archive = REPOSITORY / "tests/released" / version("firesteel")
        shutil.make_archive(str(archive), "xztar", scratch)
