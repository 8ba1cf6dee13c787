"""The defaults on public data sets, against tuned scikit-learn and LightGBM on the same split.

Without a published split, every fifth row is a test row.
"""

import pytest
from pyspark.sql import functions as F

import firesteel as fs

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("spark")]


def every_fifth(df):
    numbered = df.coalesce(1).withColumn("fifth", F.monotonically_increasing_id() % 5 == 4)
    return [numbered.where(F.col("fifth") == held).drop("fifth") for held in (False, True)]


def assert_reaches(result, rows, **peer):
    print({name: result.metrics[name] for name in peer}, result.details["settings"])
    assert result.metrics["test_rows"] == rows
    for name, figure in peer.items():
        if name == "rmse":
            assert result.metrics[name] <= 1.01 * figure
        else:
            assert result.metrics[name] >= figure - 0.005


def test_sms_spam(real_data):
    df = fs.read(real_data / "text/sms-spam/SMSSpamCollection", header=False, columns=["y", "body"])
    train, test = every_fifth(df)
    result = fs.classify(train, "y", text="body", model="svm", test=test)
    assert_reaches(result, 1_114, f1=0.959, auc=0.997)


def test_banking77(real_data):
    train, test = (fs.read(real_data / f"text/banking77/{part}.csv") for part in ("train", "test"))
    result = fs.classify(train, "category", text="text", model="svm", test=test)
    assert_reaches(result, 3_080, accuracy=0.912)


@pytest.mark.parametrize(
    ("model", "accuracy", "auc"),
    [("logistic", 0.853, 0.905), ("forest", 0.867, 0.916), ("boosted", 0.874, 0.929)],
)
def test_adult(real_data, model, accuracy, auc):
    train, test = (
        fs.read(real_data / f"classification/adult/adult-{part}.csv.gz", header=False)
        for part in ("train", "test")
    )
    result = fs.classify(train, train.columns[-1], model=model, test=test)
    assert_reaches(result, 16_281, accuracy=accuracy, auc=auc)
    assert any(finding.startswith("Read the test labels") for finding in result.findings)


@pytest.mark.parametrize(
    ("model", "rmse"), [("linear", 70_969), ("forest", 49_141), ("boosted", 45_815)]
)
def test_california(real_data, model, rmse):
    train, test = every_fifth(fs.read(real_data / "regression/california-housing/housing.csv.gz"))
    assert_reaches(
        fs.regress(train, "median_house_value", model=model, test=test), 4_128, rmse=rmse
    )
