from firesteel.jobs.paths import absence


def test_only_a_path_that_is_surely_local_is_called_absent(monkeypatch, tmp_path):
    missing = str(tmp_path / "gone.csv")
    assert absence(missing) == f"{missing} does not exist."
    assert absence("hdfs:///gone.csv") is None
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    assert absence(missing) is None
